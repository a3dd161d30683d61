#include "ops/mesh/from_paths.h"

#include "common/polygon.h"
#include "math/parallel.h"
#include "math/portable.h"
#include "ops/geo/merge.h"
#include "ops/geo/transform.h"
#include "ops/mesh/lattice.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"
#include "ops/path/along.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

struct Profile {
    std::vector<vec2> points;  ///< A closed profile repeats its first point.
    std::vector<float> along;  ///< From 0 to 1.
    bool closed = false;

    /// Twice the area that it encloses, counter-clockwise.
    float winding() const {
        float sum = 0;
        for (std::size_t at = 0; at + 1 < points.size(); ++at) {
            sum += (points[at].x + points[at + 1].x) * (points[at + 1].y - points[at].y);
        }
        return sum;
    }

    void reverse() {
        std::ranges::reverse(points);
        std::ranges::reverse(along);
        std::ranges::transform(along, along.begin(), [](float share) { return 1 - share; });
    }
};

std::vector<float> sharesAlong(const Attributes& points, const Path& path) {
    const std::vector<double> distances = distancesAlong(points, path);
    std::vector<float> shares(distances.size());
    std::ranges::transform(distances, shares.begin(), [whole = std::max(distances.back(), 1e-30)](double distance) {
        return static_cast<float>(distance / whole);
    });
    return shares;
}

std::vector<Profile> profilesOf(const Paths& paths) {
    const vec3 size = boundsOf(paths.points.at("position")).size();
    const bool liesFlat = size.z > size.y;
    if (std::min(size.y, size.z) > 1e-3F * glm::length(size)) {
        throw CookError("the profile does not lie in XY or in XZ", "give all its points the same z", "profile");
    }
    std::vector<Profile> profiles;
    for (const Path& path : paths.runs) {
        if (path.segments() == 0) {
            continue;
        }
        Profile& profile = profiles.emplace_back(Profile{{}, sharesAlong(paths.points, path), path.closed});
        for (std::uint32_t step = 0; step <= path.segments(); ++step) {
            const vec3 point = paths.points.positions()[path.row(step)];
            profile.points.emplace_back(point.x, liesFlat ? -point.z : point.y);
        }
    }
    return profiles;
}

std::vector<std::uint32_t> triangulate(const std::vector<vec3>& outline) {
    std::vector<std::array<float, 3>> corners(outline.size());
    std::ranges::transform(outline, corners.begin(), [](vec3 point) { return std::array{point.x, point.y, point.z}; });
    return formats::triangulatePolygon(corners);
}

/// Builds one mesh for all the paths, so that many short ones cost no more than one long one.
Mesh sweepProfile(const Paths& paths, const Profile& profile, const Sweep& options) {
    const std::size_t columns = profile.points.size();
    std::vector<vec3> outline;
    Box box;
    std::for_each(profile.points.begin(), profile.points.end() - 1,
                  [&](vec2 point) { box.add(outline.emplace_back(point, 0)); });
    const std::vector<std::uint32_t> cap =
        options.caps && profile.closed ? triangulate(outline) : std::vector<std::uint32_t>();
    std::size_t rings = 0;
    std::size_t bands = 0;
    std::size_t caps = 0;
    for (const Path& path : paths.runs) {
        const std::size_t ends = path.closed || cap.empty() ? 0 : 2;
        rings += path.segments() > 0 ? path.segments() + 1 + ends : 0;
        caps += path.segments() > 0 ? ends : 0;
        bands += path.segments();
    }
    const auto real = [](std::size_t count) { return static_cast<double>(count); };
    MeshDraft draft(real(rings) * real(columns),
                    2 * real(bands) * real(columns - 1) + real(caps) * real(cap.size()) / 3);
    Indices sources(draft.mesh.vertices.size);
    std::uint32_t* sourceRows = sources.edit();
    std::uint32_t vertex = 0;
    std::uint32_t* indices = draft.indices;
    for (const Path& path : paths.runs) {
        if (path.segments() == 0) {
            continue;
        }
        const std::vector<PathFrame> frames = framesAlong(paths.points, path, options.up);
        const std::vector<float> along = sharesAlong(paths.points, path);
        const auto addRing = [&](std::uint32_t step, bool isCap) {
            const PathFrame& frame = frames[step % path.count];
            const std::uint32_t row = path.row(step);
            const SineCosine twist = sineCosineOfTurns(double{options.twist.floats()[row]} / 360);
            for (std::size_t column = 0; column < columns; ++column) {
                const vec2 flat = profile.points[column] * view<2>(options.scale)[row];
                vec3 offset = frame.right * (flat.x * twist.cosine - flat.y * twist.sine) +
                              frame.up * (flat.x * twist.sine + flat.y * twist.cosine);
                offset += frame.bend * (glm::dot(offset, frame.bend) * (frame.mitre - 1));
                const vec2 onCap = (profile.points[column] - vec2(box.min)) / glm::max(vec2(box.size()), 1e-30F);
                sourceRows[vertex] = row;
                draft.set(vertex++, paths.points.positions()[row] + offset + 0.0F, frame.up,
                          isCap ? vec2(onCap.x, 1 - onCap.y) : vec2(profile.along[column], along[step]));
            }
        };
        std::uint32_t* const firstIndex = indices;
        triangulateLattice(columns - 1, path.segments(), vertex, indices);
        indices += (columns - 1) * path.segments() * 6;
        for (std::uint32_t step = 0; step <= path.segments(); ++step) {
            addRing(step, false);
        }
        if (!path.closed && !cap.empty()) {
            indices =
                std::transform(cap.begin(), cap.end(), indices, [&](std::uint32_t corner) { return vertex + corner; });
            addRing(0, true);
            indices = std::transform(cap.rbegin(), cap.rend(), indices,
                                     [&](std::uint32_t corner) { return vertex + corner; });
            addRing(path.segments(), true);
        }
        float handedness = 0;
        for (std::uint32_t step = 0; step < path.count; ++step) {
            handedness += options.scale.floats(0)[path.row(step)] * options.scale.floats(1)[path.row(step)];
        }
        if (handedness < 0) {
            std::reverse(firstIndex, indices);
        }
    }
    Attributes inherited = paths.points;
    for (const char* name : {"position", "normal", "uv", "rotation", "direction", "id"}) {
        inherited.columns.erase(name);
    }
    draft.mesh.vertices.columns.merge(gather(inherited, sources.span()).columns);
    return std::move(draft.mesh);
}

}  // namespace

