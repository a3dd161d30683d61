// Makes a mesh of what a collapser has left.
#include <algorithm>
#include <numeric>

#include "math/parallel.h"
#include "ops/mesh/normals.h"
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

/// The wedges of a point on a seam of UVs or materials were fitted apart, which would make it a seam in the shading
/// too.
void joinNormalsAcrossSeams(const Attributes& source, std::span<const std::uint32_t> sourceRows,
                            std::span<const std::uint32_t> pointOfRows, Attributes& vertices) {
    std::vector<std::uint32_t> rows(sourceRows.size());
    std::iota(rows.begin(), rows.end(), 0U);
    std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) { return pointOfRows[row]; });

    const auto sourcePositions = source.positions();
    const auto sourceNormals = source.view<3>("normal");
    const auto wereSmooth = [&](std::uint32_t first, std::uint32_t second) {
        // Wedges that came from different points never had quite the same normal.
        const float leastCosine = sourcePositions[first] == sourcePositions[second] ? 0.9999F : 0.9F;
        return glm::dot(sourceNormals[first], sourceNormals[second]) > leastCosine;
    };

    const Column fittedColumn = vertices.at("normal");
    const auto fitted = view<3>(fittedColumn);
    const auto joined = edit<3>(vertices.writable("normal"));
    constexpr std::size_t mostWedges = 16;
    for (std::size_t start = 0, end = 0; start < rows.size(); start = end) {
        while (end < rows.size() && pointOfRows[rows[end]] == pointOfRows[rows[start]]) {
            ++end;
        }
        const std::span<const std::uint32_t> wedges(&rows[start], end - start);
        if (wedges.size() == 1 || wedges.size() > mostWedges) {
            continue;
        }
        for (const std::uint32_t row : wedges) {
            vec3 sum(0);
            for (const std::uint32_t other : wedges) {
                sum += wereSmooth(sourceRows[row], sourceRows[other]) ? fitted[other] : vec3(0);
            }
            joined.set(row, normalizeOr(sum, fitted[row]));
        }
    }
}

/// A triangle whose corner has a normal behind it would be shaded black there, so that normal leans toward it.
void keepNormalsInFront(const Mesh& reduced, const CollapseMesh& mesh, std::span<const std::uint32_t> pointOfRows,
                        std::span<PointNormal> normals) {
    constexpr float leastCosine = 0.01F;
    // Around a sharp fold no normal suits every triangle.
    constexpr float cosineAtFold = -0.25F;
    constexpr int rounds = 3;
    const auto positions = reduced.vertices.positions();
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t triangle = 0; triangle < reduced.triangleCount(); ++triangle) {
            const vec3 facing =
                normalizeOr(pointsOfTriangle(positions, reduced.indices, triangle).areaNormal(), vec3(0));
            for (const std::uint32_t row : reduced.indices.span().subspan(triangle * 3, 3)) {
                const std::uint32_t point = pointOfRows[row];
                vec3& normal = normals[point].direction;
                // Normals that never followed the surface, such as those of grass, are meant to be so.
                const bool followsSurface = glm::dot(normal, mesh.normals[point]) > 0.5F;
                const float cosine = glm::dot(normal, facing);
                const bool isJustBehind = cosine < leastCosine && cosine > cosineAtFold;
                if (isJustBehind && followsSurface && mesh.kinds[point] == PointKind::Inner) {
                    normal = normalizeOr(normal + facing * (2 * leastCosine - cosine), normal);
                }
            }
        }
    }
}

