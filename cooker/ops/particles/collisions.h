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

/// Corrects flights that ended at `now` and took `dts`. `before` holds where they began, `particles` has its new
/// `age`, and `hidden` keeps what is stuck. Returns a point for each hit, with `ago` counted from `now`.
Attributes collide(Attributes& particles, Attributes& hidden, const Attributes& before, std::span<const float> dts,
                   double now, const Collisions& collisions);

}  // namespace kiln
