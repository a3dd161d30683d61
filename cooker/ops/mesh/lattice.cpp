#include "ops/mesh/lattice.h"

#include <algorithm>
#include <array>

#include "math/parallel.h"
#include "math/portable.h"
#include "ops/geo/zeros.h"
#include "ops/mesh/select.h"

namespace kiln {
namespace {

/// The six indices of a cell's two triangles.
std::array<std::uint32_t, 6> latticeCellIndices(std::uint32_t topLeft, std::uint32_t rowStride, bool diagonalFalls) {
    const std::uint32_t topRight = topLeft + 1;
    const std::uint32_t bottomLeft = topLeft + rowStride;
    const std::uint32_t bottomRight = bottomLeft + 1;
    if (diagonalFalls) {
        return {topLeft, bottomLeft, bottomRight, topLeft, bottomRight, topRight};
    }
    return {topLeft, bottomLeft, topRight, topRight, bottomLeft, bottomRight};
}

/// Turns a radius and a height about +Y, starting at +Z.
vec3 revolvedVector(vec2 flat, SineCosine angle) {
    return withoutNegativeZeros(vec3(flat.x * angle.sine, flat.y, flat.x * angle.cosine));
}

}  // namespace

MeshDraft::MeshDraft(double vertexCount, double triangleCount) {
    constexpr double bytesPerVertex = 32;
    constexpr double bytesPerTriangle = 12;
    expectMemory(vertexCount * bytesPerVertex + triangleCount * bytesPerTriangle);

    mesh.vertices.size = static_cast<std::size_t>(vertexCount);
    positions = mesh.vertices.create<3>("position");
    normals = mesh.vertices.create<3>("normal");
    uvs = mesh.vertices.create<2>("uv");
    mesh.indices = Indices(static_cast<std::size_t>(triangleCount) * 3);
    indices = mesh.indices.edit();
}

void triangulateLattice(std::size_t columns, std::size_t rows, std::uint32_t firstVertex, std::uint32_t* out,
                        const std::function<bool(std::size_t, std::size_t)>& diagonalFalls) {
    // Cells go in upright strips, two rows of which fit a cache of 16 vertices.
    constexpr std::size_t stripWidth = 6;
    // Bands of rows keep the strips short, so that each strip's vertices lie close together in memory.
    constexpr std::size_t rowsPerBand = 24;

    const auto rowStride = static_cast<std::uint32_t>(columns + 1);
    parallelRanges(rows, rowsPerBand, [&](std::size_t top, std::size_t bottom) {
        std::uint32_t* next = out + top * columns * 6;
        for (std::size_t left = 0; left < columns; left += stripWidth) {
            const std::size_t right = std::min(columns, left + stripWidth);
            for (std::size_t row = top; row < bottom; ++row) {
                for (std::size_t column = left; column < right; ++column) {
                    const auto topLeft = static_cast<std::uint32_t>(firstVertex + row * rowStride + column);
                    const bool falls = diagonalFalls && diagonalFalls(column, row);
                    const std::array<std::uint32_t, 6> cell = latticeCellIndices(topLeft, rowStride, falls);
                    next = std::copy(cell.begin(), cell.end(), next);
                }
            }
        }
    });
}

Mesh revolve(std::span<const ProfilePoint> profile, std::size_t segments, double turns) {
    const auto segmentCount = static_cast<double>(segments);
    const auto rowCount = static_cast<double>(profile.size());
    const MeshDraft draft((segmentCount + 1) * rowCount, 2 * segmentCount * (rowCount - 1));

    const std::size_t verticesPerRow = segments + 1;
    std::vector<SineCosine> angles(verticesPerRow);
    for (std::size_t column = 0; column < verticesPerRow; ++column) {
        angles[column] = sineCosineOfTurns(turns * static_cast<double>(column) / segmentCount);
    }

    parallelFor(draft.mesh.vertices.size, [&](std::size_t vertex) {
        const ProfilePoint& point = profile[vertex / verticesPerRow];
        const std::size_t column = vertex % verticesPerRow;
        const vec3 position = revolvedVector(point.position, angles[column]);
        const vec3 normal = revolvedVector(point.normal, angles[column]);
        const auto u = static_cast<float>(static_cast<double>(column) / segmentCount);
        draft.set(vertex, position, normal, {u, point.v});
    });

    triangulateLattice(segments, profile.size() - 1, 0, draft.indices);
    return withoutCollapsedTriangles(draft.mesh);
}

}  // namespace kiln
