#include "values/voxels.h"

#include <fmt/core.h>

#include "math/parallel.h"
#include "values/cook_error.h"

namespace kiln {

ivec3 CellGrid::checkedCounts(glm::dvec3 counts, double bytesEach) {
    counts = glm::max(glm::floor(counts + 0.5), 1.0);
    const double cells = counts.x * counts.y * counts.z;
    expectMemory(cells * bytesEach);
    if (cells > INT32_MAX / 2) {
        throw CookError(fmt::format("the grid has {} cells, and the limit is 1,073,741,823", cells),
                        "make the cells larger");
    }
    return counts;
}

std::pair<ivec3, ivec3> CellGrid::cellsIn(const Box& within) const {
    const auto steps = [&](vec3 point) { return glm::clamp((point - corner) / cell - 0.5F, vec3(-1), vec3(counts)); };
    return {glm::max(ivec3(glm::ceil(steps(within.min))), 0),
            glm::min(ivec3(glm::floor(steps(within.max))), counts - 1)};
}

Column CellGrid::centres() const {
    Column column = Column::make(Type::Vec3, size());
    parallelFor(
        static_cast<std::size_t>(counts.z),
        [this, out = edit<3>(column).components](std::size_t layer) {
            const auto z = static_cast<int>(layer);
            forEachPlace({0, 0, z}, {counts.x - 1, counts.y - 1, z}, [&](ivec3 at) {
                const vec3 centre = centreOf(at);
                const std::size_t index = indexOf(at);
                out[0][index] = centre.x;
                out[1][index] = centre.y;
                out[2][index] = centre.z;
            });
        },
        4);
    return column;
}

}  // namespace kiln
