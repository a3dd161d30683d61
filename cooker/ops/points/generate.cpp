#include "ops/points/generate.h"

#include "math/parallel.h"
#include "math/random.h"

namespace kiln {
namespace {

template <class PositionOf>
Attributes generate(double count, const PositionOf& positionOf) {
    expectMemory(count * 16);
    Attributes points{static_cast<std::size_t>(count), {}};
    parallelFor(points.size, [&, positions = points.create<3>("position")](std::size_t id) {
        positions.set(id, positionOf(id) + 0.0F);
    });
    points.columns["id"] = points.get("id");
    return points;
}

}  // namespace

Attributes randomPoints(std::size_t count, vec3 size, std::int32_t seed) {
    return generate(static_cast<double>(count), [=](std::size_t id) {
        const Random random(seed, id);
        return (vec3(random.unit(0), random.unit(1), random.unit(2)) - 0.5F) * size;
    });
}

Attributes gridPoints(vec3 counts, vec3 size) {
    counts = glm::floor(counts + 0.5F);
    const auto columns = static_cast<std::size_t>(counts.x);
    const auto rows = static_cast<std::size_t>(counts.z);
    return generate(double{counts.x} * counts.y * counts.z, [=](std::size_t id) {
        const vec3 step(id % columns, id / columns / rows, id / columns % rows);
        return (step - (counts - 1.0F) / 2.0F) * size / glm::max(counts - 1.0F, 1.0F);
    });
}

}  // namespace kiln
