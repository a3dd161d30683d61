// Free flight under a steady pull and drag, integrated exactly, so that the size of a step does not change it.
#pragma once

#include <optional>

#include "values/attributes.h"

namespace kiln {

/// The acceleration is `gravity + pull - drag * velocity`.
struct FlightForces {
    vec3 gravity{0};
    float drag = 0;
    std::optional<Column> pull;  ///< For each particle.
};

/// `losses` has `position` and `velocity` too: what rounding has taken from them so far.
void fly(Attributes& particles, Attributes& losses, const FlightForces& forces, double dt);
/// Each for a time of its own.
void fly(Attributes& particles, Attributes& losses, const FlightForces& forces, std::span<const float> dts);

}  // namespace kiln
