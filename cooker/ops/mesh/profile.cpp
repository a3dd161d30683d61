#include "ops/mesh/profile.h"

#include <algorithm>
#include <array>

#include "common/polygon.h"
#include "ops/path/along.h"
#include "values/cook_error.h"

namespace kiln {

float FlatProfile::winding() const {
    float sum = 0;
    for (std::size_t index = 0; index + 1 < points.size(); ++index) {
        const vec2 from = points[index];
        const vec2 to = points[index + 1];
        sum += (from.x + to.x) * (to.y - from.y);
    }
    return sum;
}

void FlatProfile::reverse() {
    std::reverse(points.begin(), points.end());
    std::reverse(shares.begin(), shares.end());
    for (float& share : shares) {
        share = 1 - share;
    }
}

std::vector<FlatProfile> flatProfilesOf(const Paths& paths) {
    const vec3 size = boundsOf(paths.points.at("position")).size();
    const float thickness = std::min(size.y, size.z);
    if (thickness > 1e-3F * glm::length(size)) {
        throw CookError("the profile does not lie in XY or in XZ", "give all its points the same z", "profile");
    }

    const bool liesInXz = size.z > size.y;
    const auto positions = paths.points.positions();
    std::vector<FlatProfile> profiles;
    for (const Path& path : paths.runs) {
        if (path.segments() == 0) {
            continue;
        }

        FlatProfile profile{.shares = sharesAlongPath(paths.points, path), .closed = path.closed};
        for (std::uint32_t step = 0; step <= path.segments(); ++step) {
            const vec3 point = positions[path.row(step)];
            const float height = liesInXz ? -point.z : point.y;
            profile.points.emplace_back(point.x, height);
        }
        profiles.push_back(std::move(profile));
    }
    return profiles;
}

std::vector<float> sharesAlongPath(const Attributes& points, const Path& path) {
    const std::vector<double> distances = distancesAlong(points, path);
    const double length = std::max(distances.back(), 1e-30);
    std::vector<float> shares(distances.size());
    for (std::size_t step = 0; step < distances.size(); ++step) {
        shares[step] = static_cast<float>(distances[step] / length);
    }
    return shares;
}

std::vector<std::uint32_t> triangulateOutline(const std::vector<vec3>& outline) {
    std::vector<std::array<float, 3>> corners;
    corners.reserve(outline.size());
    for (const vec3 point : outline) {
        corners.push_back({point.x, point.y, point.z});
    }
    return formats::triangulatePolygon(corners);
}

}  // namespace kiln
