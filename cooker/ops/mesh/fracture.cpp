#include "ops/mesh/fracture.h"

#include <numeric>

#include "math/parallel.h"
#include "math/random.h"
#include "ops/geo/transform.h"
#include "ops/mesh/measure.h"
#include "ops/mesh/select.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

using Point = glm::dvec3;

struct Corner {
    Point position;
    glm::dvec2 weights{0};  ///< In the face's triangle.
};

/// A convex polygon: what is left of a triangle, or a cut.
struct Face {
    std::vector<Corner> corners;
    std::optional<std::uint32_t> triangle;
    Point normal{0};  ///< Of a cut.
};

bool comesFirst(const Point& a, const Point& b) { return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z); }

/// Grows with the angle about the origin, without any trigonometry.
double bearingOf(double x, double y) {
    const double share = x / (std::abs(x) + std::abs(y) + 1e-300);
    return y < 0 ? 3 + share : 1 - share;
}

Face capOver(std::vector<Point> rim, const Point& normal) {
    std::ranges::sort(rim, comesFirst);
    rim.erase(std::unique(rim.begin(), rim.end()), rim.end());
    const Point centre = std::accumulate(rim.begin(), rim.end(), Point(0)) / static_cast<double>(rim.size());
    const Point across = perpendicular(normal);
    const Point up = glm::cross(normal, across);
    std::ranges::stable_sort(rim, {}, [&](const Point& point) {
        return bearingOf(glm::dot(point - centre, across), glm::dot(point - centre, up));
    });
    Face cap{{}, std::nullopt, normal};
    std::ranges::transform(rim, std::back_inserter(cap.corners), [](const Point& point) { return Corner{point}; });
    return cap;
}

/// Keeps what is behind a plane, and closes the cut. Corners within `slack` of the plane count as on it.
void clip(std::vector<Face>& faces, const Point& normal, double distance, double slack) {
    const auto heightOf = [&](const Corner& corner) {
        const double height = glm::dot(corner.position, normal) - distance;
        return std::abs(height) < slack ? 0 : height;
    };
    const auto isCut = [&](const Corner& corner) { return heightOf(corner) > 0; };
    std::vector<Point> rim;
    if (std::ranges::none_of(faces, [&](const Face& face) { return std::ranges::any_of(face.corners, isCut); })) {
        return;
    }
    for (Face& face : faces) {
        std::vector<Corner> kept;
        bool reachesBehind = false;
        for (std::size_t at = 0; at < face.corners.size(); ++at) {
            const Corner& one = face.corners[at];
            const Corner& next = face.corners[(at + 1) % face.corners.size()];
            reachesBehind = reachesBehind || heightOf(one) < 0;
            if (heightOf(one) <= 0) {
                kept.push_back(one);
            }
            if (heightOf(one) == 0) {
                rim.push_back(one.position);
            } else if (heightOf(one) * heightOf(next) < 0) {
                // Always from behind, so that both faces at an edge find the very same point.
                const auto& [from, to] = heightOf(one) < 0 ? std::tie(one, next) : std::tie(next, one);
                const double share = heightOf(from) / (heightOf(from) - heightOf(to));
                kept.push_back(
                    {glm::mix(from.position, to.position, share), glm::mix(from.weights, to.weights, share)});
                rim.push_back(kept.back().position);
            }
        }
        face.corners = reachesBehind ? std::move(kept) : std::vector<Corner>();
    }
    std::erase_if(faces, [](const Face& face) { return face.corners.size() < 3; });
    if (!faces.empty() && rim.size() >= 3) {
        faces.push_back(capOver(std::move(rim), normal));
    }
}

