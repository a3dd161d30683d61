#include "values/spatial_index.h"

#include <bit>
#include <numeric>

#include "math/parallel.h"

namespace kiln {
namespace {

constexpr std::uint32_t leafSize = 4;
constexpr float never = std::numeric_limits<float>::infinity();

float squared(vec3 vector) { return glm::dot(vector, vector); }

float shareAlong(vec3 from, vec3 to, vec3 point) {
    const float length = squared(to - from);
    return length > 0 ? std::clamp(glm::dot(point - from, to - from) / length, 0.0F, 1.0F) : 0;
}

/// The weights of b and c at the place on the triangle that is nearest to `point`.
vec2 nearestWeights(vec3 a, vec3 b, vec3 c, vec3 point) {
    const vec3 normal = glm::cross(b - a, c - a);
    if (const float area = squared(normal); area > 0) {
        const vec2 inPlane(glm::dot(glm::cross(point - a, c - a), normal) / area,
                           glm::dot(glm::cross(b - a, point - a), normal) / area);
        if (inPlane.x >= 0 && inPlane.y >= 0 && inPlane.x + inPlane.y <= 1) {
            return inPlane;
        }
    }
    const float across = shareAlong(b, c, point);
    const std::array<vec2, 3> onEdges{
        {{shareAlong(a, b, point), 0}, {0, shareAlong(a, c, point)}, {1 - across, across}}};
    return std::ranges::min(
        onEdges, {}, [&](vec2 weights) { return squared(a + (b - a) * weights.x + (c - a) * weights.y - point); });
}

/// The weights of b and c, and the distance along the line.
std::optional<vec3> crossing(vec3 a, vec3 b, vec3 c, vec3 origin, vec3 direction) {
    constexpr float slack = 1e-5F;  // So that no line slips between two triangles.
    const vec3 normal = glm::cross(b - a, c - a);
    const float facing = -glm::dot(direction, normal);
    const vec3 swept = glm::cross(origin - a, direction);
    const vec3 found = vec3(glm::dot(c - a, swept), -glm::dot(b - a, swept), glm::dot(origin - a, normal)) / facing;
    return facing != 0 && found.x >= -slack && found.y >= -slack && found.x + found.y <= 1 + slack
               ? std::optional(found)
               : std::nullopt;
}

bool hasTriangles(const Geometry& geometry) { return geometry.mesh && geometry.mesh->triangleCount() > 0; }
bool hasPaths(const Geometry& geometry) { return geometry.paths && !geometry.paths->runs.empty(); }

}  // namespace

const Attributes& SpatialIndex::searchedIn(const Geometry& geometry) {
    if (hasTriangles(geometry) || hasPaths(geometry)) {
        return hasTriangles(geometry) ? geometry.mesh->vertices : geometry.paths->points;
    }
    const auto parts = geometry.elements();
    const auto found = std::ranges::find_if(parts, [](const Attributes* part) { return part->size > 0; });
    return found != parts.end() ? **found : *parts.front();
}

SpatialIndex::SpatialIndex(const Geometry& geometry)
    : attributes_(searchedIn(geometry)), positions_(attributes_.positions()) {
    if (hasTriangles(geometry)) {
        const Indices& indices = geometry.mesh->indices;
        for (std::size_t at = 0; at < indices.size(); at += 3) {
            elements_.push_back({indices[at], indices[at + 1], indices[at + 2]});
        }
    } else if (hasPaths(geometry)) {
        for (const Path& path : geometry.paths->runs) {
            for (std::uint32_t step = 0; step < std::max(path.segments(), std::min(path.count, 1U)); ++step) {
                elements_.push_back({path.row(step), path.row(step + 1), path.row(step)});
            }
        }
    } else {
        for (std::uint32_t row = 0; row < attributes_.size; ++row) {
            elements_.push_back({row, row, row});
        }
    }
    std::vector<vec3> centres(elements_.size());
    std::ranges::transform(elements_, centres.begin(),
                           [&](const auto& rows) { return positionOf({rows, 1.0F / 3, 1.0F / 3}); });
    order_.resize(elements_.size());
    std::iota(order_.begin(), order_.end(), 0U);
    branches_.resize(2 * std::bit_ceil((elements_.size() + leafSize - 1) / leafSize));
    build(0, 0, static_cast<std::uint32_t>(elements_.size()), centres);
}

void SpatialIndex::build(std::size_t branch, std::uint32_t first, std::uint32_t count,
                         const std::vector<vec3>& centres) {
    Branch& own = branches_[branch] = {{}, first, count};
    const std::span members = std::span(order_).subspan(first, count);
    if (count <= leafSize) {
        for (const std::uint32_t element : members) {
            std::ranges::for_each(elements_[element], [&](std::uint32_t row) { own.box.add(positions_[row]); });
        }
        return;
    }
    Box spread;
    std::ranges::for_each(members, [&](std::uint32_t element) { spread.add(centres[element]); });
    const vec3 size = spread.size();
    const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    const std::uint32_t half = count / 2;
    std::ranges::nth_element(members, members.begin() + half, {},
                             [&](std::uint32_t element) { return std::pair(centres[element][axis], element); });
    const auto side = [&](std::size_t which) {
        build(2 * branch + 1 + which, which == 0 ? first : first + half, which == 0 ? half : count - half, centres);
    };
    if (count > 8192) {
        parallelEach(2, side);
    } else {
        side(0);
        side(1);
    }
    own.box = branches_[2 * branch + 1].box;
    own.box.add(branches_[2 * branch + 2].box);
}

template <class BoxCost, class ElementCost>
std::optional<std::uint32_t> SpatialIndex::search(const BoxCost& boxCost, const ElementCost& elementCost) const {
    std::pair<float, std::uint32_t> best{never, 0};
    std::array<std::pair<float, std::size_t>, 64> stack{};
    for (std::size_t depth = 1; depth > 0;) {
        const auto [cost, index] = stack[--depth];
        const Branch& branch = branches_[index];
        if (cost >= best.first) {
            continue;
        }
        if (branch.count <= leafSize) {
            for (const std::uint32_t element : std::span(order_).subspan(branch.first, branch.count)) {
                best = std::min(best, {elementCost(element), element});
            }
            continue;
        }
        const std::pair left(boxCost(branches_[2 * index + 1].box), 2 * index + 1);
        const std::pair right(boxCost(branches_[2 * index + 2].box), 2 * index + 2);
        stack[depth++] = std::max(left, right);
        stack[depth++] = std::min(left, right);
    }
    return best.first < never ? std::optional(best.second) : std::nullopt;
}

void SpatialIndex::forEachNear(const Box& box, const std::function<void(std::uint32_t)>& visit) const {
    std::array<std::size_t, 64> stack{};
    for (std::size_t depth = 1; depth > 0;) {
        const std::size_t index = stack[--depth];
        const Branch& branch = branches_[index];
        if (!branch.box.touches(box)) {
            continue;
        }
        if (branch.count <= leafSize) {
            std::ranges::for_each(std::span(order_).subspan(branch.first, branch.count), std::cref(visit));
        } else {
            stack[depth++] = 2 * index + 2;
            stack[depth++] = 2 * index + 1;
        }
    }
}

vec3 SpatialIndex::positionOf(const Blend& place) const {
    const vec3 a = positions_[place.rows[0]];
    return a + (positions_[place.rows[1]] - a) * place.second + (positions_[place.rows[2]] - a) * place.third;
}

Blend SpatialIndex::nearestOn(std::uint32_t element, vec3 point) const {
    const auto& rows = elements_[element];
    if (rows[0] == rows[2]) {
        return {rows, shareAlong(positions_[rows[0]], positions_[rows[1]], point), 0};
    }
    const vec2 weights = nearestWeights(positions_[rows[0]], positions_[rows[1]], positions_[rows[2]], point);
    return {rows, weights.x, weights.y};
}

std::uint32_t SpatialIndex::nearestElement(vec3 point) const {
    return search([&](const Box& box) { return squared(point - glm::clamp(point, box.min, box.max)); },
                  [&](std::uint32_t element) { return squared(positionOf(nearestOn(element, point)) - point); })
        .value_or(0);
}

std::optional<Blend> SpatialIndex::alongLine(vec3 origin, vec3 direction) const {
    const auto hit = [&](std::uint32_t element) {
        const auto& rows = elements_[element];
        return crossing(positions_[rows[0]], positions_[rows[1]], positions_[rows[2]], origin, direction);
    };
    const auto boxCost = [&](const Box& box) {
        const float margin = 1e-4F * glm::length(box.size());
        float enter = -never;
        float leave = never;
        for (int axis = 0; axis < 3; ++axis) {
            const float low = box.min[axis] - margin - origin[axis];
            const float high = box.max[axis] + margin - origin[axis];
            if (direction[axis] != 0) {
                enter = std::max(enter, std::min(low / direction[axis], high / direction[axis]));
                leave = std::min(leave, std::max(low / direction[axis], high / direction[axis]));
            } else if (low > 0 || high < 0) {
                return never;
            }
        }
        return enter > leave ? never : std::max({enter, -leave, 0.0F});
    };
    const auto element =
        search(boxCost, [&](std::uint32_t candidate) { return std::abs(hit(candidate).value_or(vec3(never)).z); });
    if (!element) {
        return std::nullopt;
    }
    const vec3 found = hit(*element).value_or(vec3(0));
    return Blend{elements_[*element], found.x, found.y};
}

}  // namespace kiln
