#pragma once

#include "expr/code.h"
#include "modules/physics.h"
#include "ops/particles/events.h"

namespace kiln {

/// Instances as rigid bodies. Their attributes are the truth: whatever code writes there reaches the bodies.
class BodySystem {
public:
    struct Setup {
        BodyShape shape = BodyShape::Hull;
        float density = 0;
        std::vector<Value> colliders;
        std::vector<vec4> planes;
    };

    /// All that acts on them during one step.
    struct Surroundings {
        vec3 gravity{0};
        FieldPtr wind;
        std::optional<Box> waking;
        float gentlestContact = 0;
        Code step;
    };

    BodySystem(const Geometry& model, const Setup& setup, Code birth, Code step);

    void beginFrame(double time) { contacts_.beginFrame(time); }
    void advance(double from, double to, const Surroundings& surroundings);

    const Instances& bodies() const { return bodies_; }
    Attributes contacts() const;

private:
    /// A shape at one scale.
    struct Solid {
        vec3 centre{0};
        float volume = 0;
        float area = 0;            ///< What it shows to the wind, on average.
        std::vector<vec3> points;  ///< About the centre.
    };

    std::vector<Solid> measure(BodyShape kind);
    std::vector<BodyState> statesAt(double time) const;
    void blow(std::vector<BodyState>& states, const Field& wind, float dt) const;
    void readBack();
    Attributes pointsOf(std::span<const BodyContact> contacts) const;

    Instances bodies_;
    std::vector<Solid> solids_;
    std::vector<std::size_t> solidOf_;
    std::vector<Pose> shown_;  ///< As last read back, to tell what code has moved.
    std::unique_ptr<PhysicsWorld> world_;
    Events contacts_;
};

/// The attributes that it gives each body, beside standard ones.
const graphs::AttributeTypes& bodyAttributes();
std::string physicsVersion();

}  // namespace kiln
