// Moves the points that a collapser has left, so that their triangles lie nearer to the first surface.
#include <algorithm>

#include "math/parallel.h"
#include "ops/mesh/select.h"
#include "ops/mesh/triangles.h"
#include "ops/reduce/collapser.h"

namespace kiln {
namespace {

/// The errors of all the wedges of a fan.
struct FanError {
    Quadric distance;
    float area = 0;
};

FanError errorOfFan(const CollapseMesh& mesh, const CollapseCosts& costs, const Fan& fan,
                    std::vector<WedgeMove>& wedges) {
    FanError error;
    mesh.matchWedges(fan, noIndex, wedges);
    for (const WedgeMove& move : wedges) {
        error.distance.add(costs.distanceOf(move.wedge));
        error.area += costs.areaOf(move.wedge);
    }
    return error;
}

/// How far a point can move without turning any of its triangles by much.
float roomToMove(const CollapseMesh& mesh, std::uint32_t point, const Fan& fan) {
    float leastSquaredHeight = std::numeric_limits<float>::max();
    for (const FanTriangle& triangle : fan) {
        const vec3 base = normalizeOr(mesh.positions[triangle.previous] - mesh.positions[triangle.next], vec3(0));
        const vec3 height = glm::cross(base, mesh.positions[point] - mesh.positions[triangle.next]);
        leastSquaredHeight = std::min(leastSquaredHeight, glm::dot(height, height));
    }
    constexpr float shareOfHeight = 0.25F;
    return shareOfHeight * std::sqrt(leastSquaredHeight);
}

/// Whether two normals of any length differ by no more than rounding.
bool facesSameWay(const glm::dvec3& normal, const glm::dvec3& other) {
    constexpr double largestSquaredSine = 1e-9;
    const glm::dvec3 across = glm::cross(normal, other);
    const double along = glm::dot(normal, other);
    return along > 0 && glm::dot(across, across) < largestSquaredSine * along * along;
}

/// Takes back the shifts of each triangle that they would tip over. That can tip a neighbour, so it repeats.
void undoTippingShifts(const CollapseMesh& mesh, std::span<PointShift> shifts) {
    const auto shifted = [&](std::uint32_t point) {
        return mesh.positions[point] + mesh.normals[point] * shifts[point].distance;
    };
    const auto isTipped = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        const vec3 before = TrianglePoints{mesh.positions[a], mesh.positions[b], mesh.positions[c]}.areaNormal();
        const vec3 after = TrianglePoints{shifted(a), shifted(b), shifted(c)}.areaNormal();
        const vec3 around = normalizeOr(mesh.normals[a] + mesh.normals[b] + mesh.normals[c], vec3(0));
        constexpr float leastCosine = 0.5F;
        const float cosine = glm::dot(normalizeOr(after, vec3(0)), around);
        const bool leansFurther = cosine < leastCosine && cosine < glm::dot(normalizeOr(before, vec3(0)), around);
        return leansFurther || mesh.overhangs(after, a, b, c);
    };

    std::vector<std::uint8_t> startsTipped(mesh.pointOfCorner.size() / 3);
    parallelFor(startsTipped.size(), [&](std::size_t triangle) {
        const std::uint32_t* points = &mesh.pointOfCorner[triangle * 3];
        startsTipped[triangle] = mesh.isAlive(triangle) && isTipped(points[0], points[1], points[2]) ? 1 : 0;
    });
    const Indices tipped =
        rowsWhere(startsTipped.size(), [&](std::uint32_t triangle) { return startsTipped[triangle] != 0; });
    std::vector<std::uint32_t> suspects(tipped.begin(), tipped.end());
    Fan fan;
    while (!suspects.empty()) {
        const std::span<const std::uint32_t> points =
            std::span(mesh.pointOfCorner).subspan(std::size_t{suspects.back()} * 3, 3);
        suspects.pop_back();
        if (!isTipped(points[0], points[1], points[2])) {
            continue;
        }
        for (const std::uint32_t point : points) {
            if (shifts[point].distance != 0) {
                shifts[point].distance = 0;
                mesh.findFan(point, fan);
                for (const FanTriangle& triangle : fan) {
                    suspects.push_back(triangle.corner / 3);
                }
            }
        }
    }
}

}  // namespace

