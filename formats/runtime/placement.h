#pragma once

#include <array>

namespace kiln::runtime {

/// As `Placement::transform`.
using Transform = std::array<float, 12>;

/// Scale, then the quaternion, then the move.
Transform compose(std::array<float, 3> move, std::array<float, 4> turn, std::array<float, 3> scale);
Transform multiply(const Transform& outer, const Transform& inner);

}  // namespace kiln::runtime
