#include "ops/reduce/surface_fit.h"

#include <algorithm>

#include "math/parallel.h"
#include "ops/mesh/disjoint_sets.h"
#include "values/spatial_index.h"

namespace kiln {
namespace {

/// A sample's distance from the reduced mesh, as a linear function of the shifts of three points.
struct ShiftEquation {
    std::array<std::uint32_t, 3> points;
    vec3 slopes;
    float distance = 0;  ///< Without any shift.
    float area = 0;
    float emphasis = 1;

    float distanceWith(std::span<const PointShift> shifts) const {
        const vec3 moved(shifts[points[0]].distance, shifts[points[1]].distance, shifts[points[2]].distance);
        return distance - glm::dot(slopes, moved);
    }
};

/// Gives the furthest samples more weight, which turns least squares toward the least maximum (Lawson, 1961).
void emphasiseFurthest(std::span<ShiftEquation> equations, std::span<const PointShift> shifts) {
    float furthest = 0;
    for (const ShiftEquation& equation : equations) {
        furthest = std::max(furthest, std::abs(equation.distanceWith(shifts)));
    }
    if (furthest == 0) {
        return;
    }
    constexpr float strongestGrowth = 1.5F;
    for (ShiftEquation& equation : equations) {
        const float share = equation.distanceWith(shifts) / furthest;
        const float squaredShare = share * share;
        equation.emphasis *= 1 + strongestGrowth * squaredShare * squaredShare * squaredShare;
    }
}

/// One step of Jacobi's method. Dividing by a row's sum rather than its diagonal keeps it from overshooting.
void relaxShifts(std::span<const ShiftEquation> equations, std::span<PointShift> shifts) {
    std::vector<float> pulls(shifts.size());
    std::vector<float> stiffnesses(shifts.size());
    for (const ShiftEquation& equation : equations) {
        const float weight = equation.area * equation.emphasis;
        const float distance = equation.distanceWith(shifts);
        const vec3 steepness = glm::abs(equation.slopes);
        for (int corner = 0; corner < 3; ++corner) {
            const std::uint32_t point = equation.points[static_cast<std::size_t>(corner)];
            pulls[point] += weight * equation.slopes[corner] * distance;
            stiffnesses[point] += weight * steepness[corner] * (steepness.x + steepness.y + steepness.z);
        }
    }
    for (std::size_t point = 0; point < shifts.size(); ++point) {
        if (stiffnesses[point] > 0) {
            PointShift& shift = shifts[point];
            shift.distance = std::clamp(shift.distance + pulls[point] / stiffnesses[point], -shift.limit, shift.limit);
        }
    }
}

}  // namespace

SurfaceFit::SurfaceFit(const Mesh& source, std::span<const std::uint32_t> firstPoints,
                       std::span<const float> visibility, const CollapseMesh& reduced, std::size_t reducedTriangleCount)
    : reduced_(&reduced) {
    // After a long reduction, the vertices alone give each triangle enough samples.
    constexpr std::size_t longReduction = 16;
    takeSamples(source, firstPoints, visibility, source.triangleCount() < longReduction * reducedTriangleCount);

    std::vector<std::uint32_t> heirs = reduced.heirs;
    for (Sample& sample : samples_) {
        sample.points[0] = rootOfSet(heirs, sample.points[0]);
    }
    constexpr std::size_t samplesPerTask = 2048;
    parallelRanges(samples_.size(), samplesPerTask, [&](std::size_t first, std::size_t last) {
        Fan fan;
        for (Sample& sample : std::span(samples_).subspan(first, last - first)) {
            locate(sample, fan);
        }
    });
    // These are on parts that were left out.
    std::erase_if(samples_, [](const Sample& sample) { return sample.points[1] == noIndex; });
}

void SurfaceFit::takeSamples(const Mesh& source, std::span<const std::uint32_t> firstPoints,
                             std::span<const float> visibility, bool takesCentroids) {
    samples_.resize(source.vertices.size);
    if (source.vertices.has("normal")) {
        const auto normals = source.vertices.view<3>("normal");
        for (std::size_t vertex = 0; vertex < samples_.size(); ++vertex) {
            samples_[vertex].normal = normals[vertex];
        }
    }

    // With these shares, the samples of a triangle sum any quadratic function exactly.
    const float cornerShare = takesCentroids ? 1.0F / 12 : 1.0F / 3;
    const auto positions = source.vertices.positions();
    for (std::size_t triangle = 0; triangle < source.triangleCount(); ++triangle) {
        const std::uint32_t* points = &firstPoints[triangle * 3];
        if (points[0] == noIndex) {
            continue;
        }
        const std::uint32_t* vertices = &source.indices[triangle * 3];
        const std::array corners{reduced_->toUnits(positions[vertices[0]]), reduced_->toUnits(positions[vertices[1]]),
                                 reduced_->toUnits(positions[vertices[2]])};
        const vec3 areaNormal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
        const float area = glm::length(areaNormal) / 2 * (visibility.empty() ? 1 : visibility[triangle]);
        Sample centroid{.area = area * (1 - 3 * cornerShare), .points = {points[0], noIndex, noIndex}};
        for (std::size_t corner = 0; corner < 3; ++corner) {
            Sample& vertex = samples_[vertices[corner]];
            vertex.position = corners[corner];
            vertex.points[0] = points[corner];
            vertex.area += area * cornerShare;
            centroid.position += vertex.position / 3.0F;
            centroid.normal += vertex.normal;
        }
        if (takesCentroids) {
            centroid.normal = normalizeOr(centroid.normal, vec3(0));
            samples_.push_back(centroid);
        }
    }
    std::erase_if(samples_, [](const Sample& sample) { return sample.area <= 0; });
}

void SurfaceFit::locate(Sample& sample, Fan& fan) const {
    const std::vector<vec3>& positions = reduced_->positions;
    float nearest = std::numeric_limits<float>::infinity();
    const auto searchFan = [&](std::uint32_t point) {
        // The triangles of a large fan are also in the small fans at their other corners.
        constexpr std::size_t largestFan = 64;
        if (reduced_->fanSize(point) > largestFan) {
            return;
        }
        reduced_->findFan(point, fan);
        for (const FanTriangle& triangle : fan) {
            const vec3 toNext = positions[triangle.next] - positions[point];
            const vec3 toPrevious = positions[triangle.previous] - positions[point];
            const vec3 toSample = sample.position - positions[point];
            const vec2 weights = nearestWeightsOnTriangle(vec3(0), toNext, toPrevious, toSample);
            const vec3 gap = toSample - toNext * weights.x - toPrevious * weights.y;
            if (glm::dot(gap, gap) < nearest) {
                nearest = glm::dot(gap, gap);
                sample.points = {point, triangle.next, triangle.previous};
                sample.weights = {1 - weights.x - weights.y, weights.x, weights.y};
            }
        }
    };

    searchFan(sample.points[0]);
    // A nearest place on the fan's rim means that a triangle beyond the rim may be nearer still.
    constexpr int mostSteps = 8;
    constexpr float rimWeight = 1e-4F;
    for (int step = 0; step < mostSteps && sample.points[1] != noIndex && sample.weights.x < rimWeight; ++step) {
        const float before = nearest;
        searchFan(sample.weights.y > sample.weights.z ? sample.points[1] : sample.points[2]);
        if (nearest == before) {
            break;
        }
    }
}

void SurfaceFit::fitShifts(std::span<PointShift> shifts) const {
    const std::vector<vec3>& positions = reduced_->positions;
    std::vector<ShiftEquation> equations;
    equations.reserve(samples_.size());
    for (const Sample& sample : samples_) {
        const auto [a, b, c] = sample.points;
        const vec3 toB = positions[b] - positions[a];
        const vec3 toC = positions[c] - positions[a];
        const vec3 gap = sample.position - positions[a] - toB * sample.weights.y - toC * sample.weights.z;

        // The direction of a gap that only rounding has made means nothing.
        constexpr float leastGap = 1e-6F;
        const vec3 surfaceNormal = sample.weights.x == 1 ? reduced_->normals[a] : glm::cross(toB, toC);
        const vec3 direction = normalizeOr(glm::length(gap) > leastGap ? gap : surfaceNormal, vec3(0));
        const vec3 slopes(glm::dot(direction, reduced_->normals[a]), glm::dot(direction, reduced_->normals[b]),
                          glm::dot(direction, reduced_->normals[c]));
        equations.push_back({sample.points, slopes * sample.weights, glm::dot(direction, gap), sample.area});
    }

    constexpr int rounds = 6;
    for (int round = 0; round < rounds; ++round) {
        if (round > 0) {
            emphasiseFurthest(equations, shifts);
        }
        relaxShifts(equations, shifts);
        relaxShifts(equations, shifts);
    }
}

void SurfaceFit::fitNormals(std::span<PointNormal> normals) const {
    constexpr int rounds = 4;
    for (int round = 0; round < rounds; ++round) {
        std::vector<vec3> pulls(normals.size(), vec3(0));
        std::vector<float> areas(normals.size());
        for (const Sample& sample : samples_) {
            const auto [a, b, c] = sample.points;
            if (!normals[a].isSmooth || !normals[b].isSmooth || !normals[c].isSmooth) {
                continue;
            }
            const vec3 shaded =
                normalizeOr(normals[a].direction * sample.weights.x + normals[b].direction * sample.weights.y +
                                normals[c].direction * sample.weights.z,
                            vec3(0));
            // Such a sample is from the far side of something thin.
            if (glm::dot(shaded, sample.normal) <= 0) {
                continue;
            }
            // This weight makes it a fit of differences, not of squares, which leaves what was right as it was.
            constexpr float leastDifference = 0.03F;
            const float weight = sample.area / (glm::distance(sample.normal, shaded) + leastDifference);
            for (int corner = 0; corner < 3; ++corner) {
                const std::uint32_t point = sample.points[static_cast<std::size_t>(corner)];
                const float area = weight * sample.weights[corner];
                pulls[point] += (sample.normal - shaded) * area;
                areas[point] += area;
            }
        }
        for (std::size_t point = 0; point < normals.size(); ++point) {
            if (areas[point] > 0 && reduced_->kinds[point] == PointKind::Inner) {
                vec3& direction = normals[point].direction;
                direction = normalizeOr(direction + pulls[point] / areas[point], direction);
            }
        }
    }
}

}  // namespace kiln
