#include "ops/particles/colliders.h"

#include <bit>

#include "ops/geo/instances.h"
#include "ops/geo/merge.h"
#include "ops/particles/time_slack.h"

namespace kiln {
namespace {

/// Given a ball's height above a surface at both ends of a move, returns the share of the move at which it reaches 0.
std::optional<float> shareToContact(float startHeight, float endHeight) {
    if (endHeight >= 0) {
        return std::nullopt;
    }
    if (startHeight > 0) {
        return startHeight / (startHeight - endHeight);
    }
    return 0.0F;
}

float ballHeightAbovePlane(vec4 plane, vec3 centre, float radius) {
    return glm::dot(centre, vec3(plane)) - plane.w - radius;
}

std::optional<Contact> contactWithPlane(vec4 plane, const BallMove& move) {
    const float startHeight = ballHeightAbovePlane(plane, move.from, move.radius);
    const float endHeight = ballHeightAbovePlane(plane, move.to, move.radius);
    const std::optional<float> share = shareToContact(startHeight, endHeight);
    if (!share) {
        return std::nullopt;
    }
    const vec3 normal(plane);
    const vec3 centre = glm::mix(move.from, move.to, *share);
    const float height = ballHeightAbovePlane(plane, centre, move.radius);
    return Contact{.share = *share, .position = centre - normal * height, .normal = normal};
}

vec3 terrainFaceNormal(const Terrain& terrain, const Blend& place) {
    const auto heights = terrain.layers.at("height").floats();
    std::array<vec3, 3> corners{};
    for (std::size_t corner = 0; corner < corners.size(); ++corner) {
        const std::uint32_t sample = place.rows[corner];
        const vec2 flat = terrain.placeOf(sample);
        corners[corner] = vec3(flat.x, heights[sample], flat.y);
    }
    return normalizeOr(glm::cross(corners[2] - corners[0], corners[1] - corners[0]), {0, 1, 0});
}

/// Measures how high a moving ball is above a terrain.
class TerrainClearance {
public:
    TerrainClearance(const Terrain& terrain, const BallMove& move)
        : terrain_(&terrain), heights_(&terrain.layers.at("height")), halfSize_(-terrain.placeOf(0)), move_(&move) {}

