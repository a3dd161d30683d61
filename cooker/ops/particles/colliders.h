#pragma once

#include "values/spatial_index.h"
#include "values/value.h"

namespace kiln {

/// A place on the colliders' triangles, which a stuck particle follows.
struct Anchor {
    std::uint32_t triangle = UINT32_MAX;  ///< None on a plane or a terrain.
    vec2 weights{0};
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
    float share = 0;  ///< Of the move.
    vec3 position;    ///< Of the ball's centre.
    vec3 normal;
    vec3 velocity{0};  ///< Of the surface.
    Anchor anchor;
};

/// What particles hit. Triangles stop them from both sides; planes and terrains push out whatever is behind them.
class Colliders {
public:
    /// Meshes that keep their vertex count have moved in a straight line since the last look. Looks that are no later
    /// than that change nothing.
    void look(std::span<const Value> values, double time);
    bool hasLooked() const { return time_.has_value(); }
    void rewind(double period) { time_ = time_.value_or(0) - period; }

    std::optional<Contact> firstContact(const BallMove& move) const;
    vec3 velocityAt(const Anchor& anchor) const;

    std::vector<vec4> planes;  ///< A unit normal, and how far along it the plane stands.

private:
    std::optional<Contact> onTriangle(std::uint32_t triangle, const BallMove& move) const;

    std::vector<Value> seen_;
    std::optional<double> time_;
    std::vector<TerrainPtr> terrains_;
    std::optional<SpatialIndex> triangles_;
    std::vector<vec3> velocities_;  ///< Of the vertices; empty while nothing moves.
    float fastest_ = 0;
};

}  // namespace kiln