// A triangle is part of a flat face if it lies in one plane with its neighbour, or has grown within its first plane.
bool Collapser::touchesFlatFace(std::uint32_t point, const Fan& fan) const {
    const vec3 origin = mesh_.positions[point];
    for (const FanTriangle& triangle : fan) {
        const vec3 normal =
            glm::cross(mesh_.positions[triangle.next] - origin, mesh_.positions[triangle.previous] - origin);
        const auto neighbour = std::ranges::find(fan, triangle.previous, &FanTriangle::next);
        if (neighbour != fan.end() && facesSameWay(normal, glm::cross(mesh_.positions[neighbour->next] - origin,
                                                                      mesh_.positions[neighbour->previous] - origin))) {
            return true;
        }

        const std::size_t firstCorner = triangle.corner - triangle.corner % 3;
        const std::span<const std::uint32_t> first = firstPoints().subspan(firstCorner, 3);
        const bool hasGrown = !std::ranges::equal(first, std::span(mesh_.pointOfCorner).subspan(firstCorner, 3));
        const TrianglePoints firstPlaces{mesh_.positions[first[0]], mesh_.positions[first[1]],
                                         mesh_.positions[first[2]]};
        if (hasGrown && facesSameWay(normal, firstPlaces.areaNormal())) {
            return true;
        }
    }
    return false;
}

// The triangles of a curved surface all cut its corners. Moving each point along its normal to where its planes meet
// best spreads the error to both sides.
std::vector<PointShift> Collapser::shiftsFromQuadrics() const {
    std::vector<PointShift> shifts(mesh_.pointCount());
    constexpr std::size_t pointsPerTask = 4096;
    parallelRanges(shifts.size(), pointsPerTask, [&](std::size_t first, std::size_t last) {
        Scratch scratch;
        for (auto point = static_cast<std::uint32_t>(first); point < last; ++point) {
            if (mesh_.kinds[point] != PointKind::Inner || sides_.isOnAny(point) || !mesh_.hasFan(point) ||
                mesh_.fanSize(point) > largestMovedFan) {
                continue;
            }
            mesh_.findFan(point, scratch.fan);
            const Quadric distance = errorOfFan(mesh_, costs_, scratch.fan, scratch.moves).distance;
            const vec3 normal = mesh_.normals[point];
            const float best = -glm::dot(normal, distance.linear) / glm::dot(normal, distance.times(normal));
            if (std::isfinite(best) && !touchesFlatFace(point, scratch.fan)) {
                const float room = roomToMove(mesh_, point, scratch.fan);
                shifts[point] = {.distance = std::clamp(best, -room, room), .limit = room};
            }
        }
    });
    return shifts;
}

std::vector<vec3> Collapser::fittedPositions(const std::optional<SurfaceFit>& fit) const {
    std::vector<PointShift> shifts = shiftsFromQuadrics();
    if (fit) {
        fit->fitShifts(shifts);
    }
    undoTippingShifts(mesh_, shifts);

    const auto source = source_->vertices.positions();
    const Box bounds = boundsOf(source_->vertices.at("position"));
    std::vector<vec3> fitted(mesh_.pointCount());
    parallelFor(fitted.size(), [&](std::size_t point) {
        fitted[point] = sides_.placed(static_cast<std::uint32_t>(point), source[mesh_.vertexOfPoint[point]]);
        constexpr float leastShift = 1e-6F;
        if (std::abs(shifts[point].distance) > leastShift) {
            const vec3 way = mesh_.normals[point] * (shifts[point].distance * static_cast<float>(mesh_.metresPerUnit));
            fitted[point] = glm::clamp(fitted[point] + way, bounds.min, bounds.max);
        }
    });
    return fitted;
}

}  // namespace kiln
