#include "ops/path/along.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "math/portable.h"

namespace kiln {
namespace {

/// The unit direction of each segment. A path without segments still gets one direction, which is -Z.
std::vector<vec3> segmentDirections(const Attributes& points, const Path& path) {
    const auto positions = points.positions();
    std::vector<vec3> directions(std::max(path.segments(), 1U), vec3(0));

    // A segment of no length takes the direction of the one before it.
    vec3 previous(0);
    for (std::uint32_t step = 0; step < path.segments(); ++step) {
        const vec3 segment = positions[path.row(step + 1)] - positions[path.row(step)];
        directions[step] = normalizeOr(segment, previous);
        previous = directions[step];
    }

    // An empty segment at the start of the path takes the direction of the one after it.
    vec3 following(0, 0, -1);
    for (std::size_t remaining = directions.size(); remaining > 0; --remaining) {
        vec3& direction = directions[remaining - 1];
        if (direction == vec3(0)) {
            direction = following;
        }
        following = direction;
    }
    return directions;
}

/// The ends of an open path arrive and leave along their only segment.
vec3 arrivingDirection(const std::vector<vec3>& directions, const Path& path, std::size_t step) {
    if (step > 0) {
        return directions[step - 1];
    }
    return path.closed ? directions.back() : directions.front();
}

/// The unit vector at a right angle to `forward` that is nearest to `wanted`, or `fallback` if those two are parallel.
vec3 nearestUpAcross(vec3 forward, vec3 wanted, vec3 fallback) {
    const vec3 across = wanted - forward * glm::dot(wanted, forward);
    if (glm::dot(across, across) > 1e-8F) {
        return normalizeOr(across, fallback);
    }
    return fallback;
}

/// Turns a vector that is at a right angle to `from` by the shortest rotation that takes `from` to `to`.
vec3 parallelTransport(vec3 vector, vec3 from, vec3 to) {
    const float onePlusCosine = 1 + glm::dot(from, to);
    if (onePlusCosine > 1e-6F) {
        return vector - (from + to) * (glm::dot(vector, to) / onePlusCosine);
    }
    return vector;
}

/// Carries a frame's `up` along the following segment to the next point, without twisting it.
vec3 transportUp(const PathFrame& frame, vec3 segmentDirection, vec3 nextForward) {
    const vec3 onSegment = parallelTransport(frame.up, frame.forward, segmentDirection);
    return parallelTransport(onSegment, segmentDirection, nextForward);
}

/// Around a closed path, `up` may come back turned. This spreads the difference over the path's length.
void spreadClosingTwist(std::vector<PathFrame>& frames, vec3 returningUp, const std::vector<double>& distances) {
    const double length = distances.back();
    if (length > 0) {
        const PathFrame first = frames.front();
        const float radians = portableAtan2(glm::dot(returningUp, first.right), glm::dot(returningUp, first.up));
        const double turns = radians / (2 * std::numbers::pi);

        for (std::size_t step = 0; step < frames.size(); ++step) {
            const SineCosine angle = sineCosineOfTurns(-turns * distances[step] / length);
            PathFrame& frame = frames[step];
            frame.up = frame.up * angle.cosine + frame.right * angle.sine;
            frame.right = glm::cross(frame.forward, frame.up);
        }
    }
}

double resampledSegmentCount(const Path& path, double length, std::size_t segments, float spacing) {
    auto wanted = static_cast<double>(segments);
    if (spacing > 0) {
        wanted = std::round(length / spacing);
    }
    const double fewest = path.closed ? 3 : 1;
    return std::max(wanted, fewest);
}

std::uint32_t resampledPointCount(const Path& path, double segmentCount) {
    if (path.segments() == 0) {
        return path.count;
    }

    constexpr double mostPoints = 4e9;  // This keeps the count within 32 bits.
    const double pointCount = path.closed ? segmentCount : segmentCount + 1;
    return static_cast<std::uint32_t>(std::min(pointCount, mostPoints));
}

/// The place at a distance from the path's start, which must lie on the given segment.
Blend placeOnPathSegment(const Path& path, const std::vector<double>& distances, std::uint32_t segment,
                         double distance) {
    const std::uint32_t from = path.row(segment);
    const std::uint32_t to = path.row(segment + 1);
    Blend place{.rows = {from, to, from}};
    if (path.segments() == 0) {
        return place;
    }

    const double segmentLength = distances[segment + 1] - distances[segment];
    if (segmentLength > 0) {
        place.second = static_cast<float>((distance - distances[segment]) / segmentLength);
    }
    return place;
}

double nextRunningValue(Running mode, double soFar, double value) {
    if (mode == Running::Sum) {
        return soFar + value;
    }
    if (mode == Running::Min) {
        return std::min(soFar, value);
    }
    return std::max(soFar, value);
}

}  // namespace

std::vector<double> distancesAlong(const Attributes& points, const Path& path) {
    const auto positions = points.positions();
    std::vector<double> distances{0};
    for (std::uint32_t step = 0; step < path.segments(); ++step) {
        const glm::dvec3 from = positions[path.row(step)];
        const glm::dvec3 to = positions[path.row(step + 1)];
        distances.push_back(distances.back() + glm::distance(from, to));
    }
    return distances;
}

std::vector<PathFrame> framesAlong(const Attributes& points, const Path& path, const std::optional<vec3>& up) {
    constexpr float leastMitreCosine = 0.25F;  // A sharp corner widens a section at most four times.
    const std::vector<vec3> directions = segmentDirections(points, path);
    const vec3 wantedUp = normalizeOr(up.value_or(vec3(0, 1, 0)), {0, 1, 0});

    std::vector<PathFrame> frames;
    for (std::size_t step = 0; step < path.count; ++step) {
        const vec3 arriving = arrivingDirection(directions, path, step);
        const vec3 leaving = directions[std::min(step, directions.size() - 1)];
        const vec3 forward = normalizeOr(arriving + leaving, leaving);

        vec3 inheritedUp(0, 0, 1);
        if (step > 0) {
            inheritedUp = transportUp(frames.back(), arriving, forward);
        }
        vec3 frameUp = nearestUpAcross(forward, inheritedUp, perpendicular(forward));
        if (up || step == 0) {
            frameUp = nearestUpAcross(forward, wantedUp, frameUp);
        }

        frames.push_back({
            .right = glm::cross(forward, frameUp),
            .up = frameUp,
            .forward = forward,
            .bend = normalizeOr(leaving - arriving, vec3(0)),
            .mitre = 1 / std::max(glm::dot(forward, leaving), leastMitreCosine),
        });
    }

    if (path.closed && !up && path.count > 1) {
        const vec3 returningUp = transportUp(frames.back(), directions.back(), frames.front().forward);
        spreadClosingTwist(frames, returningUp, distancesAlong(points, path));
    }
    return frames;
}

Paths measured(Paths paths, const std::optional<vec3>& up) {
    Attributes& points = paths.points;
    const auto directions = points.create<3>("direction");
    const auto rotations = points.create<4>("rotation");
    float* travelled = points.create<1>("travelled").components[0];
    float* along = points.create<1>("along").components[0];
    std::uint32_t* strands = points.createInts("strand");

    for (std::uint32_t strand = 0; strand < paths.runs.size(); ++strand) {
        const Path& path = paths.runs[strand];
        const std::vector<double> distances = distancesAlong(points, path);
        const std::vector<PathFrame> frames = framesAlong(points, path, up);
        const double length = distances.back();

        for (std::uint32_t step = 0; step < path.count; ++step) {
            const std::uint32_t row = path.row(step);
            const PathFrame& frame = frames[step];
            const double share = length > 0 ? distances[step] / length : 0;
            directions.set(row, frame.forward);
            rotations.set(row, rotationFromAxes(mat3(frame.right, frame.up, -frame.forward)));
            travelled[row] = static_cast<float>(distances[step]);
            along[row] = static_cast<float>(share);
            strands[row] = strand;
        }
    }
    return paths;
}

Paths resampled(const Paths& paths, std::size_t segments, float spacing) {
    constexpr double bytesPerPoint = 64;
    std::vector<Blend> places;
    std::vector<Path> runs;
    for (const Path& path : paths.runs) {
        const std::vector<double> distances = distancesAlong(paths.points, path);
        const double length = distances.back();
        const double segmentCount = resampledSegmentCount(path, length, segments, spacing);
        expectMemory((static_cast<double>(places.size()) + segmentCount) * bytesPerPoint);

        const std::uint32_t pointCount = resampledPointCount(path, segmentCount);
        runs.push_back(
            {.first = static_cast<std::uint32_t>(places.size()), .count = pointCount, .closed = path.closed});

        std::uint32_t oldSegment = 0;
        for (std::uint32_t step = 0; step < pointCount; ++step) {
            const double distance = length * step / segmentCount;
            while (oldSegment + 1 < path.segments() && distances[oldSegment + 1] <= distance) {
                ++oldSegment;
            }
            places.push_back(placeOnPathSegment(path, distances, oldSegment, distance));
        }
    }

    Attributes points = blend(paths.points, places);
    points.columns.erase("id");
    return {.points = points, .runs = runs};
}

Column accumulated(const Column& values, std::span<const Path> runs, Running mode, bool backward) {
    Column results = Column::make(Type::Float, values.size());
    float* out = results.editFloats();
    for (const Path& run : runs) {
        double soFar = 0;
        for (std::uint32_t visited = 0; visited < run.count; ++visited) {
            const std::uint32_t step = backward ? run.count - 1 - visited : visited;
            const std::uint32_t row = run.row(step);
            const double value = values.floats()[row];
            if (visited == 0) {
                soFar = value;
            } else {
                soFar = nextRunningValue(mode, soFar, value);
            }
            out[row] = static_cast<float>(soFar);
        }
    }
    return results;
}

}  // namespace kiln
