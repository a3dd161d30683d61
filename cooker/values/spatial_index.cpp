#include "values/spatial_index.h"

#include <bit>
#include <limits>
#include <numeric>

#include "math/parallel.h"

namespace kiln {
namespace {

constexpr std::uint32_t maxElementsInLeaf = 4;
constexpr std::uint32_t maxElementsBuiltSerially = 8192;
constexpr float infiniteCost = std::numeric_limits<float>::infinity();

/// An element or a branch with a number to order it by. The index breaks ties, which makes the order total.
struct KeyedIndex {
    float key = 0;
    std::uint32_t index = 0;

    bool operator<(const KeyedIndex& other) const {
        return key < other.key || (key == other.key && index < other.index);
    }
};

/// The branches that a search has yet to visit. The tree is balanced, so a fixed size is enough.
template <class Entry>
class BranchStack {
public:
    bool empty() const { return size_ == 0; }

    void push(Entry entry) {
        entries_[size_] = entry;
        ++size_;
    }

    Entry pop() {
        --size_;
        return entries_[size_];
    }

private:
    std::array<Entry, 64> entries_{};
    std::size_t size_ = 0;
};

float squaredNormOf(vec3 vector) { return glm::dot(vector, vector); }

/// Returns how far along a segment, from 0 to 1, the place nearest to `point` lies.
float nearestFractionOfSegment(vec3 from, vec3 to, vec3 point) {
    const vec3 segment = to - from;
    const float squaredLength = squaredNormOf(segment);
    if (squaredLength > 0) {
        return std::clamp(glm::dot(point - from, segment) / squaredLength, 0.0F, 1.0F);
    }
    return 0;
}

/// Returns the weights of b and c at the place on the triangle's edges that is nearest to `point`.
vec2 nearestWeightsOnEdges(vec3 a, vec3 b, vec3 c, vec3 point) {
    const float alongAb = nearestFractionOfSegment(a, b, point);
    const float alongAc = nearestFractionOfSegment(a, c, point);
    const float alongBc = nearestFractionOfSegment(b, c, point);
    const auto squaredDistanceAt = [&](vec2 weights) {
        const vec3 place = a + (b - a) * weights.x + (c - a) * weights.y;
        return squaredNormOf(place - point);
    };

    vec2 nearest(alongAb, 0);
    for (const vec2 candidate : {vec2(0, alongAc), vec2(1 - alongBc, alongBc)}) {
        if (squaredDistanceAt(candidate) < squaredDistanceAt(nearest)) {
            nearest = candidate;
        }
    }
    return nearest;
}

/// Returns the weights of b and c at the place on the triangle that is nearest to `point`.
vec2 nearestWeightsOnTriangle(vec3 a, vec3 b, vec3 c, vec3 point) {
    const vec3 normal = glm::cross(b - a, c - a);
    const float squaredNormal = squaredNormOf(normal);
    if (squaredNormal > 0) {
        const float weightB = glm::dot(glm::cross(point - a, c - a), normal) / squaredNormal;
        const float weightC = glm::dot(glm::cross(b - a, point - a), normal) / squaredNormal;
        const bool projectsInside = weightB >= 0 && weightC >= 0 && weightB + weightC <= 1;
        if (projectsInside) {
            return {weightB, weightC};
        }
    }
    return nearestWeightsOnEdges(a, b, c, point);
}

struct LineTriangleCrossing {
    float weightB = 0;
    float weightC = 0;
    float distance = 0;  ///< This is in lengths of the line's direction, and is negative behind its origin.
};

std::optional<LineTriangleCrossing> crossLineWithTriangle(vec3 a, vec3 b, vec3 c, vec3 origin, vec3 direction) {
    // Each triangle is a little larger than it should be, so that no line slips between two of them.
    constexpr float slack = 1e-5F;

    const vec3 normal = glm::cross(b - a, c - a);
    const float determinant = -glm::dot(direction, normal);
    if (determinant == 0) {
        return std::nullopt;
    }

    const vec3 swept = glm::cross(origin - a, direction);
    const float weightB = glm::dot(c - a, swept) / determinant;
    const float weightC = -glm::dot(b - a, swept) / determinant;
    const bool isInside = weightB >= -slack && weightC >= -slack && weightB + weightC <= 1 + slack;
    if (!isInside) {
        return std::nullopt;
    }
    return LineTriangleCrossing{weightB, weightC, glm::dot(origin - a, normal) / determinant};
}

/// Returns how far a line runs from its origin, in either direction, before it enters a slightly widened box. The
/// distance is infinite if the line misses the box.
float distanceAlongLineToBox(const Box& box, vec3 origin, vec3 direction) {
    const float margin = 1e-4F * glm::length(box.size());
    float enter = -infiniteCost;
    float leave = infiniteCost;
    for (int axis = 0; axis < 3; ++axis) {
        const float toLow = box.min[axis] - margin - origin[axis];
        const float toHigh = box.max[axis] + margin - origin[axis];
        if (direction[axis] != 0) {
            const float atLow = toLow / direction[axis];
            const float atHigh = toHigh / direction[axis];
            enter = std::max(enter, std::min(atLow, atHigh));
            leave = std::min(leave, std::max(atLow, atHigh));
        } else if (toLow > 0 || toHigh < 0) {
            return infiniteCost;
        }
    }

    if (enter > leave) {
        return infiniteCost;
    }
    return std::max({enter, -leave, 0.0F});
}

/// Returns the axis along which the centres of some elements are spread furthest.
int axisOfWidestSpread(std::span<const std::uint32_t> elements, const std::vector<vec3>& centres) {
    Box spread;
    for (const std::uint32_t element : elements) {
        spread.add(centres[element]);
    }

    const vec3 size = spread.size();
    if (size.x >= std::max(size.y, size.z)) {
        return 0;
    }
    return size.y >= size.z ? 1 : 2;
}

bool hasTrianglesToIndex(const Geometry& geometry) { return geometry.mesh && geometry.mesh->triangleCount() > 0; }
bool hasPathsToIndex(const Geometry& geometry) { return geometry.paths && !geometry.paths->runs.empty(); }

}  // namespace

const Attributes& SpatialIndex::searchedIn(const Geometry& geometry) {
    if (hasTrianglesToIndex(geometry)) {
        return geometry.mesh->vertices;
    }
    if (hasPathsToIndex(geometry)) {
        return geometry.paths->points;
    }

    const std::vector<const Attributes*> parts = geometry.elements();
    for (const Attributes* part : parts) {
        if (part->size > 0) {
            return *part;
        }
    }
    return *parts.front();
}

SpatialIndex::SpatialIndex(const Geometry& geometry)
    : attributes_(searchedIn(geometry)), positions_(attributes_.positions()) {
    listElements(geometry);
    const std::size_t count = elements_.size();

    constexpr float oneThird = 1.0F / 3;
    std::vector<vec3> centres(count);
    for (std::size_t element = 0; element < count; ++element) {
        centres[element] = positionOf({elements_[element], oneThird, oneThird});
    }

    order_.resize(count);
    std::iota(order_.begin(), order_.end(), 0U);

    const std::size_t minLeafCount = (count + maxElementsInLeaf - 1) / maxElementsInLeaf;
    branches_.resize(2 * std::bit_ceil(minLeafCount));
    build(/*branchIndex=*/0, /*first=*/0, static_cast<std::uint32_t>(count), centres);
}

void SpatialIndex::listElements(const Geometry& geometry) {
    if (hasTrianglesToIndex(geometry)) {
        const Indices& indices = geometry.mesh->indices;
        for (std::size_t corner = 0; corner < indices.size(); corner += 3) {
            elements_.push_back({indices[corner], indices[corner + 1], indices[corner + 2]});
        }
    } else if (hasPathsToIndex(geometry)) {
        for (const Path& path : geometry.paths->runs) {
            // A path of one point counts as one segment without length.
            const std::uint32_t segments = path.count == 1 ? 1 : path.segments();
            for (std::uint32_t step = 0; step < segments; ++step) {
                elements_.push_back({path.row(step), path.row(step + 1), path.row(step)});
            }
        }
    } else {
        for (std::uint32_t row = 0; row < attributes_.size; ++row) {
            elements_.push_back({row, row, row});
        }
    }
}

std::span<const std::uint32_t> SpatialIndex::elementsIn(const Branch& branch) const {
    return {order_.data() + branch.first, branch.count};
}

void SpatialIndex::build(std::size_t branchIndex, std::uint32_t first, std::uint32_t count,
                         const std::vector<vec3>& centres) {
    Branch& branch = branches_[branchIndex];
    branch.first = first;
    branch.count = count;
    if (count <= maxElementsInLeaf) {
        for (const std::uint32_t element : elementsIn(branch)) {
            for (const std::uint32_t row : elements_[element]) {
                branch.box.add(positions_[row]);
            }
        }
        return;
    }

    // The elements are split at the median of their centres.
    const int axis = axisOfWidestSpread(elementsIn(branch), centres);
    const std::uint32_t half = count / 2;
    std::uint32_t* members = order_.data() + first;
    std::nth_element(members, members + half, members + count, [&](std::uint32_t one, std::uint32_t other) {
        return KeyedIndex{centres[one][axis], one} < KeyedIndex{centres[other][axis], other};
    });

    const std::size_t left = 2 * branchIndex + 1;
    const std::size_t right = 2 * branchIndex + 2;
    const auto buildLeft = [&] { build(left, first, half, centres); };
    const auto buildRight = [&] { build(right, first + half, count - half, centres); };
    if (count > maxElementsBuiltSerially) {
        parallelBoth(buildLeft, buildRight);
    } else {
        buildLeft();
        buildRight();
    }

    branch.box = branches_[left].box;
    branch.box.add(branches_[right].box);
}

template <class BoxCost, class ElementCost>
std::optional<std::uint32_t> SpatialIndex::findCheapest(const BoxCost& boxCost, const ElementCost& elementCost) const {
    KeyedIndex best{.key = infiniteCost, .index = 0};
    BranchStack<KeyedIndex> pending;
    pending.push({.key = 0, .index = 0});

    while (!pending.empty()) {
        const KeyedIndex next = pending.pop();
        if (next.key >= best.key) {
            continue;
        }

        const Branch& branch = branches_[next.index];
        if (branch.count <= maxElementsInLeaf) {
            for (const std::uint32_t element : elementsIn(branch)) {
                best = std::min(best, KeyedIndex{elementCost(element), element});
            }
            continue;
        }

        // The cheaper child is pushed last, so that it is searched first.
        const std::uint32_t leftIndex = 2 * next.index + 1;
        const std::uint32_t rightIndex = 2 * next.index + 2;
        const KeyedIndex left{boxCost(branches_[leftIndex].box), leftIndex};
        const KeyedIndex right{boxCost(branches_[rightIndex].box), rightIndex};
        pending.push(std::max(left, right));
        pending.push(std::min(left, right));
    }

    if (best.key < infiniteCost) {
        return best.index;
    }
    return std::nullopt;
}

void SpatialIndex::forEachNear(const Box& box, const std::function<void(std::uint32_t)>& visit) const {
    BranchStack<std::uint32_t> pending;
    pending.push(0);

    while (!pending.empty()) {
        const std::uint32_t index = pending.pop();
        const Branch& branch = branches_[index];
        if (!branch.box.touches(box)) {
            continue;
        }

        if (branch.count <= maxElementsInLeaf) {
            for (const std::uint32_t element : elementsIn(branch)) {
                visit(element);
            }
        } else {
            pending.push(2 * index + 2);
            pending.push(2 * index + 1);
        }
    }
}

vec3 SpatialIndex::positionOf(const Blend& place) const {
    const vec3 a = positions_[place.rows[0]];
    const vec3 b = positions_[place.rows[1]];
    const vec3 c = positions_[place.rows[2]];
    return a + (b - a) * place.second + (c - a) * place.third;
}

Blend SpatialIndex::nearestOn(std::uint32_t element, vec3 point) const {
    const std::array<std::uint32_t, 3>& rows = elements_[element];
    const vec3 a = positions_[rows[0]];
    const vec3 b = positions_[rows[1]];

    const bool isSegmentOrPoint = rows[0] == rows[2];
    if (isSegmentOrPoint) {
        return {rows, nearestFractionOfSegment(a, b, point), 0};
    }

    const vec2 weights = nearestWeightsOnTriangle(a, b, positions_[rows[2]], point);
    return {rows, weights.x, weights.y};
}

std::uint32_t SpatialIndex::nearestElement(vec3 point) const {
    const auto boxCost = [&](const Box& box) {
        const vec3 nearest = glm::clamp(point, box.min, box.max);
        return squaredNormOf(point - nearest);
    };
    const auto elementCost = [&](std::uint32_t element) {
        const vec3 nearest = positionOf(nearestOn(element, point));
        return squaredNormOf(nearest - point);
    };
    return findCheapest(boxCost, elementCost).value_or(0);
}

std::optional<Blend> SpatialIndex::alongLine(vec3 origin, vec3 direction) const {
    const auto crossingOf = [&](std::uint32_t element) {
        const std::array<std::uint32_t, 3>& rows = elements_[element];
        return crossLineWithTriangle(positions_[rows[0]], positions_[rows[1]], positions_[rows[2]], origin, direction);
    };
    const auto boxCost = [&](const Box& box) { return distanceAlongLineToBox(box, origin, direction); };
    const auto elementCost = [&](std::uint32_t element) {
        const std::optional<LineTriangleCrossing> crossing = crossingOf(element);
        return crossing ? std::abs(crossing->distance) : infiniteCost;
    };

    const std::optional<std::uint32_t> nearest = findCheapest(boxCost, elementCost);
    if (!nearest) {
        return std::nullopt;
    }
    const LineTriangleCrossing crossing = crossingOf(*nearest).value();
    return Blend{elements_[*nearest], crossing.weightB, crossing.weightC};
}

}  // namespace kiln
