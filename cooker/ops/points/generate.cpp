#include "ops/points/generate.h"

#include "math/parallel.h"
#include "math/random.h"
#include "ops/geo/zeros.h"

namespace kiln {
namespace {

/// Points at `positionOf(id)`, with ids from 0. The count is a double, so that a huge one cannot overflow.
template <class PositionOf>
Attributes generatePoints(double count, const PositionOf& positionOf) {
    constexpr double bytesPerPoint = 16;
    expectMemory(count * bytesPerPoint);

    Attributes points{.size = static_cast<std::size_t>(count)};
    const auto positions = points.create<3>("position");
    parallelFor(points.size, [&positionOf, positions](std::size_t id) {
        const vec3 position = positionOf(id);
        positions.set(id, withoutNegativeZeros(position));
    });
    points.columns["id"] = points.get("id");
    return points;
}

}  // namespace

Attributes randomPoints(std::size_t count, vec3 size, std::int32_t seed) {
    const auto positionOf = [=](std::size_t id) {
        const Random random(seed, id);
        const vec3 inUnitCube(random.unit(0), random.unit(1), random.unit(2));
        return (inUnitCube - 0.5F) * size;
    };
    return generatePoints(static_cast<double>(count), positionOf);
}

Attributes gridPoints(vec3 counts, vec3 size) {
    const vec3 wholeCounts = glm::floor(counts + 0.5F);
    const auto columns = static_cast<std::size_t>(wholeCounts.x);
    const auto rows = static_cast<std::size_t>(wholeCounts.z);
    const vec3 gaps = wholeCounts - 1.0F;

    const auto positionOf = [=](std::size_t id) {
        const std::size_t column = id % columns;
        const std::size_t row = id / columns % rows;
        const std::size_t layer = id / columns / rows;
        const vec3 stepsFromCentre = vec3(column, layer, row) - gaps / 2.0F;
        return stepsFromCentre * size / glm::max(gaps, 1.0F);
    };
    return generatePoints(double{wholeCounts.x} * wholeCounts.y * wholeCounts.z, positionOf);
}

}  // namespace kiln
