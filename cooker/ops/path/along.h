// Distances, frames, resampling and running totals along paths.
#pragma once

#include "values/geometry.h"

namespace kiln {

/// The distance from the start to each point. A closed path has one more entry, for its return to the start.
std::vector<double> distancesAlong(const Attributes& points, const Path& path);

/// Which way a path runs at one point.
struct PathFrame {
    vec3 right;
    vec3 up;
    vec3 forward;
    vec3 bend;    ///< Toward the inside of a corner.
    float mitre;  ///< How much wider a section must be along `bend` to keep its thickness.
};

/// With `up`, each frame stays as upright as it can. Without it, the first frame is upright and the others
/// twist as little as possible.
std::vector<PathFrame> framesAlong(const Attributes& points, const Path& path, const std::optional<vec3>& up);

/// Adds `direction`, `travelled`, `along`, `strand` and `rotation`.
Paths measured(Paths paths, const std::optional<vec3>& up);

/// Divides each path into `segments` equal steps. If `spacing` is above 0, the steps are instead about that long.
Paths resampled(const Paths& paths, std::size_t segments, float spacing);

enum class Running : std::uint8_t { Sum, Min, Max };

/// The running sum, minimum or maximum at each point of each run, that point included.
Column accumulated(const Column& values, std::span<const Path> runs, Running mode, bool backward);

}  // namespace kiln
