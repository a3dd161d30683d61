#include "ops/mesh/shard.h"

#include <algorithm>
#include <compare>
#include <functional>
#include <tuple>

namespace kiln {
namespace {

struct CuttingPlane {
    glm::dvec3 normal;
    double distance = 0;  ///< From the origin, along the normal.
    double tolerance = 0;

    /// Positive in front of the plane, negative behind it, and exactly 0 within the tolerance.
    double heightOf(const ShardCorner& corner) const {
        const double height = glm::dot(corner.position, normal) - distance;
        return std::abs(height) < tolerance ? 0 : height;
    }
};

struct SiteAtDistance {
    double distance = 0;
    std::size_t site = 0;

    auto operator<=>(const SiteAtDistance&) const = default;
};

bool isRimPointBefore(const glm::dvec3& a, const glm::dvec3& b) {
    return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z);
}

/// A number from 0 to 4 that grows with the angle about the origin, and needs no trigonometry.
double pseudoAngle(double x, double y) {
    constexpr double tiny = 1e-300;  // Avoids a division by zero at the origin.
    const double share = x / (std::abs(x) + std::abs(y) + tiny);
    return y < 0 ? 3 + share : 1 - share;
}

/// The face that closes a cut. The rim's points may repeat and come in any order.
ShardFace capOverRim(std::vector<glm::dvec3> rim, const glm::dvec3& normal) {
    std::ranges::sort(rim, isRimPointBefore);
    rim.erase(std::unique(rim.begin(), rim.end()), rim.end());

    glm::dvec3 sum(0);
    for (const glm::dvec3& point : rim) {
        sum += point;
    }
    const glm::dvec3 centre = sum / static_cast<double>(rim.size());

    const glm::dvec3 right = perpendicular(vec3(normal));
    const glm::dvec3 up = glm::cross(normal, right);
    const auto angleAboutCentre = [&](const glm::dvec3& point) {
        const glm::dvec3 spoke = point - centre;
        return pseudoAngle(glm::dot(spoke, right), glm::dot(spoke, up));
    };
    std::ranges::stable_sort(rim, std::less(), angleAboutCentre);

    ShardFace cap{.cutNormal = normal};
    for (const glm::dvec3& point : rim) {
        cap.corners.push_back({.position = point});
    }
    return cap;
}

/// Where an edge passes through the plane.
ShardCorner planeCrossing(const CuttingPlane& plane, ShardCorner from, ShardCorner to) {
    // Measuring always from the end behind the plane makes both faces at an edge find the very same point.
    if (plane.heightOf(from) > 0) {
        std::swap(from, to);
    }

    const double fromHeight = plane.heightOf(from);
    const double share = fromHeight / (fromHeight - plane.heightOf(to));
    return {.position = glm::mix(from.position, to.position, share),
            .weights = glm::mix(from.weights, to.weights, share)};
}

/// Keeps the part of a face that is behind the plane, and adds the face's points on the plane to `rim`.
void clipShardFace(ShardFace& face, const CuttingPlane& plane, std::vector<glm::dvec3>& rim) {
    std::vector<ShardCorner> kept;
    bool reachesBehind = false;
    for (std::size_t index = 0; index < face.corners.size(); ++index) {
        const ShardCorner& corner = face.corners[index];
        const ShardCorner& next = face.corners[(index + 1) % face.corners.size()];
        const double height = plane.heightOf(corner);
        const bool edgeCrossesPlane = height * plane.heightOf(next) < 0;

        if (height < 0) {
            reachesBehind = true;
            kept.push_back(corner);
        } else if (height == 0) {
            kept.push_back(corner);
            rim.push_back(corner.position);
        }
        if (edgeCrossesPlane) {
            const ShardCorner crossing = planeCrossing(plane, corner, next);
            kept.push_back(crossing);
            rim.push_back(crossing.position);
        }
    }

    if (!reachesBehind) {
        kept.clear();
    }
    face.corners = std::move(kept);
}

bool hasCornerInFront(const std::vector<ShardFace>& faces, const CuttingPlane& plane) {
    for (const ShardFace& face : faces) {
        for (const ShardCorner& corner : face.corners) {
            if (plane.heightOf(corner) > 0) {
                return true;
            }
        }
    }
    return false;
}

/// Keeps what is behind the plane, and closes the cut.
void clipShard(std::vector<ShardFace>& faces, const CuttingPlane& plane) {
    if (!hasCornerInFront(faces, plane)) {
        return;
    }

    std::vector<glm::dvec3> rim;
    for (ShardFace& face : faces) {
        clipShardFace(face, plane, rim);
    }
    std::erase_if(faces, [](const ShardFace& face) { return face.corners.size() < 3; });

    if (!faces.empty() && rim.size() >= 3) {
        faces.push_back(capOverRim(std::move(rim), plane.normal));
    }
}

/// The distance from the site to the shard's furthest corner.
double shardRadius(const std::vector<ShardFace>& faces, const glm::dvec3& site) {
    double radius = 0;
    for (const ShardFace& face : faces) {
        for (const ShardCorner& corner : face.corners) {
            radius = std::max(radius, glm::distance(corner.position, site));
        }
    }
    return radius;
}

}  // namespace

std::vector<ShardFace> shardAroundSite(std::vector<ShardFace> faces, std::span<const vec3> sites, std::size_t ownSite,
                                       double tolerance) {
    // Only the nearest few sites cut the shard, so a heap is cheaper than a full sort.
    const glm::dvec3 ownPosition = sites[ownSite];
    std::vector<SiteAtDistance> heap(sites.size());
    for (std::size_t site = 0; site < sites.size(); ++site) {
        heap[site] = {.distance = glm::distance(glm::dvec3(sites[site]), ownPosition), .site = site};
    }
    std::ranges::make_heap(heap, std::greater());

    while (!heap.empty()) {
        std::ranges::pop_heap(heap, std::greater());
        const SiteAtDistance nearest = heap.back();
        heap.pop_back();

        if (nearest.distance == 0 && nearest.site < ownSite) {
            return {};
        }
        // The plane halfway to this site misses the shard, and so will those of all further sites.
        if (nearest.distance > 2 * shardRadius(faces, ownPosition)) {
            break;
        }
        if (nearest.distance > 0) {
            const glm::dvec3 normal = (glm::dvec3(sites[nearest.site]) - ownPosition) / nearest.distance;
            const double halfway = glm::dot(normal, ownPosition) + nearest.distance / 2;
            clipShard(faces, {.normal = normal, .distance = halfway, .tolerance = tolerance});
        }
    }
    return faces;
}

}  // namespace kiln
