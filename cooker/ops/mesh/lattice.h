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

/// Writes two triangles for each cell of a lattice whose `columns + 1` by `rows + 1` vertices start at `first`, row by
/// row. Its front is where columns run right and rows run down. The order suits the vertex cache.
/// Diagonals rise to the right, but fall where `falls(column, row)` says so.
void triangulateLattice(std::size_t columns, std::size_t rows, std::uint32_t first, std::uint32_t* out,
                        const std::function<bool(std::size_t, std::size_t)>& falls = {});

/// One row of a surface of revolution.
struct ProfilePoint {
    vec2 position;  ///< The radius and the height.
    vec2 normal;
    float v = 0;
};

/// Turns a profile about +Y, starting at +Z. It runs downward where it faces outward, and a repeated point makes a
/// hard edge.
Mesh revolve(std::span<const ProfilePoint> profile, std::size_t segments, double turns = 1);

}  // namespace kiln