Mesh sweep(const Paths& paths, const Paths& profiles, const Sweep& options) {
    std::vector<Mesh> meshes;
    for (Profile profile : profilesOf(profiles)) {
        // Counter-clockwise faces outward. An open profile drawn from left to right faces up, as a road should.
        if (!profile.closed || profile.winding() < 0) {
            profile.reverse();
        }
        meshes.push_back(sweepProfile(paths, profile, options));
    }
    return withNormalsByAngle(withoutCollapsedTriangles(mergeMeshes(meshes)), options.creaseDegrees);
}

Mesh lathe(const Paths& profiles, std::size_t segments, float degrees, float creaseDegrees) {
    std::vector<Mesh> meshes;
    for (Profile profile : profilesOf(profiles)) {
        if (std::ranges::min(profile.points, {}, [](vec2 point) { return point.x; }).x < -1e-6F) {
            throw CookError("the profile crosses the Y axis", "x is the radius, so keep it at 0 or above", "profile");
        }
        if (profile.winding() > 0) {
            profile.reverse();
        }
        std::vector<ProfilePoint> rows;
        rows.reserve(profile.points.size());
        for (std::size_t at = 0; at < profile.points.size(); ++at) {
            rows.push_back({{std::max(profile.points[at].x, 0.0F), profile.points[at].y}, {0, 1}, profile.along[at]});
        }
        meshes.push_back(revolve(rows, segments, double{degrees} / 360));
    }
    return withNormalsByAngle(mergeMeshes(meshes), creaseDegrees);
}

Mesh fill(const Paths& paths) {
    Mesh mesh{paths.points};
    const auto positions = paths.points.positions();
    const auto normals = mesh.vertices.create<3>("normal");
    const auto uvs = mesh.vertices.create<2>("uv");
    std::vector<std::uint32_t> indices;
    for (const Path& path : paths.runs) {
        std::vector<vec3> outline;
        vec3 area(0);
        for (std::uint32_t step = 0; step < path.count; ++step) {
            outline.push_back(positions[path.row(step)]);
            area += glm::cross(outline.back() - outline.front(), positions[path.row(step + 1)] - outline.front());
        }
        const vec3 normal = normalizeOr(area, {0, 1, 0}) + 0.0F;
        const vec3 right = perpendicular(normal);
        for (std::uint32_t step = 0; step < path.count; ++step) {
            normals.set(path.row(step), normal);
            uvs.set(path.row(step),
                    {glm::dot(outline[step], right), glm::dot(outline[step], glm::cross(right, normal))});
        }
        std::ranges::transform(triangulate(outline), std::back_inserter(indices),
                               [&](std::uint32_t corner) { return path.first + corner; });
    }
    mesh.indices = indices;
    return withoutCollapsedTriangles(mesh);
}

}  // namespace kiln