/// Points on a crease keep their normals, so that flat faces stay flat.
void fitSmoothNormals(const SurfaceFit& fit, const CollapseMesh& mesh, std::span<const std::uint32_t> pointOfRows,
                      Mesh& reduced) {
    const auto normals = edit<3>(reduced.vertices.writable("normal"));
    std::vector<PointNormal> normalOfPoints(mesh.pointCount());
    for (std::size_t row = 0; row < pointOfRows.size(); ++row) {
        normalOfPoints[pointOfRows[row]] = {.direction = normals[row], .isSmooth = true};
    }
    for (std::size_t row = 0; row < pointOfRows.size(); ++row) {
        PointNormal& normal = normalOfPoints[pointOfRows[row]];
        normal.isSmooth = normal.isSmooth && normals[row] == normal.direction;
    }

    fit.fitNormals(normalOfPoints);
    keepNormalsInFront(reduced, mesh, pointOfRows, normalOfPoints);
    for (std::size_t row = 0; row < pointOfRows.size(); ++row) {
        if (normalOfPoints[pointOfRows[row]].isSmooth) {
            normals.set(row, normalOfPoints[pointOfRows[row]].direction);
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

void Collapser::fitNormals(Attributes& vertices, std::span<const std::uint32_t> firstCorners) const {
    // The slopes of small triangles overshoot on a curve, so the fit counts only in part.
    constexpr float fitShare = 0.7F;
    std::vector<std::size_t> channels;
    for (std::size_t channel = 0; channel < costs_.channels().size(); ++channel) {
        if (costs_.channels()[channel].attribute == "normal") {
            channels.push_back(channel);
        }
    }
    if (channels.empty()) {
        return;
    }

    const auto normals = edit<3>(vertices.writable("normal"));
    parallelFor(firstCorners.size(), [&](std::size_t row) {
        vec3 change(0);
        for (const std::size_t channel : channels) {
            change[static_cast<int>(costs_.channels()[channel].component)] =
                fitShare * costs_.bestChangeOf(mesh_.wedgeOfCorner[firstCorners[row]], channel);
        }
        constexpr float largestChange = 0.5F;
        if (change != vec3(0) && mesh_.kinds[mesh_.pointOfCorner[firstCorners[row]]] == PointKind::Inner) {
            normals.set(
                row, normalizeOr(normals[row] + change * (largestChange / std::max(glm::length(change), largestChange)),
                                 normals[row]));
        }
    });
}

std::vector<float> Collapser::residualsOfPoints() const {
    std::vector<float> residuals(mesh_.pointCount());
    parallelFor(residuals.size(), [&](std::size_t point) {
        if (mesh_.hasFan(static_cast<std::uint32_t>(point))) {
            const std::uint32_t wedge = mesh_.someWedgeOf(static_cast<std::uint32_t>(point));
            residuals[point] = costs_.distanceOf(wedge).constant / std::max(costs_.areaOf(wedge), 1e-30F);
        }
    });
    return residuals;
}

Mesh Collapser::snapshot() const {
    const Indices alive =
        rowsWhere(source_->triangleCount(), [this](std::uint32_t triangle) { return mesh_.isAlive(triangle); });
    Mesh result{.indices = Indices(alive.size() * 3),
                .materials = source_->materials,
                .triangleMaterials = pickArrayRows(source_->triangleMaterials, alive.span())};

    std::vector<std::uint32_t> rowOfWedge(mesh_.vertexOfWedge.size(), noIndex);
    std::vector<std::uint32_t> firstCorners;
    std::vector<std::uint32_t> sourceRows;
    std::uint32_t* indices = result.indices.edit();
    for (std::size_t index = 0; index < result.indices.size(); ++index) {
        const auto corner = static_cast<std::uint32_t>(std::size_t{alive[index / 3]} * 3 + index % 3);
        const std::uint32_t wedge = mesh_.wedgeOfCorner[corner];
        if (rowOfWedge[wedge] == noIndex) {
            rowOfWedge[wedge] = static_cast<std::uint32_t>(sourceRows.size());
            sourceRows.push_back(mesh_.vertexOfWedge[wedge]);
            firstCorners.push_back(corner);
        }
        indices[index] = rowOfWedge[wedge];
    }
    result.vertices = gather(source_->vertices, sourceRows);

    // On a denser mesh the quadrics alone fit well, and the samples would take long.
    constexpr std::size_t mostSampledTriangles = 200'000;
    std::optional<SurfaceFit> fit;
    if (source_->triangleCount() <= mostSampledTriangles) {
        fit.emplace(*source_, firstPoints_, visibility_, mesh_, triangleCount_);
    }

    const std::vector<vec3> fitted = fittedPositions(fit);
    const auto positions = edit<3>(result.vertices.writable("position"));
    parallelFor(firstCorners.size(),
                [&](std::size_t row) { positions.set(row, fitted[mesh_.pointOfCorner[firstCorners[row]]]); });
    for (std::size_t channel = 0; channel < costs_.channels().size() && costs_.channels()[channel].isUv; ++channel) {
        const ErrorChannel& uv = costs_.channels()[channel];
        float* values = result.vertices.writable(uv.attribute).editFloats(uv.component);
        parallelFor(firstCorners.size(), [&](std::size_t row) {
            values[row] += costs_.driftOf(mesh_.wedgeOfCorner[firstCorners[row]], channel);
        });
    }
    if (isFlatShaded_) {
        return withNormalsByAngle(result, 0);
    }
    if (result.vertices.has("normal")) {
        fitNormals(result.vertices, firstCorners);
        std::vector<std::uint32_t> pointOfRows(firstCorners.size());
        for (std::size_t row = 0; row < pointOfRows.size(); ++row) {
            pointOfRows[row] = mesh_.pointOfCorner[firstCorners[row]];
        }
        joinNormalsAcrossSeams(source_->vertices, sourceRows, pointOfRows, result.vertices);
        if (fit) {
            fitSmoothNormals(*fit, mesh_, pointOfRows, result);
        }
    }
    return result;
}

}  // namespace kiln
