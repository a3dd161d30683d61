// Rigid bodies, as Bullet moves them. A body's position is its centre of mass.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "math/geometry.h"

namespace kiln {

enum class BodyShape : std::uint8_t { Hull, Box, Sphere };

struct BodyState {
    vec3 position{0};
    vec4 rotation = noRotation;
    vec3 velocity{0};
    vec3 turning{0};  ///< The angular velocity.
    float mass = 0;   ///< A mass of 0 makes the body static.
    float friction = 0;
    float bounce = 0;
    bool isAsleep = false;
};

struct BodyContact {
    std::uint32_t body = 0;
    vec3 position;
    vec3 normal;  ///< Points toward the body.
    float speed = 0;
};

class PhysicsWorld {
public:
    PhysicsWorld() = default;
    PhysicsWorld(const PhysicsWorld&) = delete;
    PhysicsWorld& operator=(const PhysicsWorld&) = delete;
    virtual ~PhysicsWorld() = default;

    /// Adds a static plane, given as a unit normal and a distance along it.
    virtual void addPlane(vec4 plane) = 0;
    /// Adds static triangles, given as three corners each.
    virtual void addTriangles(std::span<const vec3> corners) = 0;
    /// Adds a shape that encloses points which are centred on the origin. Shapes and bodies are numbered from 0.
    virtual void addShape(BodyShape kind, std::span<const vec3> points) = 0;
    virtual void addBody(std::size_t shape, const BodyState& state) = 0;

    virtual const BodyState& state(std::size_t body) const = 0;
    /// Only what differs is changed, and a push or a move wakes the body.
    virtual void set(std::size_t body, const BodyState& state) = 0;
    /// Advances the world, and returns the hardest contact of each pair that met faster than `minSpeed`.
    virtual std::vector<BodyContact> step(float dt, vec3 gravity, float minSpeed) = 0;
};

struct PhysicsModule {
    static constexpr auto name = "physics";

    std::unique_ptr<PhysicsWorld> (*makeWorld)();
};

}  // namespace kiln
