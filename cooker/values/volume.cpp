#include "values/volume.h"

#include "math/parallel.h"
#include "values/cook_error.h"

namespace kiln {

Volume::Volume(float cellSize, vec3 centre, std::vector<ivec3> firsts, Attributes cells,
               std::optional<Surface> ofLevelSet)
    : cell(cellSize),
      origin(centre),
      bricks(std::move(firsts)),
      layers(std::move(cells)),
      surface(std::move(ofLevelSet)) {
    if (bricks.empty()) {
        return;
    }
    ivec3 high = low_ = bricks.front();
    for (const ivec3 brick : bricks) {
        low_ = glm::min(low_, brick);
        high = glm::max(high, brick);
    }
    table_.counts = CellGrid::checkedCounts((glm::dvec3(high) - glm::dvec3(low_)) / double{brickSide} + 1.0, 4);
    entries_ = Array(table_.size(), outside);
    std::int32_t* entries = entries_.edit();
    for (std::size_t number = 0; number < bricks.size(); ++number) {
        const std::size_t index = table_.indexOf((bricks[number] - low_) / brickSide);
        entries[index] = static_cast<std::int32_t>(number);
        // A gap between two bricks of a row lies on the same side of the surface as the cell before it.
        const ivec3 gap = number + 1 < bricks.size() ? bricks[number + 1] - bricks[number] : ivec3(0);
        if (surface && gap.x > 0 && gap.y == 0 && gap.z == 0 && distances()[number * brickCells + brickSide - 1] < 0) {
            std::fill_n(entries + index + 1, gap.x / brickSide - 1, inside);
        }
    }
}

const std::string& Volume::mainLayer() const {
    const auto named = layers.columns.find(surface ? "distance" : "density");
    return (named != layers.columns.end() ? named : layers.columns.begin())->first;
}

float Volume::at(const float* values, ivec3 place) const {
    const ivec3 brick = (place - low_) >> 3;
    const std::int32_t entry = table_.holds(brick) ? entries_[table_.indexOf(brick)] : outside;
    if (entry < 0) {
        return !surface ? 0 : entry == inside ? -surface->band : surface->band;
    }
    const ivec3 within = place & 7;
    return values[static_cast<std::size_t>(entry) * brickCells +
                  static_cast<std::size_t>(within.x + 8 * within.y + 64 * within.z)];
}

float Volume::sample(const float* values, vec3 position) const {
    const vec3 steps = std::isfinite(position.x + position.y + position.z)
                           ? glm::clamp((position - origin) / cell, -1e9F, 1e9F)
                           : vec3(1e9F);
    const ivec3 first = glm::floor(steps);
    const vec3 share = steps - vec3(first);
    const auto blend = [](float from, float to, float by) { return from + (to - from) * by; };
    const auto row = [&](int y, int z) {
        return blend(at(values, first + ivec3(0, y, z)), at(values, first + ivec3(1, y, z)), share.x);
    };
    return blend(blend(row(0, 0), row(1, 0), share.y), blend(row(0, 1), row(1, 1), share.y), share.z);
}

Box Volume::bounds() const {
    return bricks.empty() ? Box()
                          : Box{centreOf(low_) - cell / 2, centreOf(low_ + table_.counts * brickSide) - cell / 2};
}

namespace {

std::tuple<int, int, int> rankOf(ivec3 brick) { return {brick.z, brick.y, brick.x}; }

}  // namespace

void orderBricks(std::vector<ivec3>& bricks) {
    std::ranges::sort(bricks, {}, rankOf);
    bricks.erase(std::unique(bricks.begin(), bricks.end()), bricks.end());
}

std::size_t findBrick(std::span<const ivec3> bricks, ivec3 wanted) {
    const auto found = std::ranges::lower_bound(bricks, rankOf(wanted), {}, rankOf);
    return found != bricks.end() && *found == wanted ? static_cast<std::size_t>(found - bricks.begin()) : bricks.size();
}

std::vector<ivec3> bricksOver(const Box& box, float cell) {
    const glm::dvec3 first = glm::floor(glm::dvec3(box.min) / (double{cell} * brickSide));
    const glm::dvec3 last = glm::floor((glm::dvec3(box.max) / double{cell} + 1.0) / double{brickSide});
    const glm::dvec3 counts = last - first + 1.0;
    expectMemory(counts.x * counts.y * counts.z * brickCells * 8);
    if (glm::length(first) > 1e7) {
        throw CookError("it is too far from the origin for cells of that size",
                        "move it nearer, or make the cells larger");
    }
    std::vector<ivec3> bricks;
    forEachPlace(first, last, [&](ivec3 brick) { bricks.push_back(brick * brickSide); });
    return bricks;
}

Column centresOf(std::span<const ivec3> bricks, float cell, vec3 origin) {
    Column centres = Column::make(Type::Vec3, bricks.size() * brickCells);
    parallelFor(centres.size(), [=, out = edit<3>(centres)](std::size_t row) {
        out.set(row, origin + vec3(cellOfBrick(bricks[row / brickCells], row % brickCells)) * cell);
    });
    return centres;
}

}  // namespace kiln
