#include "ops/particles/colliders.h"

#include "ops/geo/instances.h"
#include "ops/geo/merge.h"

namespace kiln {
namespace {

/// Where a height above something first falls to 0, if it does.
std::optional<float> shareToContact(float first, float last) {
    if (last >= 0) {
        return std::nullopt;
    }
    return first > 0 ? first / (first - last) : 0;
}

std::optional<Contact> onPlane(vec4 plane, const BallMove& move) {
    const vec3 normal(plane);
    const auto heightOf = [&](vec3 point) { return glm::dot(point, normal) - plane.w - move.radius; };
    const auto share = shareToContact(heightOf(move.from), heightOf(move.to));
    if (!share) {
        return std::nullopt;
    }
    const vec3 point = glm::mix(move.from, move.to, *share);
    return Contact{*share, point - normal * heightOf(point), normal};
}

vec3 normalOf(const Terrain& terrain, const Blend& place) {
    const auto corner = [&](std::size_t which) {
        const vec2 flat = terrain.placeOf(place.rows.at(which));
        return vec3(flat.x, terrain.layers.at("height").floats()[place.rows.at(which)], flat.y);
    };
    return normalizeOr(glm::cross(corner(2) - corner(0), corner(1) - corner(0)), {0, 1, 0});
}

std::optional<Contact> onTerrain(const Terrain& terrain, const BallMove& move) {
    const Column& heights = terrain.layers.at("height");
    const vec2 half = -terrain.placeOf(0);
    const auto clearance = [&](float share) {
        const vec3 point = glm::mix(move.from, move.to, share);
        return std::abs(point.x) > half.x || std::abs(point.z) > half.y
                   ? 1
                   : point.y - move.radius - std::bit_cast<float>(terrain.at({point.x, point.z}).of(heights, 0));
    };
    const float cells =
        glm::length(vec2(move.to.x - move.from.x, move.to.z - move.from.z)) / static_cast<float>(terrain.cell);
    const int strides = static_cast<int>(std::min(4096.0F, 2 * cells)) + 1;
    for (int stride = 0; stride < strides; ++stride) {
        float above = static_cast<float>(stride) / static_cast<float>(strides);
        float below = static_cast<float>(stride + 1) / static_cast<float>(strides);
        if (clearance(below) >= 0) {
            continue;
        }
        for (int halving = 0; halving < 16; ++halving) {
            const float middle = (above + below) / 2;
            (clearance(middle) >= 0 ? above : below) = middle;
        }
        const vec3 point = glm::mix(move.from, move.to, below) - vec3(0, clearance(below), 0);
        return Contact{above, point, normalOf(terrain, terrain.at({point.x, point.z}))};
    }
    return std::nullopt;
}

}  // namespace

void Colliders::look(std::span<const Value> values, double time) {
    if (time_ && time <= *time_ + 1e-9) {
        return;
    }
    const auto span = static_cast<float>(time - std::exchange(time_, time).value_or(time));
    velocities_.clear();
    fastest_ = 0;
    if (std::ranges::equal(values, seen_)) {
        return;
    }
    seen_.assign(values.begin(), values.end());
    terrains_.clear();
    std::vector<Mesh> meshes;
    for (const Value& value : values) {
        if (value.terrain()) {
            terrains_.push_back(std::make_shared<const Terrain>(value.terrain()->withoutMargin()));
        } else {
            const Mesh whole = surfaceOf(*value.geometry());
            meshes.push_back({{whole.vertices.size, {{"position", whole.vertices.at("position")}}}, whole.indices});
        }
    }
    const Mesh all = mergeMeshes(meshes);
    if (triangles_ && triangles_->attributes().size == all.vertices.size) {
        for (std::size_t row = 0; row < all.vertices.size; ++row) {
            velocities_.push_back((all.vertices.positions()[row] - triangles_->attributes().positions()[row]) / span);
            fastest_ = std::max(fastest_, glm::length(velocities_.back()));
        }
    }
    triangles_.emplace(all);
}

vec3 Colliders::velocityAt(const Anchor& anchor) const {
    if (!triangles_ || velocities_.empty() || anchor.triangle >= triangles_->size()) {
        return vec3(0);
    }
    const auto& [a, b, c] = triangles_->rowsOf(anchor.triangle);
    return velocities_[a] + (velocities_[b] - velocities_[a]) * anchor.weights.x +
           (velocities_[c] - velocities_[a]) * anchor.weights.y;
}

std::optional<Contact> Colliders::onTriangle(std::uint32_t triangle, const BallMove& move) const {
    const SpatialIndex& index = triangles_.value();
    const auto& rows = index.rowsOf(triangle);
    const vec3 a = index.positionOf({rows, 0, 0});
    const vec3 toB = index.positionOf({rows, 1, 0}) - a;
    const vec3 toC = index.positionOf({rows, 0, 1}) - a;
    const vec3 across = glm::cross(toB, toC);
    const float area = glm::dot(across, across);
    // The triangle stands as it was last seen, and the ball moves relative to it.
    const vec3 velocity = velocityAt({triangle, vec2(1.0F / 3)});
    const vec3 from = move.from + velocity * static_cast<float>(time_.value_or(0) - move.begins) - a;
    const vec3 to = move.to + velocity * static_cast<float>(time_.value_or(0) - move.ends) - a;
    vec3 normal = normalizeOr(across, vec3(0));
    // What starts on the surface counts as in front of it.
    normal *= glm::dot(from, normal) < -1e-6F * (1 + glm::length(a)) ? -1 : 1;
    const float first = glm::dot(from, normal);
    const float last = glm::dot(to, normal);
    // A ball that clears the face at its full radius may still come in over an edge.
    for (const float radius : {move.radius, 0.0F}) {
        const auto share = area > 0 && last < first ? shareToContact(first - radius, last - radius) : std::nullopt;
        if (!share) {
            break;
        }
        constexpr float slack = 1e-4F;  // So that nothing slips between two triangles.
        const vec3 point = glm::mix(from, to, *share);
        const vec2 weights =
            vec2(glm::dot(glm::cross(point, toC), across), glm::dot(glm::cross(toB, point), across)) / area;
        if (weights.x >= -slack && weights.y >= -slack && weights.x + weights.y <= 1 + slack) {
            return Contact{*share,
                           glm::mix(move.from, move.to, *share) + normal * (move.radius - glm::dot(point, normal)),
                           normal,
                           velocity,
                           {triangle, weights}};
        }
    }
    return std::nullopt;
}

std::optional<Contact> Colliders::firstContact(const BallMove& move) const {
    std::optional<Contact> first;
    const auto offer = [&](const std::optional<Contact>& contact) {
        if (contact && (!first || contact->share < first->share)) {
            first = contact;
        }
    };
    std::ranges::for_each(planes, [&](vec4 plane) { offer(onPlane(plane, move)); });
    std::ranges::for_each(terrains_, [&](const TerrainPtr& terrain) { offer(onTerrain(*terrain, move)); });
    if (triangles_ && !triangles_->empty()) {
        const float reach = move.radius + fastest_ * static_cast<float>(time_.value_or(0) - move.begins) + 1e-4F;
        const auto visit = [&](std::uint32_t triangle) { offer(onTriangle(triangle, move)); };
        triangles_->forEachNear({glm::min(move.from, move.to) - reach, glm::max(move.from, move.to) + reach},
                                std::cref(visit));
    }
    return first;
}

}  // namespace kiln
