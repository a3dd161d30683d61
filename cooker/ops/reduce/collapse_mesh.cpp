#include "ops/reduce/collapse_mesh.h"

#include <algorithm>
#include <numeric>

#include "math/parallel.h"
#include "ops/mesh/normals.h"

namespace kiln {
namespace {

/// The square of a triangle's height, as a share of that of its longest side.
float squaredFatness(vec3 areaNormal, vec3 side, vec3 otherSide) {
    const vec3 third = side - otherSide;
    const float longest = std::max({glm::dot(side, side), glm::dot(otherSide, otherSide), glm::dot(third, third)});
    return glm::dot(areaNormal, areaNormal) / (longest * longest);
}

/// The third points of the two triangles that a collapse removes. An open edge has `noIndex` for one.
std::array<std::uint32_t, 2> apexesOfCollapse(const Fan& fan, std::uint32_t target) {
    std::array<std::uint32_t, 2> apexes{noIndex, noIndex};
    for (const FanTriangle& triangle : fan) {
        if (triangle.next == target) {
            apexes[0] = triangle.previous;
        } else if (triangle.previous == target) {
            apexes[1] = triangle.next;
        }
    }
    return apexes;
}

/// Whether the two are less than 78 degrees apart.
bool facesAlong(vec3 areaNormal, vec3 direction) {
    constexpr float leastSquaredCosine = 0.04F;
    const float product = glm::dot(areaNormal, direction);
    return product >= 0 &&
           product * product >= leastSquaredCosine * glm::dot(areaNormal, areaNormal) * glm::dot(direction, direction);
}

/// Whether a triangle no longer faces along the surface around it, although it did before.
bool turnsAway(vec3 before, vec3 surfaceBefore, vec3 after, vec3 surfaceAfter) {
    if (facesAlong(after, surfaceAfter)) {
        return false;
    }
    const bool turnsOver = glm::dot(after, surfaceAfter) <= 0 && glm::dot(before, surfaceBefore) >= 0;
    return turnsOver || facesAlong(before, surfaceBefore);
}

}  // namespace

CollapseMesh::CollapseMesh(const Mesh& mesh, const std::vector<std::string>& attributes) {
    parallelBoth([&] { findPoints(mesh, firstEqualVertices(mesh.vertices, {"position"})); },
                 [&] { findWedges(mesh, firstEqualVertices(mesh.vertices, attributes)); });
}

void CollapseMesh::findPoints(const Mesh& mesh, const Indices& firstAtPosition) {
    // A power of two scales without rounding.
    const Box bounds = boundsOf(mesh.vertices.at("position"));
    int exponent = 0;
    std::frexp(glm::length(glm::dvec3(bounds.max) - glm::dvec3(bounds.min)), &exponent);
    metresPerUnit = std::ldexp(1.0, exponent);

    const auto source = mesh.vertices.positions();
    std::vector<std::uint32_t> pointOfVertex(mesh.vertices.size);
    for (std::uint32_t vertex = 0; vertex < pointOfVertex.size(); ++vertex) {
        if (firstAtPosition[vertex] == vertex) {
            pointOfVertex[vertex] = static_cast<std::uint32_t>(vertexOfPoint.size());
            vertexOfPoint.push_back(vertex);
        }
        pointOfVertex[vertex] = pointOfVertex[firstAtPosition[vertex]];
    }
    origin_ = source[0];
    positions.reserve(vertexOfPoint.size());
    for (const std::uint32_t vertex : vertexOfPoint) {
        positions.push_back(toUnits(source[vertex]));
    }

    normals.assign(pointCount(), vec3(0));
    facesUp.assign(pointCount(), 1);
    kinds.assign(pointCount(), PointKind::Inner);
    heirs.resize(pointCount());
    std::iota(heirs.begin(), heirs.end(), 0U);
    firstCorners_.assign(pointCount(), noIndex);
    fanSizes_.assign(pointCount(), 0);
    nextCorners_.resize(mesh.indices.size());
    pointOfCorner.assign(mesh.indices.size(), noIndex);
    for (std::uint32_t first = 0; first < mesh.indices.size(); first += 3) {
        const std::array points{pointOfVertex[mesh.indices[first]], pointOfVertex[mesh.indices[first + 1]],
                                pointOfVertex[mesh.indices[first + 2]]};
        if (points[0] == points[1] || points[1] == points[2] || points[2] == points[0]) {
            continue;
        }
        for (std::uint32_t corner = first; corner < first + 3; ++corner) {
            const std::uint32_t point = points[corner - first];
            pointOfCorner[corner] = point;
            nextCorners_[corner] = firstCorners_[point];
            firstCorners_[point] = corner;
            ++fanSizes_[point];
        }
    }
}

// A vertex's first material has the vertex's own number for its wedge, and further materials get new numbers.
void CollapseMesh::findWedges(const Mesh& mesh, const Indices& firstAlike) {
    vertexOfWedge.resize(mesh.vertices.size);
    std::iota(vertexOfWedge.begin(), vertexOfWedge.end(), 0U);
    wedgeOfCorner.resize(mesh.indices.size());

    std::vector<std::uint32_t> firstMaterials(mesh.vertices.size, noIndex);
    std::map<std::array<std::uint32_t, 2>, std::uint32_t> furtherWedges;
    for (std::size_t corner = 0; corner < wedgeOfCorner.size(); ++corner) {
        const std::uint32_t vertex = firstAlike[mesh.indices[corner]];
        const std::uint32_t material = mesh.materialOf(corner / 3);
        if (firstMaterials[vertex] == noIndex || firstMaterials[vertex] == material) {
            firstMaterials[vertex] = material;
            wedgeOfCorner[corner] = vertex;
            continue;
        }
        const auto [entry, isNew] =
            furtherWedges.try_emplace({vertex, material}, static_cast<std::uint32_t>(vertexOfWedge.size()));
        if (isNew) {
            vertexOfWedge.push_back(vertex);
        }
        wedgeOfCorner[corner] = entry->second;
    }
}

void CollapseMesh::findFan(std::uint32_t point, Fan& fan) const {
    fan.clear();
    for (std::uint32_t corner = firstCorners_[point]; corner != noIndex; corner = nextCorners_[corner]) {
        const std::uint32_t place = corner % 3;
        const std::uint32_t* points = &pointOfCorner[corner - place];
        if (points[0] != noIndex) {
            constexpr std::array<std::uint32_t, 4> following{1, 2, 0, 1};
            fan.push_back({corner, points[following[place]], points[following[place + 1]]});
        }
    }
}

void CollapseMesh::findFanAndTidy(std::uint32_t point, Fan& fan) {
    findFan(point, fan);
    if (fan.size() == fanSizes_[point]) {
        return;
    }
    std::uint32_t* link = &firstCorners_[point];
    for (const FanTriangle& triangle : fan) {
        *link = triangle.corner;
        link = &nextCorners_[triangle.corner];
    }
    *link = noIndex;
    fanSizes_[point] = static_cast<std::uint32_t>(fan.size());
}

void CollapseMesh::matchWedges(const Fan& fan, std::uint32_t target, std::vector<WedgeMove>& moves) const {
    // A wedge that meets two of the target's lies across the start of a seam, and can become neither.
    constexpr std::uint32_t ambiguous = noIndex - 1;
    moves.clear();
    for (const FanTriangle& triangle : fan) {
        const std::uint32_t wedge = wedgeOfCorner[triangle.corner];
        auto move = std::ranges::find(moves, wedge, &WedgeMove::wedge);
        if (move == moves.end()) {
            move = moves.insert(move, {.wedge = wedge});
        }
        if (triangle.next == target || triangle.previous == target) {
            const std::uint32_t match =
                wedgeOfCorner[triangle.next == target ? nextCorner(triangle.corner) : previousCorner(triangle.corner)];
            move->match = move->match == noIndex || move->match == match ? match : ambiguous;
        }
    }
    for (WedgeMove& move : moves) {
        move.match = move.match == ambiguous ? noIndex : move.match;
    }
}

bool CollapseMesh::keepsTopology(std::uint32_t point, const Fan& fan, std::uint32_t target) const {
    const std::array<std::uint32_t, 2> apexes = apexesOfCollapse(fan, target);
    const bool isOpenEdge = apexes[0] == noIndex || apexes[1] == noIndex;
    if (apexes[0] == apexes[1] || isOpenEdge != (kinds[point] == PointKind::Border)) {
        return false;
    }

    // The last triangle of a sheet must stay, and so must the last four of a solid.
    const bool mayBeLast = fan.size() == (isOpenEdge ? 1 : 3);
    std::size_t targetFanSize = 0;
    for (std::uint32_t corner = firstCorners_[target]; corner != noIndex; corner = nextCorners_[corner]) {
        if (!isAlive(corner / 3)) {
            continue;
        }
        ++targetFanSize;
        const std::array others{pointOfCorner[nextCorner(corner)], pointOfCorner[previousCorner(corner)]};
        const auto isApex = [&](std::uint32_t other) { return other == apexes[0] || other == apexes[1]; };
        if (mayBeLast && isApex(others[0]) && isApex(others[1])) {
            return false;
        }
        for (const std::uint32_t other : others) {
            const auto hasIt = [other](const FanTriangle& triangle) {
                return triangle.next == other || triangle.previous == other;
            };
            if (!isApex(other) && std::ranges::any_of(fan, hasIt)) {
                return false;
            }
        }
    }
    return targetFanSize > 1 || fan.size() > 1;
}

bool CollapseMesh::keepsShape(std::uint32_t point, const Fan& fan, std::uint32_t target, float tinyArea) const {
    constexpr float leastCosine = 0.25F;
    constexpr float leastSquaredFatness = 1e-5F;
    for (const FanTriangle& triangle : fan) {
        if (triangle.next == target || triangle.previous == target) {
            continue;
        }
        const vec3 base = positions[triangle.previous] - positions[triangle.next];
        const vec3 toOld = positions[point] - positions[triangle.next];
        const vec3 toNew = positions[target] - positions[triangle.next];

        // Tiny triangles are scaled up, since the squares of their areas would underflow.
        const float scale = 1 / std::max({std::abs(base.x), std::abs(base.y), std::abs(base.z), 1e-15F});
        const vec3 before = glm::cross(base * scale, toOld * scale);
        const vec3 after = glm::cross(base * scale, toNew * scale);
        const float oldFatness = squaredFatness(before, base * scale, toOld * scale);
        const float newFatness = squaredFatness(after, base * scale, toNew * scale);
        constexpr float noFatness = 1e-12F;
        if (tinyArea > 0 && newFatness > noFatness &&
            std::max(glm::length(before), glm::length(after)) < 2 * tinyArea * scale * scale) {
            continue;
        }
        if (newFatness < leastSquaredFatness && (newFatness <= oldFatness / 2 || newFatness < noFatness)) {
            return false;
        }
        if (glm::dot(before, after) < leastCosine * std::sqrt(glm::dot(before, before) * glm::dot(after, after))) {
            return false;
        }

        if (facesUp[point] != 0 && overhangs(after, target, triangle.next, triangle.previous)) {
            return false;
        }

        // Many small turns could add up to a fold, so the first normals have a say too.
        const vec3 around = normals[triangle.next] + normals[triangle.previous];
        if (turnsAway(before, around + normals[point], after, around + normals[target])) {
            return false;
        }
    }
    return true;
}

bool CollapseMesh::overhangs(vec3 areaNormal, std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
    constexpr float leastCosine = 0.01F;
    return facesUp[a] != 0 && facesUp[b] != 0 && facesUp[c] != 0 &&
           areaNormal.y < leastCosine * glm::length(areaNormal);
}

std::size_t CollapseMesh::collapse(std::uint32_t point, const Fan& fan, std::uint32_t target,
                                   std::span<const WedgeMove> moves) {
    std::size_t removed = 0;
    for (const FanTriangle& triangle : fan) {
        if (triangle.next == target || triangle.previous == target) {
            removeTriangle(triangle.corner / 3);
            ++removed;
            continue;
        }
        const std::uint32_t match = std::ranges::find(moves, wedgeOfCorner[triangle.corner], &WedgeMove::wedge)->match;
        if (match != noIndex) {
            wedgeOfCorner[triangle.corner] = match;
        }
        pointOfCorner[triangle.corner] = target;
        nextCorners_[triangle.corner] = firstCorners_[target];
        firstCorners_[target] = triangle.corner;
        ++fanSizes_[target];
    }
    firstCorners_[point] = noIndex;
    heirs[point] = target;
    facesUp[target] &= facesUp[point];
    return removed;
}

}  // namespace kiln
