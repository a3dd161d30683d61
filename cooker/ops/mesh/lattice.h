// Rows and columns of vertices, which most shapes are made of.
#pragma once

#include <functional>

#include "values/geometry.h"

namespace kiln {

/// A mesh whose standard attributes are allocated and not initialised. Throws CookError if it would not fit in memory.
struct MeshDraft {
    MeshDraft(double vertexCount, double triangleCount);

    void set(std::size_t vertex, vec3 position, vec3 normal, vec2 uv) const {
        positions.set(vertex, position);
        normals.set(vertex, normal);
        uvs.set(vertex, uv);
    }

    Mesh mesh;
    VectorView<3, float> positions;
    VectorView<3, float> normals;
    VectorView<2, float> uvs;
    std::uint32_t* indices = nullptr;
};

/// Writes two triangles for each cell of a lattice whose `columns + 1` by `rows + 1` vertices start at `firstVertex`,
/// row by row. Seen from the front, columns run right and rows run down. The triangles' order suits the vertex cache.
/// A cell's diagonal rises to the right, unless `diagonalFalls(column, row)` says otherwise.
void triangulateLattice(std::size_t columns, std::size_t rows, std::uint32_t firstVertex, std::uint32_t* out,
                        const std::function<bool(std::size_t, std::size_t)>& diagonalFalls = {});

/// One row of a surface of revolution.
struct ProfilePoint {
    vec2 position;  ///< The radius and the height.
    vec2 normal;
    float v = 0;  ///< The row's texture coordinate.
};

/// Turns a profile about +Y, starting at +Z. The surface faces outward where the profile runs downward, and a repeated
/// point makes a hard edge.
Mesh revolve(std::span<const ProfilePoint> profile, std::size_t segments, double turns = 1);

}  // namespace kiln
