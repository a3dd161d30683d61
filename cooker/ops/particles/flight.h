// Free flight under a steady pull and drag, integrated exactly, so that the size of a step does not change it.
#pragma once

#include <optional>

#include "values/attributes.h"

namespace kiln {

/// The acceleration is `gravity + pull - drag * velocity`.
struct FlightForces {
    vec3 gravity{0};
    float drag = 0;
    std::optional<Column> pull;  ///< An acceleration for each particle.
};

/// Moves all particles for `dt`. The `position` and `velocity` of `losses` hold what rounding has taken from the
/// particles' own so far.
void fly(Attributes& particles, Attributes& losses, const FlightForces& forces, double dt);
/// Moves each particle for a time of its own.
void fly(Attributes& particles, Attributes& losses, const FlightForces& forces, std::span<const float> dts);

}  // namespace kiln