std::vector<Face> cellOf(std::vector<Face> faces, std::span<const vec3> sites, std::size_t own, double slack) {
    const Point site = sites[own];
    std::vector<std::pair<double, std::size_t>> others(sites.size());
    for (std::size_t at = 0; at < sites.size(); ++at) {
        others[at] = {glm::distance(Point(sites[at]), site), at};
    }
    // Only the nearest few cut it, so they come off a heap.
    for (std::ranges::make_heap(others, std::greater()); !others.empty(); others.pop_back()) {
        std::ranges::pop_heap(others, std::greater());
        const auto [distance, other] = others.back();
        double reach = 0;
        for (const Face& face : faces) {
            std::ranges::for_each(face.corners, [&](const Corner& corner) {
                reach = std::max(reach, glm::distance(corner.position, site));
            });
        }
        if (distance > 2 * reach || (distance == 0 && other < own)) {
            return distance == 0 ? std::vector<Face>() : faces;
        }
        if (distance > 0) {
            const Point normal = (Point(sites[other]) - site) / distance;
            clip(faces, normal, glm::dot(normal, site) + distance / 2, slack);
        }
    }
    return faces;
}

Mesh meshOf(const std::vector<Face>& faces, const Mesh& solid, const std::optional<MaterialRef>& inner) {
    Mesh mesh{.materials = solid.materials};
    const std::uint16_t innerSlot = inner ? mesh.slotFor(*inner) : solid.materialOf(0);
    std::vector<Blend> places;
    std::vector<std::pair<const Face*, Point>> corners;
    std::vector<std::uint32_t> indices;
    std::vector<std::uint16_t> materials;
    for (const Face& face : faces) {
        // A cut may have corners in a straight line, so it fans out from its middle.
        std::vector<Corner> ring = face.corners;
        if (!face.triangle) {
            const auto sum = [](const Point& all, const Corner& corner) { return all + corner.position; };
            ring.insert(ring.begin(),
                        {std::accumulate(ring.begin(), ring.end(), Point(0), sum) / static_cast<double>(ring.size())});
        }
        const auto first = static_cast<std::uint32_t>(places.size());
        const auto count = static_cast<std::uint32_t>(ring.size());
        for (std::uint32_t at = 1; at + (face.triangle ? 1 : 0) < count; ++at) {
            indices.insert(indices.end(), {first, first + at, first + (at + 1 < count ? at + 1 : 1)});
            materials.push_back(face.triangle ? solid.materialOf(*face.triangle) : innerSlot);
        }
        const std::uint32_t* rows = &solid.indices[std::size_t{face.triangle.value_or(0)} * 3];
        for (const Corner& corner : ring) {
            places.push_back({{rows[0], rows[1], rows[2]},
                              static_cast<float>(corner.weights.x),
                              static_cast<float>(corner.weights.y)});
            corners.emplace_back(&face, corner.position);
        }
    }
    mesh.vertices = blend(solid.vertices, places);
    mesh.vertices.columns.erase("id");
    const auto positions = mesh.vertices.create<3>("position");
    const auto normals = edit<3>(mesh.vertices.columns.at("normal"));
    const auto uvs = edit<2>(mesh.vertices.columns.at("uv"));
    for (std::size_t row = 0; row < corners.size(); ++row) {
        const auto& [face, position] = corners[row];
        positions.set(row, position);
        normals.set(row, normalizeOr(face->triangle ? normals[row] : vec3(face->normal), {0, 1, 0}));
        if (!face->triangle) {
            const vec3 across = perpendicular(face->normal);
            uvs.set(row,
                    {glm::dot(positions[row], across), glm::dot(positions[row], glm::cross(across, normals[row]))});
        }
    }
    mesh.indices = indices;
    mesh.triangleMaterials = materials;
    return withoutCollapsedTriangles(mesh);
}

