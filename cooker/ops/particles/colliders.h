// Finds where a moving ball first touches planes, terrains and meshes.
#pragma once

#include "values/spatial_index.h"
#include "values/value.h"

namespace kiln {

/// A place on the colliders' triangles, which a stuck particle follows.
struct Anchor {
    std::uint32_t triangle = UINT32_MAX;  ///< UINT32_MAX on a plane or a terrain.
    vec2 weights{0};                      ///< The weights of the triangle's second and third corners.
};

/// A straight move of a ball, during part of a step.
struct BallMove {
    vec3 from;
    vec3 to;
    double begins = 0;
    double ends = 0;
    float radius = 0;
};

struct Contact {
    float share = 0;  ///< How much of the move comes before the contact, from 0 to 1.
    vec3 position;    ///< The ball's centre.
    vec3 normal;
    vec3 velocity{0};  ///< The surface's velocity.
    Anchor anchor;
};

/// What particles hit. Triangles stop them from both sides; planes and terrains push out whatever is behind them.
class Colliders {
public:
    /// Meshes that keep their vertex count are taken to have moved in a straight line since the last look. A look that
    /// is no later than the last one changes nothing.
    void look(std::span<const Value> values, double time);
    bool hasLooked() const { return lookTime_.has_value(); }
    void rewind(double period) { lookTime_ = lookTime_.value_or(0) - period; }

    std::optional<Contact> firstContact(const BallMove& move) const;
    vec3 velocityAt(const Anchor& anchor) const;

    std::vector<vec4> planes;  ///< Each is a unit normal, and how far along it the plane stands.

private:
    void measureVelocities(const Mesh& moved, float interval);
    float secondsUntilLook(double time) const;
    std::optional<Contact> contactWithTriangle(std::uint32_t triangle, const BallMove& move) const;

    std::vector<Value> lastValues_;
    std::optional<double> lookTime_;
    std::vector<TerrainPtr> terrains_;
    std::optional<SpatialIndex> triangles_;
    std::vector<vec3> vertexVelocities_;  ///< Empty while nothing moves.
    float topSpeed_ = 0;
};

}  // namespace kiln
