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
