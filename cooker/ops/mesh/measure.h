// What can be measured on a mesh: its edges, area, volume and distance from another mesh.
#pragma once

#include "values/geometry.h"

namespace kiln {

/// An edge between two positions.
struct Edge {
    std::uint32_t from = 0;        ///< The first vertex at the position where the edge starts.
    std::uint32_t to = 0;          ///< The first vertex at the position where it ends.
    std::uint32_t corner = 0;      ///< The corner that the edge starts from, in the first triangle that has it.
    std::uint32_t lastCorner = 0;  ///< The corner that it starts from in the last such triangle.
    std::uint32_t triangles = 0;   ///< How many triangles have it.
};

/// Each edge once. Vertices at one position count as one, so a UV seam or a hard edge is no border.
std::vector<Edge> edgesOf(const Mesh& mesh);
std::size_t countOpenEdges(const Mesh& mesh);

/// For each corner, the first corner whose edge joins the same two vertices, in either direction. A corner's edge leads
/// to the next corner. `aliases`, unless it is null, names the vertex that stands in for each vertex.
Indices firstCornersOfEdges(const Indices& indices, const Indices* aliases);

/// The volume and its centre mean something only for a closed mesh.
struct Bulk {
    double volume = 0;
    double area = 0;
    vec3 centre{0};
};

Bulk bulkOf(const Mesh& mesh);

/// Returns zero for a triangle with no area.
vec3 normalOfTriangle(const Mesh& mesh, std::size_t triangle);

/// The furthest that a sample of either mesh's vertices is from the other mesh.
float surfaceDistance(const Mesh& one, const Mesh& other);

}  // namespace kiln