void expectConvex(const Mesh& solid) {
    const auto positions = solid.vertices.positions();
    const float slack = 1e-4F * glm::length(boundsOf(solid.vertices.at("position")).size());
    for (const Edge& edge : edgesOf(solid)) {
        if (edge.triangles != 2) {
            throw CookError("only a closed mesh can be fractured, and this one has an open edge", "", "in");
        }
        const std::uint32_t opposite = solid.indices[edge.lastCorner / 3 * 3 + (edge.lastCorner + 2) % 3];
        if (glm::dot(positions[opposite] - positions[edge.from], normalOfTriangle(solid, edge.corner / 3)) > slack) {
            throw CookError("only a convex mesh can be fractured, and this one has a hollow or is inside out",
                            "build it from instances of convex parts", "in");
        }
    }
}

}  // namespace

std::vector<vec3> sitesWithin(const Mesh& solid, std::size_t count, std::int32_t seed) {
    // A convex solid is a fan of tetrahedra about its centre.
    const vec3 centre = bulkOf(solid).centre;
    const auto corner = [&](std::size_t index) { return solid.vertices.positions()[solid.indices[index]] - centre; };
    std::vector<double> volumes(solid.triangleCount());
    for (std::size_t at = 0; at < volumes.size(); ++at) {
        volumes[at] = (at > 0 ? volumes[at - 1] : 0) +
                      std::abs(glm::dot(corner(at * 3), glm::cross(corner(at * 3 + 1), corner(at * 3 + 2))));
    }
    std::vector<vec3> sites(volumes.empty() ? 0 : count);
    for (std::size_t site = 0; site < sites.size(); ++site) {
        const Random random(seed, site);
        const auto at = static_cast<std::size_t>(std::ranges::lower_bound(volumes, random.unit(0) * volumes.back()) -
                                                 volumes.begin());
        std::array cuts{random.unit(1), random.unit(2), random.unit(3)};
        std::ranges::sort(cuts);
        sites[site] = centre + corner(at * 3) * cuts[0] + corner(at * 3 + 1) * (cuts[1] - cuts[0]) +
                      corner(at * 3 + 2) * (cuts[2] - cuts[1]);
    }
    return sites;
}

Instances fracture(const Mesh& solid, std::span<const vec3> sites, const std::optional<MaterialRef>& inner,
                   const std::function<void()>& poll) {
    expectConvex(solid);
    expectMemory(static_cast<double>(sites.size()) * 8000);
    std::vector<Face> whole;
    for (std::uint32_t triangle = 0; triangle < solid.triangleCount(); ++triangle) {
        const auto corner = [&](std::size_t which) {
            return Point(solid.vertices.positions()[solid.indices[std::size_t{triangle} * 3 + which]]);
        };
        whole.push_back({{{corner(0), {0, 0}}, {corner(1), {1, 0}}, {corner(2), {0, 1}}}, triangle});
    }
    const double slack = 1e-7 * glm::length(boundsOf(solid.vertices.at("position")).size());
    std::vector<std::pair<Bulk, GeometryPtr>> pieces(sites.size());
    parallelEach(sites.size(), [&](std::size_t site) {
        poll ? poll() : void();
        if (const std::vector<Face> cell = cellOf(whole, sites, site, slack); !cell.empty()) {
            const Mesh piece = meshOf(cell, solid, inner);
            const Bulk bulk = bulkOf(piece);
            pieces[site] = {bulk, std::make_shared<const Geometry>(transformed(piece, Affine{mat3(1), -bulk.centre}))};
        }
    });
    std::erase_if(pieces, [](const auto& piece) { return piece.first.volume <= 0; });
    Instances result{{pieces.size(), {}}, Indices(pieces.size()), {}};
    result.points.columns["id"] = result.points.get("id");
    result.shapeIndices = result.points.at("id").components[0];
    const auto positions = result.points.create<3>("position");
    float* volumes = result.points.create<1>("volume").components[0];
    for (const auto& [bulk, shape] : pieces) {
        positions.set(result.shapes.size(), bulk.centre);
        volumes[result.shapes.size()] = static_cast<float>(bulk.volume);
        result.shapes.push_back(shape);
    }
    return result;
}

}  // namespace kiln
