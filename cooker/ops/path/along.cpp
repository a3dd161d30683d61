#include "ops/path/along.h"

#include "math/portable.h"

namespace kiln {
namespace {

/// The direction of each segment. One of no length takes a neighbour's.
std::vector<vec3> directionsOf(const Attributes& points, const Path& path) {
    const auto positions = points.positions();
    std::vector<vec3> directions(std::max(path.segments(), 1U), vec3(0));
    vec3 last(0);
    for (std::uint32_t step = 0; step < path.segments(); ++step) {
        directions[step] = last = normalizeOr(positions[path.row(step + 1)] - positions[path.row(step)], last);
    }
    last = vec3(0, 0, -1);
    std::for_each(directions.rbegin(), directions.rend(),
                  [&](vec3& direction) { last = direction = direction == vec3(0) ? last : direction; });
    return directions;
}

vec3 upright(vec3 wanted, vec3 forward, vec3 fallback) {
    const vec3 across = wanted - forward * glm::dot(wanted, forward);
    return glm::dot(across, across) > 1e-8F ? normalizeOr(across, fallback) : fallback;
}

/// Turns `vector` as the shortest rotation from one direction to the other does.
vec3 carried(vec3 vector, vec3 from, vec3 to) {
    const float agreement = 1 + glm::dot(from, to);
    return agreement > 1e-6F ? vector - (from + to) * (glm::dot(vector, to) / agreement) : vector;
}

/// A closed path may come back turned. This spreads the difference over its length.
void closeTwist(std::vector<PathFrame>& frames, vec3 returning, const std::vector<double>& distances) {
    const PathFrame first = frames.front();
    const double turns =
        portableAtan2(glm::dot(returning, first.right), glm::dot(returning, first.up)) / 6.283185307179586;
    for (std::size_t step = 0; step < frames.size() && distances.back() > 0; ++step) {
        const SineCosine angle = sineCosineOfTurns(-turns * distances[step] / distances.back());
        PathFrame& frame = frames[step];
        frame.up = frame.up * angle.cosine + frame.right * angle.sine;
        frame.right = glm::cross(frame.forward, frame.up);
    }
}

}  // namespace

std::vector<double> distancesAlong(const Attributes& points, const Path& path) {
    const auto positions = points.positions();
    std::vector<double> distances{0};
    for (std::uint32_t step = 0; step < path.segments(); ++step) {
        distances.push_back(distances.back() + glm::distance(glm::dvec3(positions[path.row(step)]),
                                                             glm::dvec3(positions[path.row(step + 1)])));
    }
    return distances;
}

std::vector<PathFrame> framesAlong(const Attributes& points, const Path& path, const std::optional<vec3>& up) {
    const std::vector<vec3> directions = directionsOf(points, path);
    const vec3 wantedUp = normalizeOr(up.value_or(vec3(0, 1, 0)), {0, 1, 0});
    const auto arrivingAt = [&](std::size_t step) {
        return step > 0 ? directions[step - 1] : path.closed ? directions.back() : directions.front();
    };
    const auto carriedOn = [&](const PathFrame& frame, vec3 segment, vec3 forward) {
        return carried(carried(frame.up, frame.forward, segment), segment, forward);
    };
    std::vector<PathFrame> frames;
    for (std::size_t step = 0; step < path.count; ++step) {
        const vec3 arriving = arrivingAt(step);
        const vec3 leaving = directions[std::min(step, directions.size() - 1)];
        const vec3 forward = normalizeOr(arriving + leaving, leaving);
        const vec3 inherited = step > 0 ? carriedOn(frames.back(), arriving, forward) : vec3(0, 0, 1);
        const vec3 untwisted = upright(inherited, forward, perpendicular(forward));
        const vec3 own = up || step == 0 ? upright(wantedUp, forward, untwisted) : untwisted;
        frames.push_back({glm::cross(forward, own), own, forward, normalizeOr(leaving - arriving, vec3(0)),
                          1 / std::max(glm::dot(forward, leaving), 0.25F)});
    }
    if (path.closed && !up && path.count > 1) {
        closeTwist(frames, carriedOn(frames.back(), directions.back(), frames.front().forward),
                   distancesAlong(points, path));
    }
    return frames;
}

Paths measured(Paths paths, const std::optional<vec3>& up) {
    Attributes& points = paths.points;
    const auto directions = points.create<3>("direction");
    const auto rotations = points.create<4>("rotation");
    float* travelled = (points.columns["travelled"] = Column::make(Type::Float, points.size)).editFloats();
    float* along = (points.columns["along"] = Column::make(Type::Float, points.size)).editFloats();
    std::uint32_t* strands = points.createInts("strand");
    for (std::uint32_t strand = 0; strand < paths.runs.size(); ++strand) {
        const Path& path = paths.runs[strand];
        const std::vector<double> distances = distancesAlong(points, path);
        const std::vector<PathFrame> frames = framesAlong(points, path, up);
        for (std::uint32_t step = 0; step < path.count; ++step) {
            const std::uint32_t row = path.row(step);
            directions.set(row, frames[step].forward);
            rotations.set(row, rotationFromAxes({frames[step].right, frames[step].up, -frames[step].forward}));
            travelled[row] = static_cast<float>(distances[step]);
            along[row] = distances.back() > 0 ? static_cast<float>(distances[step] / distances.back()) : 0;
            strands[row] = strand;
        }
    }
    return paths;
}

Paths resampled(const Paths& paths, std::size_t segments, float spacing) {
    std::vector<Blend> places;
    std::vector<Path> runs;
    for (const Path& path : paths.runs) {
        const std::vector<double> distances = distancesAlong(paths.points, path);
        const double steps =
            std::max(spacing > 0 ? std::round(distances.back() / spacing) : static_cast<double>(segments),
                     path.closed ? 3.0 : 1.0);
        expectMemory((static_cast<double>(places.size()) + steps) * 64);
        const auto count = static_cast<std::uint32_t>(
            path.segments() == 0 ? path.count : std::min(steps + (path.closed ? 0 : 1), 4e9));
        runs.push_back({static_cast<std::uint32_t>(places.size()), count, path.closed});
        for (std::uint32_t step = 0, segment = 0; step < count; ++step) {
            const double wanted = distances.back() * step / steps;
            while (segment + 1 < path.segments() && distances[segment + 1] <= wanted) {
                ++segment;
            }
            const double length = path.segments() > 0 ? distances[segment + 1] - distances[segment] : 0;
            places.push_back({{path.row(segment), path.row(segment + 1), path.row(segment)},
                              length > 0 ? static_cast<float>((wanted - distances[segment]) / length) : 0});
        }
    }
    Attributes points = blend(paths.points, places);
    points.columns.erase("id");
    return {points, runs};
}

Column accumulated(const Column& values, std::span<const Path> runs, Running mode, bool backward) {
    Column results = Column::make(Type::Float, values.size());
    float* out = results.editFloats();
    for (const Path& run : runs) {
        double sofar = 0;
        for (std::uint32_t step = 0; step < run.count; ++step) {
            const std::uint32_t row = run.row(backward ? run.count - 1 - step : step);
            const double value = values.floats()[row];
            sofar = step == 0              ? value
                    : mode == Running::Sum ? sofar + value
                    : mode == Running::Min ? std::min(sofar, value)
                                           : std::max(sofar, value);
            out[row] = static_cast<float>(sofar);
        }
    }
    return results;
}

}  // namespace kiln
