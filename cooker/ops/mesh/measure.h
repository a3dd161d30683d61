#pragma once

#include "values/geometry.h"

namespace kiln {

/// An edge between two positions, and the corner that it starts from in the first triangle that has it.
struct Edge {
    std::uint32_t from = 0;  ///< The first vertices at those positions.
    std::uint32_t to = 0;
    std::uint32_t corner = 0;
    std::uint32_t lastCorner = 0;  ///< As `corner`, in the last triangle.
    std::uint32_t triangles = 0;
};

/// Each edge once. Vertices at one position count as one, so a UV seam or a hard edge is no border.
std::vector<Edge> edgesOf(const Mesh& mesh);
std::size_t countOpenEdges(const Mesh& mesh);

/// The volume and its centre mean something only for a closed mesh.
struct Bulk {
    double volume = 0;
    double area = 0;
    vec3 centre{0};
};

Bulk bulkOf(const Mesh& mesh);

/// Zero for a triangle with no area.
vec3 normalOfTriangle(const Mesh& mesh, std::size_t triangle);

/// The furthest that a sample of either mesh's vertices is from the other mesh.
float surfaceDistance(const Mesh& one, const Mesh& other);

}  // namespace kiln
