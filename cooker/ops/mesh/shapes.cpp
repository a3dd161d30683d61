#include "ops/mesh/shapes.h"

#include "math/parallel.h"
#include "math/portable.h"
#include "ops/mesh/lattice.h"

namespace kiln {
namespace {

float share(std::size_t step, std::size_t steps) {
    return static_cast<float>(static_cast<double>(step) / static_cast<double>(steps));
}

/// A profile of `steps + 1` points, with `v` from 0 to 1.
template <class PointAt>
std::vector<ProfilePoint> traced(std::size_t steps, const PointAt& pointAt) {
    expectMemory(static_cast<double>(steps) * 200);
    std::vector<ProfilePoint> profile;
    for (std::size_t step = 0; step <= steps; ++step) {
        profile.push_back(pointAt(static_cast<double>(step) / static_cast<double>(steps)));
        profile.back().v = share(step, steps);
    }
    return profile;
}

/// Gives flat faces the UVs of a picture laid on them.
Mesh withFlatCapUvs(Mesh mesh, const std::function<bool(vec3 normal)>& isCap, float radius) {
    const auto positions = mesh.vertices.positions();
    const auto normals = mesh.vertices.view<3>("normal");
    const auto uvs = edit<2>(mesh.vertices.columns.at("uv"));
    parallelFor(mesh.vertices.size, [&](std::size_t vertex) {
        if (isCap(normals[vertex])) {
            uvs.set(vertex, vec2(positions[vertex].x, positions[vertex].z * normals[vertex].y) / (2 * radius) + 0.5F);
        }
    });
    return mesh;
}

}  // namespace

Mesh makeGrid(vec2 size, std::size_t columns, std::size_t rows) {
    const auto across = static_cast<double>(columns);
    const auto down = static_cast<double>(rows);
    MeshDraft draft((across + 1) * (down + 1), 2 * across * down);
    const auto centred = [](float length, std::size_t step, double steps) {
        return static_cast<float>(length * (static_cast<double>(step) - steps / 2) / steps) + 0.0F;
    };
    std::vector<vec2> firstRow(columns + 1);
    for (std::size_t column = 0; column <= columns; ++column) {
        firstRow[column] = {centred(size.x, column, across), share(column, columns)};
    }
    parallelFor(
        rows + 1,
        [&](std::size_t row) {
            const float z = centred(size.y, row, down);
            const float v = share(row, rows);
            for (std::size_t column = 0; column <= columns; ++column) {
                draft.set(row * (columns + 1) + column, {firstRow[column].x, 0, z}, {0, 1, 0}, {firstRow[column].y, v});
            }
        },
        16384 / columns + 1);
    triangulateLattice(columns, rows, 0, draft.indices);
    return std::move(draft.mesh);
}

Mesh makeSphere(float radius, std::size_t segments, std::size_t rings) {
    return revolve(traced(rings,
                          [&](double along) {
                              const SineCosine angle = sineCosineOfTurns(along / 2);
                              const vec2 normal(angle.sine, angle.cosine);
                              return ProfilePoint{normal * radius, normal};
                          }),
                   segments);
}

Mesh makeOctahedron(float radius, int subdivisions) {
    // The octahedron unfolds into a square: +Y in the middle, the equator a diamond, and -Y at all four corners.
    const std::size_t half = std::size_t{1} << static_cast<unsigned>(subdivisions);
    const std::size_t side = 2 * half;
    const auto cells = static_cast<double>(side);
    MeshDraft draft((cells + 1) * (cells + 1), 2 * cells * cells);
    const auto at = [side](std::size_t column, std::size_t row) { return row * (side + 1) + column; };
    const auto falls = [half](std::size_t column, std::size_t row) { return (column < half) != (row < half); };
    for (std::size_t corner = 0; corner < 9; ++corner) {
        const vec3 flat(static_cast<int>(corner % 3) - 1, 0, static_cast<int>(corner / 3) - 1);
        const float height = 1 - std::abs(flat.x) - std::abs(flat.z);
        draft.normals.set(at(corner % 3 * half, corner / 3 * half), height == 0 ? flat : vec3(0, height, 0));
    }
    for (std::size_t step = half / 2; step > 0; step /= 2) {
        parallelFor(
            side / step + 1,
            [&](std::size_t line) {
                const std::size_t row = line * step;
                for (std::size_t column = 0; column <= side; column += step) {
                    const std::size_t across = column & step;
                    const std::size_t down = row & step;
                    if (across != 0 || down != 0) {
                        const std::size_t start = falls(column, row) ? column - across : column + across;
                        const vec3 sum =
                            draft.normals[at(start, row - down)] + draft.normals[at(2 * column - start, row + down)];
                        draft.normals.set(at(column, row), normalizeOr(sum, {0, 1, 0}) + 0.0F);
                    }
                }
            },
            64);
    }
    parallelFor(draft.mesh.vertices.size, [&](std::size_t vertex) {
        const vec3 normal = draft.normals[vertex];
        draft.set(vertex, normal * radius, normal,
                  {share(vertex % (side + 1), side), share(vertex / (side + 1), side)});
    });
    triangulateLattice(side, side, 0, draft.indices, falls);
    return std::move(draft.mesh);
}

Mesh makeFrustum(float bottomRadius, float topRadius, float height, std::size_t segments, std::size_t rings,
                 bool caps) {
    const vec2 top(topRadius, height / 2);
    const vec2 bottom(bottomRadius, -height / 2);
    const vec2 outward(normalizeOr({height, bottomRadius - topRadius, 0}, {1, 0, 0}));
    std::vector<ProfilePoint> profile = traced(
        rings, [&](double along) { return ProfilePoint{glm::mix(top, bottom, static_cast<float>(along)), outward}; });
    if (caps) {
        profile.insert(profile.begin(), {{{0, top.y}, {0, 1}}, {top, {0, 1}}});
        profile.insert(profile.end(), {{bottom, {0, -1}}, {{0, bottom.y}, {0, -1}}});
    }
    return withFlatCapUvs(
        revolve(profile, segments), [](vec3 normal) { return std::abs(normal.y) == 1; },
        std::max(bottomRadius, topRadius));
}

Mesh makeTorus(float radius, float tubeRadius, std::size_t segments, std::size_t sides) {
    return revolve(traced(sides,
                          [&](double along) {
                              const SineCosine angle = sineCosineOfTurns(along);
                              const vec2 normal(-angle.cosine, angle.sine);
                              return ProfilePoint{vec2(radius, 0) + normal * tubeRadius, normal};
                          }),
                   segments);
}

Mesh makeDisc(float radius, float innerRadius, std::size_t segments, std::size_t rings) {
    const auto profile = traced(rings, [&](double along) {
        return ProfilePoint{{glm::mix(innerRadius, radius, static_cast<float>(along)), 0}, {0, 1}};
    });
    return withFlatCapUvs(revolve(profile, segments), [](vec3) { return true; }, radius);
}

}  // namespace kiln
