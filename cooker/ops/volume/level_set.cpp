#include "ops/volume/level_set.h"

#include "math/parallel.h"
#include "ops/mesh/measure.h"
#include "ops/mesh/parts.h"
#include "ops/volume/capsules.h"
#include "ops/volume/vdb_grids.h"

namespace kiln {
namespace {

constexpr float bandCells = 3;

/// Clamps the distances, and drops the bricks that the surface does not come near.
Volume trimmed(const std::vector<ivec3>& bricks, Column distances, float cell, Surface surface) {
    float* values = distances.editFloats();
    std::vector<int> sides(bricks.size());
    parallelFor(
        bricks.size(),
        [&, band = surface.band](std::size_t brick) {
            const std::span own(values + brick * brickCells, brickCells);
            std::ranges::for_each(own, [&](float& value) { value = std::clamp(value, -band, band); });
            const auto [low, high] = std::ranges::minmax(own);
            sides[brick] = low == band ? 1 : high == -band ? -1 : 0;
        },
        64);
    // With a steep function the surface may pass just between two bricks.

    const auto facesOtherSide = [&](std::size_t brick) {
        bool found = false;
        forEachPlace(ivec3(-1), ivec3(1), [&](ivec3 step) {
            const ivec3 wanted = bricks[brick] + step * brickSide;
            if (const std::size_t next = findBrick(bricks, wanted); next < bricks.size()) {
                const ivec3 nearest = glm::clamp(bricks[brick] + 4 - wanted, 0, 7);
                found =
                    found ||
                    values[next * brickCells + static_cast<std::size_t>(nearest.x + 8 * nearest.y + 64 * nearest.z)] *
                            static_cast<float>(sides[brick]) <
                        0;
            }
        });
        return found;
    };
    std::vector<ivec3> kept;
    std::vector<float> keptValues;
    for (std::size_t brick = 0; brick < bricks.size(); ++brick) {
        if (sides[brick] == 0 || facesOtherSide(brick)) {
            kept.push_back(bricks[brick]);
            keptValues.insert(keptValues.end(), values + brick * brickCells, values + (brick + 1) * brickCells);
        }
    }
    Attributes layers{keptValues.size(), {}};
    std::ranges::copy(keptValues, layers.create<1>("distance").components[0]);
    return {cell, vec3(0), std::move(kept), std::move(layers), std::move(surface)};
}

/// A polynomial that is the plain minimum once the two are `blend` apart.
float smoothMinimum(float a, float b, float blend) {
    const float overlap = blend > 0 ? std::max(blend - std::abs(a - b), 0.0F) / blend : 0;
    return std::min(a, b) - overlap * overlap * blend / 4;
}

/// The parts have one cell size and origin.
Volume combined(std::span<const Volume> parts, Boolean mode, float blend, Surface surface) {
    std::vector<ivec3> bricks;
    std::ranges::for_each(
        parts, [&](const Volume& part) { bricks.insert(bricks.end(), part.bricks.begin(), part.bricks.end()); });
    orderBricks(bricks);
    Column distances = Column::make(Type::Float, bricks.size() * brickCells);
    parallelFor(
        bricks.size(),
        [&, all = distances.editFloats()](std::size_t brick) {
            float* values = all + brick * brickCells;
            for (const Volume& part : parts) {
                const float* own = part.distances();
                for (std::size_t index = 0; index < brickCells; ++index) {
                    const float next = part.at(own, cellOfBrick(bricks[brick], index));
                    // Beyond its band a part is not known to be near, so it melts into nothing.
                    const float width = std::abs(next) < part.surface->band ? blend : 0;
                    values[index] =
                        &part == parts.data() ? next
                        : mode == Boolean::Union
                            ? smoothMinimum(values[index], next, width)
                            : -smoothMinimum(-values[index], mode == Boolean::Subtract ? next : -next, width);
                }
            }
        },
        16);
    return trimmed(bricks, std::move(distances), parts[0].cell, std::move(surface));
}

/// OpenVDB takes all that cannot be reached from outside for solid.
Volume filled(const Mesh& mesh, float cell, const Surface& surface) {
    const glm::dvec3 size = glm::dvec3(boundsOf(mesh.vertices.at("position")).size() + 2 * surface.band) / double{cell};
    const double cells = std::min(size.x * size.y * size.z,
                                  (bulkOf(mesh).area / cell / cell + 12.0 * surface.band * surface.band / cell / cell) *
                                      (2 * surface.band / cell + brickSide));
    constexpr double bytesAlongRod = 18'000;  // For each cell of length, however thin it is.
    expectMemory(cells * 30 + size.x * size.y * size.z / brickCells * 4 + glm::length(size) * bytesAlongRod);
    const vec3 centre = boundsOf(mesh.vertices.at("position")).center();
    bricksOver({centre, centre}, cell);
    VdbSurface plain{std::vector<vec3>(mesh.vertices.size), {mesh.indices.begin(), mesh.indices.end()}, {}};
    std::ranges::generate(plain.points, [positions = mesh.vertices.positions(), row = std::size_t{0}]() mutable {
        return positions[row++];
    });
    const VdbGrid grid = openVdb().fromMesh(plain, cell, surface.band);
    return volumeOf({&grid, 1}, surface);
}

Volume fromSurface(const Mesh& mesh, float cell, const Surface& surface) {
    const std::vector<Shell> shells = shellsOf(mesh);
    Volume solid = filled(shells.empty() ? mesh : shells[0].mesh, cell, surface);
    for (std::size_t at = 1; at < shells.size(); ++at) {
        solid = combined(std::array{solid, filled(shells[at].mesh, cell, surface)},
                         shells[at].isCavity ? Boolean::Subtract : Boolean::Union, 0, surface);
    }
    return solid;
}

/// True distances out to `band`, measured anew from the surface if they did not reach that far.
Volume widened(const Volume& levelSet, float cell, float band) {
    const Surface& old = levelSet.surface.value();
    if (cell == levelSet.cell && band <= old.band * 1.001F && levelSet.origin == vec3(0)) {
        return levelSet;
    }
    VdbSurface found = openVdb().toMesh(gridOf(levelSet, "distance"));
    for (const auto& quad : found.quads) {
        found.triangles.insert(found.triangles.end(), {quad[0], quad[1], quad[2], quad[0], quad[2], quad[3]});
    }
    Mesh mesh{{found.points.size(), {}}, found.triangles};
    const auto positions = mesh.vertices.create<3>("position");
    for (std::size_t row = 0; row < found.points.size(); ++row) {
        positions.set(row, found.points[row]);
    }
    return fromSurface(mesh, cell, {band, old.sources, old.drift});
}

Column normalsOf(const Volume& levelSet) {
    Column normals = Column::make(Type::Vec3, levelSet.layers.size);
    parallelFor(normals.size(), [&, values = levelSet.distances(), out = edit<3>(normals)](std::size_t row) {
        const ivec3 place = cellOfBrick(levelSet.bricks[row / brickCells], row % brickCells);
        const auto slope = [&](ivec3 step) {
            return levelSet.at(values, place + step) - levelSet.at(values, place - step);
        };
        out.set(row, normalizeOr({slope({1, 0, 0}), slope({0, 1, 0}), slope({0, 0, 1})}, {0, 1, 0}));
    });
    return normals;
}

/// `amountOf` gives how far the surface moves outward at a row.
template <class AmountOf>
Volume pushedOut(const Volume& wide, float reach, const AmountOf& amountOf) {
    Column distances = wide.layers.at("distance");
    parallelFor(distances.size(),
                [&, values = distances.editFloats()](std::size_t row) { values[row] -= amountOf(row); });
    // Just short of a full band, so that `widened` measures these distances anew.
    return trimmed(wide.bricks, std::move(distances), wide.cell,
                   {0.998F * bandCells * wide.cell, wide.surface->sources, wide.surface->drift + reach});
}

}  // namespace

Volume levelSetOf(const Mesh& mesh, float cell) {
    return fromSurface(mesh, cell, {bandCells * cell, {std::make_shared<const Mesh>(mesh)}});
}

Volume levelSetAround(const Geometry& geometry, float cell) {
    const float band = bandCells * cell;
    const std::vector<Capsule> capsules = capsulesOf(geometry, false).capsules;
    std::map<std::tuple<int, int, int>, std::vector<const Capsule*>> near;
    for (const Capsule& capsule : capsules) {
        for (const ivec3 brick : bricksOver(capsule.bounds(band), cell)) {
            if (capsule.distanceTo((vec3(brick) + 3.5F) * cell) < band + 7 * cell) {
                near[{brick.z, brick.y, brick.x}].push_back(&capsule);
            }
        }
        expectMemory(static_cast<double>(near.size() * brickCells) * 8);
    }
    std::vector<ivec3> bricks;
    std::ranges::transform(near, std::back_inserter(bricks), [](const auto& entry) {
        return ivec3(std::get<2>(entry.first), std::get<1>(entry.first), std::get<0>(entry.first));
    });
    Column distances = Column::make(Type::Float, bricks.size() * brickCells);
    parallelFor(
        bricks.size(),
        [&, values = distances.editFloats()](std::size_t brick) {
            const auto& own = near.at({bricks[brick].z, bricks[brick].y, bricks[brick].x});
            for (std::size_t index = 0; index < brickCells; ++index) {
                float& value = values[brick * brickCells + index] = band;
                std::ranges::for_each(own, [&](const Capsule* capsule) {
                    value = std::min(value, capsule->distanceTo(vec3(cellOfBrick(bricks[brick], index)) * cell));
                });
            }
        },
        8);
    return trimmed(bricks, std::move(distances), cell, {band});
}

Volume levelSetWhere(const Code& distance, const Box& box, float cell) {
    constexpr std::size_t bricksAtOnce = 1024;
    const float band = bandCells * cell;
    const std::vector<ivec3> bricks = bricksOver({box.min - band, box.max + band}, cell);
    Column distances = Column::make(Type::Float, bricks.size() * brickCells);
    for (std::size_t first = 0; first < bricks.size(); first += bricksAtOnce) {
        const Column centres =
            centresOf(std::span(bricks).subspan(first, std::min(bricksAtOnce, bricks.size() - first)), cell, vec3(0));
        const Column own = distance.evaluate({centres.size(), {{"position", centres}}});
        parallelFor(centres.size(), [box, places = view<3>(centres), in = own.floats(),
                                     out = distances.editFloats() + first * brickCells](std::size_t row) {
            const vec3 beyond = glm::max(box.min - places[row], places[row] - box.max);
            out[row] = std::max({in[row], beyond.x, beyond.y, beyond.z});
        });
    }
    return trimmed(bricks, std::move(distances), cell, {band});
}

Volume combine(std::span<const VolumePtr> levelSets, Boolean mode, float blend) {
    const float cell = std::ranges::min(levelSets, {}, &Volume::cell)->cell;
    Surface surface{bandCells * cell};
    std::vector<Volume> parts;
    for (const VolumePtr& levelSet : levelSets) {
        // Where all are out of reach, melting must not bring the result back into the band.
        const Volume& part = parts.emplace_back(widened(*levelSet, cell, surface.band + 1.5F * blend));
        surface.sources.insert(surface.sources.end(), part.surface->sources.begin(), part.surface->sources.end());
        surface.drift = std::max(surface.drift, part.surface->drift + blend / 2);
    }
    surface.band = std::min(
        surface.band, std::ranges::min(parts, {}, [](const Volume& part) { return part.surface->band; }).surface->band);
    return combined(parts, mode, blend, std::move(surface));
}

Volume offset(const Volume& levelSet, float distance) {
    return pushedOut(widened(levelSet, levelSet.cell, bandCells * levelSet.cell + std::abs(distance)),
                     std::abs(distance), [distance](std::size_t) { return distance; });
}

Volume smoothed(const Volume& levelSet, int steps) {
    const VdbGrid grid = openVdb().smoothed(gridOf(levelSet, "distance"), steps);
    return volumeOf({&grid, 1}, {0, levelSet.surface->sources,
                                 levelSet.surface->drift + levelSet.cell * std::sqrt(static_cast<float>(steps))});
}

Volume displaced(const Volume& levelSet, const Code& amount, float reach) {
    const Volume wide = widened(levelSet, levelSet.cell, bandCells * levelSet.cell + reach);
    Attributes cells{wide.layers.size,
                     {{"position", centresOf(wide.bricks, wide.cell, wide.origin)}, {"normal", {Type::Vec3, {}}}}};
    if (amount.attributesRead(cells).contains("normal")) {
        cells.columns["normal"] = normalsOf(wide);
    }
    const Column amounts = amount.evaluate(cells);
    return pushedOut(wide, reach, [reach, each = amounts.floats()](std::size_t row) {
        return std::clamp(each[row], -reach, reach);
    });
}

}  // namespace kiln
