// Tolerances for comparing times in a particle simulation, in seconds.
#pragma once

namespace kiln {

/// Two times that are closer than this differ only by rounding.
constexpr double particleTimeSlack = 1e-9;

/// The tolerance for when a parent appears. It is wider because that time comes from a float attribute.
constexpr double parentTimeSlack = 1e-7;

}  // namespace kiln
