// The affine transforms that place instances.
#pragma once

#include <array>

namespace kiln::runtime {

/// The X, Y and Z axes and then the translation, as in `Placement::transform`.
using Transform = std::array<float, 12>;

constexpr Transform identityTransform{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};

// These are the values of an instance or a node that does not give its own.
constexpr std::array<float, 3> zeroTranslation{0, 0, 0};
constexpr std::array<float, 4> identityRotation{0, 0, 0, 1};
constexpr std::array<float, 3> unitScale{1, 1, 1};

/// The transform that scales, then rotates, then translates. The quaternion is x, y, z, w, and may have any length.
Transform composeTransform(std::array<float, 3> translation, std::array<float, 4> rotation, std::array<float, 3> scale);

/// The transform that applies `inner` and then `outer`.
Transform multiplyTransforms(const Transform& outer, const Transform& inner);

std::array<float, 3> transformPoint(const Transform& transform, const std::array<float, 3>& point);

}  // namespace kiln::runtime
