#include "ops/mesh/lattice.h"

#include "math/parallel.h"
#include "math/portable.h"
#include "ops/mesh/select.h"

namespace kiln {

MeshDraft::MeshDraft(double vertexCount, double triangleCount) {
    expectMemory(vertexCount * 32 + triangleCount * 12);
    mesh.vertices.size = static_cast<std::size_t>(vertexCount);
    positions = mesh.vertices.create<3>("position");
    normals = mesh.vertices.create<3>("normal");
    uvs = mesh.vertices.create<2>("uv");
    mesh.indices = Indices(static_cast<std::size_t>(triangleCount) * 3);
    indices = mesh.indices.edit();
}

void triangulateLattice(std::size_t columns, std::size_t rows, std::uint32_t first, std::uint32_t* out,
                        const std::function<bool(std::size_t, std::size_t)>& falls) {
    // Two rows of a strip fit a cache of 16 vertices. Bands keep the strips short, and so close together in memory.
    constexpr std::size_t stripWidth = 6;
    constexpr std::size_t bandHeight = 24;
    const auto stride = static_cast<std::uint32_t>(columns + 1);
    parallelRanges(rows, bandHeight, [&](std::size_t top, std::size_t bottom) {
        std::uint32_t* next = out + top * columns * 6;
        for (std::size_t left = 0; left < columns; left += stripWidth) {
            for (std::size_t row = top; row < bottom; ++row) {
                for (std::size_t column = left; column < std::min(columns, left + stripWidth); ++column) {
                    const auto above = static_cast<std::uint32_t>(first + row * stride + column);
                    const std::uint32_t below = above + stride;
                    next = std::ranges::copy(falls && falls(column, row)
                                                 ? std::array{above, below, below + 1, above, below + 1, above + 1}
                                                 : std::array{above, below, above + 1, above + 1, below, below + 1},
                                             next)
                               .out;
                }
            }
        }
    });
}

Mesh revolve(std::span<const ProfilePoint> profile, std::size_t segments, double turns) {
    const auto around = static_cast<double>(segments);
    const auto rows = static_cast<double>(profile.size());
    const MeshDraft draft((around + 1) * rows, 2 * around * (rows - 1));
    std::vector<SineCosine> angles(segments + 1);
    for (std::size_t column = 0; column <= segments; ++column) {
        angles[column] = sineCosineOfTurns(turns * static_cast<double>(column) / around);
    }
    parallelFor(draft.mesh.vertices.size, [&](std::size_t vertex) {
        const ProfilePoint& point = profile[vertex / (segments + 1)];
        const std::size_t column = vertex % (segments + 1);
        const auto turned = [angle = angles[column]](vec2 flat) {
            return vec3(flat.x * angle.sine, flat.y, flat.x * angle.cosine) + 0.0F;
        };
        draft.set(vertex, turned(point.position), turned(point.normal),
                  {static_cast<float>(static_cast<double>(column) / around), point.v});
    });
    triangulateLattice(segments, profile.size() - 1, 0, draft.indices);
    return withoutCollapsedTriangles(draft.mesh);
}

}  // namespace kiln
