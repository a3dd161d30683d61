// What becomes of particles whose free flight has taken them into something.
#pragma once

#include "expr/code.h"
#include "ops/particles/colliders.h"

namespace kiln {

enum class OnHit : std::uint8_t { Bounce, Stick, Die };

struct Collisions {
    const Colliders* colliders = nullptr;  ///< Null if there is nothing to hit.
    OnHit onHit = OnHit::Bounce;
    Code bounce;
    Code friction;
    Code radius;
};

/// Corrects flights that took `dts` and ended at `now`. `before` holds the particles as their flights began, and
/// `particles` as they ended, with their new `age`. `hidden` records which of them are stuck, and where.
/// Returns a point for each hit, whose `ago` counts back from `now`.
Attributes collide(Attributes& particles, Attributes& hidden, const Attributes& before, std::span<const float> dts,
                   double now, const Collisions& collisions);

}  // namespace kiln