    /// The clearance after a share of the move. Beyond the terrain's edge it is always positive.
    float after(float share) const {
        const vec3 centre = glm::mix(move_->from, move_->to, share);
        if (std::abs(centre.x) > halfSize_.x || std::abs(centre.z) > halfSize_.y) {
            return 1;
        }
        const Blend place = terrain_->at({centre.x, centre.z});
        const auto ground = std::bit_cast<float>(place.of(*heights_, 0));
        return centre.y - move_->radius - ground;
    }

private:
    const Terrain* terrain_;
    const Column* heights_;
    vec2 halfSize_;
    const BallMove* move_;
};

/// Walks the move in strides of about half a cell, and bisects the first stride that ends under the ground.
std::optional<Contact> contactWithTerrain(const Terrain& terrain, const BallMove& move) {
    constexpr float mostStrides = 4096;
    constexpr int bisections = 16;
    const TerrainClearance clearance(terrain, move);
    const vec2 overGround(move.to.x - move.from.x, move.to.z - move.from.z);
    const float cellsCrossed = glm::length(overGround) / static_cast<float>(terrain.cell);
    const int strides = static_cast<int>(std::min(mostStrides, 2 * cellsCrossed)) + 1;

    for (int stride = 0; stride < strides; ++stride) {
        float shareAbove = static_cast<float>(stride) / static_cast<float>(strides);
        float shareBelow = static_cast<float>(stride + 1) / static_cast<float>(strides);
        if (clearance.after(shareBelow) >= 0) {
            continue;
        }
        for (int bisection = 0; bisection < bisections; ++bisection) {
            const float middle = (shareAbove + shareBelow) / 2;
            if (clearance.after(middle) >= 0) {
                shareAbove = middle;
            } else {
                shareBelow = middle;
            }
        }
        const vec3 sunken = glm::mix(move.from, move.to, shareBelow);
        const vec3 centre = sunken - vec3(0, clearance.after(shareBelow), 0);
        const vec3 normal = terrainFaceNormal(terrain, terrain.at({centre.x, centre.z}));
        return Contact{.share = shareAbove, .position = centre, .normal = normal};
    }
    return std::nullopt;
}

/// The triangles of some geometry, with no attribute but `position`.
Mesh bareColliderMesh(const Geometry& geometry) {
    const Mesh surface = surfaceOf(geometry);
    Mesh mesh;
    mesh.vertices.size = surface.vertices.size;
    mesh.vertices.columns["position"] = surface.vertices.at("position");
    mesh.indices = surface.indices;
    return mesh;
}

/// Whether the weights of a triangle's second and third corners name a place on it.
bool areWeightsOnTriangle(vec2 weights) {
    constexpr float slack = 1e-4F;  // The overlap lets nothing slip between two triangles.
    return weights.x >= -slack && weights.y >= -slack && weights.x + weights.y <= 1 + slack;
}

void keepEarlierContact(std::optional<Contact>& earliest, const std::optional<Contact>& candidate) {
    if (candidate && (!earliest || candidate->share < earliest->share)) {
        earliest = candidate;
    }
}

}  // namespace

void Colliders::look(std::span<const Value> values, double time) {
    if (lookTime_ && time <= *lookTime_ + particleTimeSlack) {
        return;
    }
    const auto interval = static_cast<float>(time - lookTime_.value_or(time));
    lookTime_ = time;
    vertexVelocities_.clear();
    topSpeed_ = 0;
    if (std::ranges::equal(values, lastValues_)) {
        return;
    }
    lastValues_.assign(values.begin(), values.end());

    terrains_.clear();
    std::vector<Mesh> meshes;
    for (const Value& value : values) {
        if (value.terrain()) {
            terrains_.push_back(std::make_shared<const Terrain>(value.terrain()->withoutMargin()));
        } else {
            meshes.push_back(bareColliderMesh(*value.geometry()));
        }
    }

    const Mesh merged = mergeMeshes(meshes);
    if (triangles_ && triangles_->attributes().size == merged.vertices.size) {
        measureVelocities(merged, interval);
    }
    triangles_.emplace(merged);
}

/// Compares `moved` with the triangles of the last look, which was `interval` seconds ago.
void Colliders::measureVelocities(const Mesh& moved, float interval) {
    for (std::size_t row = 0; row < moved.vertices.size; ++row) {
        const vec3 from = triangles_->attributes().positions()[row];
        const vec3 to = moved.vertices.positions()[row];
        const vec3 velocity = (to - from) / interval;
        vertexVelocities_.push_back(velocity);
        topSpeed_ = std::max(topSpeed_, glm::length(velocity));
    }
}

float Colliders::secondsUntilLook(double time) const { return static_cast<float>(lookTime_.value_or(0) - time); }

vec3 Colliders::velocityAt(const Anchor& anchor) const {
    if (!triangles_ || vertexVelocities_.empty() || anchor.triangle >= triangles_->size()) {
        return vec3(0);
    }
    const auto& rows = triangles_->rowsOf(anchor.triangle);
    const vec3 a = vertexVelocities_[rows[0]];
    const vec3 b = vertexVelocities_[rows[1]];
    const vec3 c = vertexVelocities_[rows[2]];
    return a + (b - a) * anchor.weights.x + (c - a) * anchor.weights.y;
}

std::optional<Contact> Colliders::contactWithTriangle(std::uint32_t triangle, const BallMove& move) const {
    const SpatialIndex& index = triangles_.value();
    const auto& rows = index.rowsOf(triangle);
    const vec3 a = index.positionOf({.rows = rows});
    const vec3 toB = index.positionOf({.rows = rows, .second = 1}) - a;
    const vec3 toC = index.positionOf({.rows = rows, .third = 1}) - a;
    const vec3 areaVector = glm::cross(toB, toC);
    const float areaSquared = glm::dot(areaVector, areaVector);

    // The triangle stands as it was last seen, and the ball moves relative to its corner `a`.
    const vec2 centroid(1.0F / 3);
    const vec3 velocity = velocityAt({triangle, centroid});
    const vec3 from = move.from + velocity * secondsUntilLook(move.begins) - a;
    const vec3 to = move.to + velocity * secondsUntilLook(move.ends) - a;

    // The normal faces the ball. A ball that starts on the surface counts as in front of it.
    vec3 normal = normalizeOr(areaVector, vec3(0));
    const float rounding = 1e-6F * (1 + glm::length(a));
    if (glm::dot(from, normal) < -rounding) {
        normal *= -1.0F;
    }
    const float startHeight = glm::dot(from, normal);
    const float endHeight = glm::dot(to, normal);
    const bool approaches = areaSquared > 0 && endHeight < startHeight;
    if (!approaches) {
        return std::nullopt;
    }

    // A ball that misses the face at its full radius may still come in over an edge, so its centre is tried too.
    for (const float radius : {move.radius, 0.0F}) {
        const std::optional<float> share = shareToContact(startHeight - radius, endHeight - radius);
        if (!share) {
            break;
        }
        const vec3 point = glm::mix(from, to, *share);
        const float weightOfB = glm::dot(glm::cross(point, toC), areaVector);
        const float weightOfC = glm::dot(glm::cross(toB, point), areaVector);
        const vec2 weights = vec2(weightOfB, weightOfC) / areaSquared;
        if (areWeightsOnTriangle(weights)) {
            const float overlap = move.radius - glm::dot(point, normal);
            return Contact{.share = *share,
                           .position = glm::mix(move.from, move.to, *share) + normal * overlap,
                           .normal = normal,
                           .velocity = velocity,
                           .anchor = {triangle, weights}};
        }
    }
    return std::nullopt;
}

std::optional<Contact> Colliders::firstContact(const BallMove& move) const {
    std::optional<Contact> earliest;
    for (const vec4 plane : planes) {
        keepEarlierContact(earliest, contactWithPlane(plane, move));
    }
    for (const TerrainPtr& terrain : terrains_) {
        keepEarlierContact(earliest, contactWithTerrain(*terrain, move));
    }

    if (triangles_ && !triangles_->empty()) {
        constexpr float slack = 1e-4F;
        const float reach = move.radius + topSpeed_ * secondsUntilLook(move.begins) + slack;
        const Box swept{glm::min(move.from, move.to) - reach, glm::max(move.from, move.to) + reach};
        const auto tryTriangle = [&](std::uint32_t triangle) {
            keepEarlierContact(earliest, contactWithTriangle(triangle, move));
        };
        // A reference fits into a std::function without an allocation.
        triangles_->forEachNear(swept, std::cref(tryTriangle));
    }
    return earliest;
}

}  // namespace kiln
