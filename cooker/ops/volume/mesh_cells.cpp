#include "ops/volume/mesh_cells.h"

#include <algorithm>
#include <cmath>

#include "ops/mesh/triangles.h"

namespace kiln {
namespace {

/// Where the ray along one row of cells passes through a triangle.
struct RowCrossing {
    int firstCellBeyond;  ///< The x of the first cell whose centre is past the triangle.
    int windingChange;    ///< 1 where the ray enters the mesh, and -1 where it leaves.
};

/// Seen along X, twice the signed area between an edge and a ray. Swapping the edge's ends gives exactly the negative,
/// so no ray slips between two triangles.
double edgeSideOfRay(vec3 from, vec3 to, const glm::dvec3& ray) {
    return (from.y - ray.y) * (to.z - ray.z) - (from.z - ray.z) * (to.y - ray.y);
}

std::optional<RowCrossing> findRowCrossing(const TrianglePoints& triangle, const CellGrid& grid, ivec3 firstCellOfRow) {
    // The ray is nudged off the cells' centres, so that it does not run exactly through an edge.
    const glm::dvec3 nudge = glm::dvec3(0, 1.41e-6, 1.73e-6) * double{grid.cell};
    const glm::dvec3 ray = glm::dvec3(grid.centreOf(firstCellOfRow)) + nudge;

    // These barycentric weights all have one sign if the ray hits the triangle.
    const auto [a, b, c] = triangle;
    const glm::dvec3 weights(edgeSideOfRay(b, c, ray), edgeSideOfRay(c, a, ray), edgeSideOfRay(a, b, ray));
    const bool hits = weights.x * weights.y > 0 && weights.x * weights.z > 0;
    if (!hits) {
        return std::nullopt;
    }

    constexpr double mostCells = 2e9;  // This keeps the cell's x within an int.
    const double hitX = glm::dot(weights, glm::dvec3(a.x, b.x, c.x)) / (weights.x + weights.y + weights.z);
    const double cellsBefore = std::ceil((hitX - ray.x) / grid.cell);
    return RowCrossing{
        .firstCellBeyond = static_cast<int>(std::clamp(cellsBefore, 0.0, mostCells)),
        .windingChange = weights.x > 0 ? -1 : 1,
    };
}

/// `changes` holds, for each cell, how much its winding number differs from that of the cell before it in X.
void addWindingChanges(const TrianglePoints& triangle, const CellGrid& grid, std::vector<std::int16_t>& changes) {
    const Box bounds = triangle.bounds();
    const auto [first, last] = grid.cellsIn({bounds.min - grid.cell, bounds.max + grid.cell});
    for (int z = first.z; z <= last.z; ++z) {
        for (int y = first.y; y <= last.y; ++y) {
            const std::optional<RowCrossing> crossing = findRowCrossing(triangle, grid, {0, y, z});
            if (!crossing) {
                continue;
            }

            const ivec3 place(crossing->firstCellBeyond, y, z);
            if (grid.holds(place)) {
                std::int16_t& change = changes[grid.indexOf(place)];
                change = static_cast<std::int16_t>(change + crossing->windingChange);
            }
        }
    }
}

/// The same triangle, with its longest side running from `a` to `b`.
TrianglePoints withLongestSideFirst(const TrianglePoints& triangle) {
    const auto [a, b, c] = triangle;
    const float ab = glm::distance(a, b);
    const float bc = glm::distance(b, c);
    const float ca = glm::distance(c, a);
    if (ab >= std::max(bc, ca)) {
        return {a, b, c};
    }
    if (bc >= ca) {
        return {b, c, a};
    }
    return {c, a, b};
}

/// Halves the longest side until the triangle is smaller than a cell, and marks the cell at each piece's centre.
void markCellsOnTriangle(const TrianglePoints& given, const CellGrid& grid, std::vector<bool>& isMarked) {
    if (!given.bounds().touches(grid.box())) {
        return;
    }

    constexpr float longestSideInCells = 0.6F;
    const TrianglePoints triangle = withLongestSideFirst(given);
    const auto [a, b, c] = triangle;
    const vec3 middle = (a + b) / 2.0F;
    const bool isTooLarge = glm::distance(a, b) > longestSideInCells * grid.cell;
    const bool hasPrecisionToSplit = middle != a && middle != b;
    if (isTooLarge && hasPrecisionToSplit) {
        markCellsOnTriangle({a, middle, c}, grid, isMarked);
        markCellsOnTriangle({middle, b, c}, grid, isMarked);
        return;
    }

    // A face on the border between two cells belongs to the one behind it.
    const vec3 inward = normalizeOr(glm::cross(c - a, b - a), vec3(0));
    const vec3 justBehind = triangle.centroid() + inward * (1e-3F * grid.cell);
    const ivec3 place = cellContainingPoint(grid, justBehind);
    if (grid.holds(place)) {
        isMarked[grid.indexOf(place)] = true;
    }
}

}  // namespace

CellIndexList cellsInsideMesh(const Mesh& mesh, const CellGrid& grid) {
    std::vector<std::int16_t> changes(grid.size());
    const auto positions = mesh.vertices.positions();
    for (std::size_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
        addWindingChanges(pointsOfTriangle(positions, mesh.indices, triangle), grid, changes);
    }

    CellIndexList cells;
    const auto rowLength = static_cast<std::size_t>(grid.counts.x);
    for (std::size_t rowStart = 0; rowStart < changes.size(); rowStart += rowLength) {
        int winding = 0;
        for (std::size_t cell = rowStart; cell < rowStart + rowLength; ++cell) {
            winding += changes[cell];
            if (winding != 0) {
                cells.push_back(static_cast<std::uint32_t>(cell));
            }
        }
    }
    return cells;
}

CellIndexList cellsOnMeshSurface(const Mesh& mesh, const CellGrid& grid) {
    std::vector<bool> isMarked(grid.size());
    const auto positions = mesh.vertices.positions();
    for (std::size_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
        markCellsOnTriangle(pointsOfTriangle(positions, mesh.indices, triangle), grid, isMarked);
    }

    CellIndexList cells;
    for (std::size_t cell = 0; cell < isMarked.size(); ++cell) {
        if (isMarked[cell]) {
            cells.push_back(static_cast<std::uint32_t>(cell));
        }
    }
    return cells;
}

}  // namespace kiln
