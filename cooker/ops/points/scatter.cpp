#include "ops/points/scatter.h"

#include "math/parallel.h"
#include "math/random.h"
#include "ops/mesh/select.h"
#include "ops/points/neighbour_grid.h"

namespace kiln {
namespace {

std::vector<Blend> candidatesOn(const Mesh& surface, const Column& densities, std::int32_t seed) {
    const auto positions = surface.vertices.positions();
    std::vector<double> expected(surface.triangleCount());
    double total = 0;
    for (std::size_t triangle = 0; triangle < expected.size(); ++triangle) {
        const std::uint32_t* rows = &surface.indices[triangle * 3];
        const float area =
            glm::length(glm::cross(positions[rows[1]] - positions[rows[0]], positions[rows[2]] - positions[rows[0]])) /
            2;
        total += expected[triangle] = double{area} * std::max(densities.floats()[triangle], 0.0F);
    }
    expectMemory(total * 100);
    std::vector<Blend> places;
    places.reserve(static_cast<std::size_t>(total * 1.1));
    for (std::size_t triangle = 0; triangle < expected.size(); ++triangle) {
        const Random random(seed, triangle);
        const std::uint32_t* rows = &surface.indices[triangle * 3];
        for (std::uint32_t point = 0,
                           count = static_cast<std::uint32_t>(std::min(expected[triangle] + random.unit(0), 2e9));
             point < count; ++point) {
            const vec2 inSquare(random.unit(2 * point + 1), random.unit(2 * point + 2));
            const vec2 weights = inSquare.x + inSquare.y > 1 ? 1.0F - inSquare : inSquare;
            places.push_back({{rows[0], rows[1], rows[2]}, weights.x, weights.y});
        }
    }
    return places;
}

/// Tries the points in a random order, or the mesh's own order would show in the result.
Indices spacedOut(const Attributes& points, float spacing, std::int32_t seed) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> order(points.size);
    for (std::uint32_t row = 0; row < points.size; ++row) {
        order[row] = {Random(~seed, row).bits(0), row};
    }
    std::ranges::sort(order);
    NeighbourGrid grid(spacing, points.size);
    std::vector<bool> kept(points.size);
    std::vector<vec3> inOrder(points.size);
    parallelFor(points.size,
                [&, positions = points.positions()](std::size_t at) { inOrder[at] = positions[order[at].second]; });
    constexpr std::size_t batch = 64;
    for (std::size_t at = 0; at < points.size; ++at) {
        if (at % batch == 0) {
            grid.prefetch(std::span(inOrder).subspan(at, std::min(batch, points.size - at)));
        }
        kept[order[at].second] = !grid.addUnlessNear(inOrder[at]);
    }
    return rowsWhere(points.size, [&](std::size_t row) { return kept[row]; });
}

}  // namespace

Attributes scatter(const Mesh& surface, const Code& density, float spacing, std::int32_t seed) {
    Attributes points = blend(surface.vertices, candidatesOn(surface, evaluateOnTriangles(surface, density), seed));
    points.columns.erase("id");
    if (spacing > 0) {
        points = gather(points, spacedOut(points, spacing, seed).span());
    }
    points.columns["id"] = points.get("id");
    return points;
}

void alignToNormals(Attributes& points) {
    const Column old = points.get("rotation");
    parallelFor(points.size, [before = view<4>(old), normals = points.view<3>("normal"),
                              rotations = points.create<4>("rotation")](std::size_t row) {
        const vec3 normal = normals[row];
        const vec4 tilt =
            normal.y > -0.999999F ? glm::normalize(vec4(normal.z, 0, -normal.x, 1 + normal.y)) : vec4(1, 0, 0, 0);
        rotations.set(row, composeRotations(tilt, before[row]));
    });
}

}  // namespace kiln
