#include "math/portable.h"
#include "ops/mesh/lattice.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"
#include "ops/mesh/shapes.h"

namespace kiln {
namespace {

struct Face {
    vec3 normal;
    vec3 right;
    vec3 down() const { return glm::cross(right, normal); }
};

constexpr std::array<Face, 6> faces{{{{1, 0, 0}, {0, 0, -1}},
                                     {{-1, 0, 0}, {0, 0, 1}},
                                     {{0, 1, 0}, {1, 0, 0}},
                                     {{0, -1, 0}, {1, 0, 0}},
                                     {{0, 0, 1}, {1, 0, 0}},
                                     {{0, 0, -1}, {-1, 0, 0}}}};

/// A line of a face's lattice: which half of the face it is in, and how far it leans out over the edge.
struct Line {
    float side;
    float lean;
};

/// Every vertex is a corner of the inner box, moved out along its normal by `bevel`.
Mesh boxOfLines(vec3 size, float bevel, std::span<const Line> lines, bool chamfered) {
    const std::size_t cells = lines.size() - 1;
    const auto side = static_cast<double>(cells);
    MeshDraft draft(6 * (side + 1) * (side + 1), 12 * side * side);
    std::uint32_t vertex = 0;
    std::uint32_t* indices = draft.indices;
    for (const Face& face : faces) {
        triangulateLattice(cells, cells, vertex, indices,
                           [&](std::size_t column, std::size_t row) { return lines[column].side == lines[row].side; });
        indices += cells * cells * 6;
        const vec2 extent = glm::max(glm::abs(vec2(glm::dot(size, face.right), glm::dot(size, face.down()))), 1e-30F);
        for (const Line& row : lines) {
            for (const Line& column : lines) {
                const vec3 corner =
                    (face.normal + face.right * column.side + face.down() * row.side) * (size / 2.0F - bevel);
                const vec3 lean =
                    face.normal + face.right * (column.side * column.lean) + face.down() * (row.side * row.lean);
                const vec3 normal = normalizeOr(lean, face.normal) + 0.0F;
                const vec3 position =
                    corner + (chamfered ? lean / (1 + column.lean + row.lean) : normal) * bevel + 0.0F;
                draft.set(vertex++, position, normal,
                          vec2(glm::dot(position, face.right), glm::dot(position, face.down())) / extent + 0.5F);
            }
        }
    }
    return std::move(draft.mesh);
}

}  // namespace

Mesh makeCube(vec3 size) { return boxOfLines(size, 0, std::array<Line, 2>{{{-1, 0}, {1, 0}}}, false); }

Mesh makeBevelledBox(vec3 size, float bevel, std::size_t segments) {
    bevel = std::min({bevel, size.x / 2, size.y / 2, size.z / 2});
    if (bevel <= 0) {
        return makeCube(size);
    }
    const std::size_t steps = std::max<std::size_t>(segments, 1);
    std::vector<Line> lines(2 * steps + 2);
    for (std::size_t step = 0; step <= steps; ++step) {
        const SineCosine angle = sineCosineOfTurns(static_cast<double>(step) / static_cast<double>(8 * steps));
        const float lean = step == steps ? 1 : angle.sine / angle.cosine;
        lines[steps - step] = {-1, lean};
        lines[steps + 1 + step] = {1, lean};
    }
    const Mesh box = withoutCollapsedTriangles(boxOfLines(size, bevel, lines, segments == 0));
    return segments == 0 ? withNormalsByAngle(box, 1) : box;
}

}  // namespace kiln
