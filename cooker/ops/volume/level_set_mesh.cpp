#include "ops/volume/level_set_mesh.h"

#include <glm/matrix.hpp>

#include "math/parallel.h"
#include "ops/geo/merge.h"
#include "ops/mesh/measure.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"
#include "ops/mesh/simplify.h"
#include "ops/mesh/uv.h"
#include "ops/volume/vdb_grids.h"
#include "values/spatial_index.h"

namespace kiln {
namespace {

class Sources {
public:
    explicit Sources(const Volume& levelSet)
        : levelSet_(&levelSet), mesh_(joined(levelSet.surface.value())), index_(mesh_) {}

    const Mesh& mesh() const { return mesh_; }

    std::optional<std::uint16_t> materialNear(vec3 point) const {
        const std::uint32_t triangle = index_.nearestElement(point);
        return glm::distance(nearestOn(triangle, point), point) < 2 * levelSet_->cell + levelSet_->surface->drift
                   ? std::optional(mesh_.materialOf(triangle))
                   : std::nullopt;
    }

    /// A mesher puts one vertex in each cube between cells. If faces meet in that cube, that is where it belongs.
    vec3 sharpened(vec3 vertex) const {
        const float cell = levelSet_->cell;
        const vec3 middle = (glm::floor(vertex / cell) + 0.5F) * cell;
        std::vector<vec4> planes = planesNear(vertex);
        for (; !planes.empty(); planes.pop_back()) {
            const vec3 onAll = nearestOnAll(planes, planes.size() == 2 ? middle : vertex);
            const vec3 away = glm::abs(onAll - middle);
            if (std::max({away.x, away.y, away.z}) <= 0.52F * cell && isOnSurface(onAll)) {
                return onAll;
            }
        }
        return vertex;
    }

private:
    static Mesh joined(const Surface& surface) {
        std::vector<Mesh> meshes;
        for (const auto& source : surface.sources) {
            meshes.push_back(*source);
            std::erase_if(meshes.back().vertices.columns,
                          [](const auto& column) { return column.first != "position"; });
        }
        return mergeMeshes(meshes);
    }

    vec3 nearestOn(std::uint32_t triangle, vec3 point) const {
        return index_.positionOf(index_.nearestOn(triangle, point));
    }
    bool isOnSurface(vec3 point) const {
        return std::abs(levelSet_->sample(levelSet_->distances(), point)) < 0.9F * levelSet_->cell;
    }

    /// Up to three that are clearly not parallel, nearest first.
    std::vector<vec4> planesNear(vec3 vertex) const {
        const float reach = levelSet_->cell;
        std::vector<std::pair<float, std::uint32_t>> near;
        index_.forEachNear({vertex - reach, vertex + reach}, [&](std::uint32_t triangle) {
            near.emplace_back(glm::distance(nearestOn(triangle, vertex), vertex), triangle);
        });
        std::ranges::sort(near);
        std::vector<vec4> planes;
        for (const auto& [distance, triangle] : near) {
            const vec3 normal = normalOfTriangle(mesh_, triangle);
            const float novelty = planes.empty() ? glm::length(normal)
                                  : planes.size() == 1
                                      ? glm::length(glm::cross(normal, vec3(planes[0])))
                                      : std::abs(glm::dot(normal, glm::cross(vec3(planes[0]), vec3(planes[1]))));
            if (distance < reach && planes.size() < 3 && novelty > 0.45F) {
                planes.emplace_back(normal, glm::dot(normal, index_.positionOf({index_.rowsOf(triangle)})));
            }
        }
        return planes;
    }

    static vec3 nearestOnAll(std::span<const vec4> planes, vec3 point) {
        const vec4 first = planes[0];
        if (planes.size() == 1) {
            return point + vec3(first) * (first.w - glm::dot(vec3(first), point));
        }
        const vec4 second = planes[1];
        const vec3 along = glm::cross(vec3(first), vec3(second));
        const vec4 third = planes.size() == 2 ? vec4(along, glm::dot(along, point)) : planes[2];
        return vec3(first.w, second.w, third.w) * glm::inverse(mat3(first, second, third));
    }

    const Volume* levelSet_;
    Mesh mesh_;
    SpatialIndex index_;
};

/// Along the diagonal whose middle is nearer the true surface, so that a sharp edge is not notched.
void splitQuads(VdbSurface& surface, const Volume& levelSet, const std::vector<bool>& isOnEdge) {
    for (const auto& quad : surface.quads) {
        const auto cost = [&](std::uint32_t one, std::uint32_t other) {
            return isOnEdge[one] && isOnEdge[other]
                       ? -1
                       : std::abs(levelSet.sample(levelSet.distances(),
                                                  (surface.points[one] + surface.points[other]) / 2.0F));
        };
        const std::size_t first = cost(quad[0], quad[2]) <= cost(quad[1], quad[3]) ? 0 : 1;
        const auto corner = [&](std::size_t step) { return quad.at((first + step) % 4); };
        surface.triangles.insert(surface.triangles.end(),
                                 {corner(0), corner(1), corner(2), corner(0), corner(2), corner(3)});
    }
}

}  // namespace

Mesh meshOf(const Volume& levelSet, float adaptivity, float degrees) {
    expectMemory(static_cast<double>(levelSet.layers.size) * 40);
    VdbSurface surface = openVdb().toMesh(gridOf(levelSet, "distance"));
    const Sources sources(levelSet);
    const bool hasSources = sources.mesh().triangleCount() > 0;
    std::vector<bool> isOnEdge(surface.points.size());
    if (hasSources && levelSet.surface->drift == 0) {
        const std::vector<vec3> rounded = surface.points;
        parallelFor(
            rounded.size(), [&](std::size_t row) { surface.points[row] = sources.sharpened(rounded[row]); }, 1024);
        std::transform(rounded.begin(), rounded.end(), surface.points.begin(), isOnEdge.begin(),
                       [&](vec3 before, vec3 after) { return glm::distance(before, after) > 0.1F * levelSet.cell; });
    }
    splitQuads(surface, levelSet, isOnEdge);

    Mesh mesh{{surface.points.size(), {}}, surface.triangles};
    const auto positions = mesh.vertices.create<3>("position");
    parallelFor(mesh.vertices.size, [&](std::size_t row) { positions.set(row, surface.points[row]); });
    for (const char* name : {"normal", "uv"}) {
        mesh.vertices.columns[name] = mesh.vertices.get(name);
    }
    if (hasSources && sources.mesh().materials != mesh.materials) {
        mesh.materials = sources.mesh().materials;
        const std::uint16_t plain = mesh.slotFor({});
        mesh.triangleMaterials = Array<std::uint16_t>(mesh.triangleCount());
        parallelFor(
            mesh.triangleCount(),
            [&, out = mesh.triangleMaterials.edit()](std::size_t triangle) {
                const auto corner = [&](std::size_t which) {
                    return surface.points[surface.triangles[triangle * 3 + which]];
                };
                out[triangle] = sources.materialNear((corner(0) + corner(1) + corner(2)) / 3.0F).value_or(plain);
            },
            1024);
    }
    // OpenVDB's own adaptivity would wear down the sharp edges.
    mesh = adaptivity > 0 ? simplifiedWithin(mesh, adaptivity * levelSet.cell) : withoutCollapsedTriangles(mesh);
    return withProjectedUvs(withNormalsByAngle(mesh, degrees), Projection::Box, {}, vec2(1));
}

}  // namespace kiln
