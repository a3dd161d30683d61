#include "ops/volume/coverage.h"

#include "ops/geo/instances.h"
#include "ops/mesh/measure.h"
#include "ops/volume/capsules.h"

namespace kiln {
namespace {

using Cells = std::vector<std::uint32_t>;

void add(Cells& cells, const CellGrid& grid, ivec3 place) {
    cells.push_back(static_cast<std::uint32_t>(grid.indexOf(place)));
}

ivec3 placeAt(const CellGrid& grid, vec3 point) {
    return glm::floor(glm::clamp((point - grid.corner) / grid.cell, vec3(-1), vec3(grid.counts)));
}

template <class Test>
Cells cellsWhere(const CellGrid& grid, const Box& box, const Test& test) {
    Cells cells;
    const auto [first, last] = grid.cellsIn(box);
    forEachPlace(first, last, [&](ivec3 place) { test(grid.centreOf(place)) ? add(cells, grid, place) : void(); });
    return cells;
}

/// Counts how often the mesh winds around each cell, along rows in X.
Cells cellsInside(const Mesh& mesh, const CellGrid& grid) {
    std::vector<std::int16_t> steps(grid.size());
    const auto positions = mesh.vertices.positions();
    for (std::size_t at = 0; at < mesh.indices.size(); at += 3) {
        const std::array corners{positions[mesh.indices[at]], positions[mesh.indices[at + 1]],
                                 positions[mesh.indices[at + 2]]};
        Box box;
        std::ranges::for_each(corners, [&](vec3 corner) { box.add(corner); });
        const auto [first, last] = grid.cellsIn({box.min - grid.cell, box.max + grid.cell});
        forEachPlace({0, first.y, first.z}, {0, last.y, last.z}, [&](ivec3 row) {
            // Nudged off any edge. Swapping an edge's ends gives exactly the opposite side, so no row slips through.
            const glm::dvec3 ray = glm::dvec3(grid.centreOf(row)) + glm::dvec3(0, 1.41e-6, 1.73e-6) * double{grid.cell};
            const auto side = [&](vec3 a, vec3 b) {
                return (a.y - ray.y) * (b.z - ray.z) - (a.z - ray.z) * (b.y - ray.y);
            };
            const glm::dvec3 weights(side(corners[1], corners[2]), side(corners[2], corners[0]),
                                     side(corners[0], corners[1]));
            if (weights.x * weights.y > 0 && weights.x * weights.z > 0) {
                const double x =
                    glm::dot(weights, {corners[0].x, corners[1].x, corners[2].x}) / (weights.x + weights.y + weights.z);
                row.x = static_cast<int>(std::clamp(std::ceil((x - ray.x) / grid.cell), 0.0, 2e9));
                if (grid.holds(row)) {
                    steps[grid.indexOf(row)] =
                        static_cast<std::int16_t>(steps[grid.indexOf(row)] + (weights.x > 0 ? -1 : 1));
                }
            }
        });
    }
    Cells cells;
    int winding = 0;
    forEachPlace(ivec3(0), grid.counts - 1, [&](ivec3 place) {
        winding = (place.x > 0 ? winding : 0) + steps[grid.indexOf(place)];
        winding != 0 ? add(cells, grid, place) : void();
    });
    return cells;
}

/// Halves the longest side until the triangle is smaller than a cell.
void markTriangle(std::array<vec3, 3> corners, const CellGrid& grid, std::vector<bool>& marks) {
    Box box;
    std::ranges::for_each(corners, [&](vec3 corner) { box.add(corner); });
    if (!box.touches(grid.box())) {
        return;
    }
    const auto side = [&](std::size_t from) { return glm::distance(corners.at(from), corners.at((from + 1) % 3)); };
    std::ranges::rotate(corners, corners.begin() + (side(0) >= std::max(side(1), side(2)) ? 0
                                                    : side(1) >= side(2)                  ? 1
                                                                                          : 2));
    const vec3 middle = (corners[0] + corners[1]) / 2.0F;
    if (side(0) > 0.6F * grid.cell && middle != corners[0] && middle != corners[1]) {
        markTriangle({corners[0], middle, corners[2]}, grid, marks);
        markTriangle({middle, corners[1], corners[2]}, grid, marks);
        return;
    }
    // A face on the border between two cells belongs to the one behind it.
    const vec3 inward =
        normalizeOr(glm::cross(corners[2] - corners[0], corners[1] - corners[0]), vec3(0)) * (1e-3F * grid.cell);
    if (const ivec3 place = placeAt(grid, (corners[0] + corners[1] + corners[2]) / 3.0F + inward); grid.holds(place)) {
        marks[grid.indexOf(place)] = true;
    }
}

Cells cellsOnSurface(const Mesh& mesh, const CellGrid& grid) {
    std::vector<bool> marks(grid.size());
    const auto positions = mesh.vertices.positions();
    for (std::size_t at = 0; at < mesh.indices.size(); at += 3) {
        markTriangle({positions[mesh.indices[at]], positions[mesh.indices[at + 1]], positions[mesh.indices[at + 2]]},
                     grid, marks);
    }
    Cells cells;
    forEachPlace(ivec3(0), grid.counts - 1,
                 [&](ivec3 place) { marks[grid.indexOf(place)] ? add(cells, grid, place) : void(); });
    return cells;
}

Coverage underCapsules(const Capsules& all, const CellGrid& grid) {
    Cells cells;
    Cells owners;
    std::vector<float> depths;
    for (const Capsule& capsule : all.capsules) {
        const ivec3 own = placeAt(grid, capsule.from);
        const float thinnest = capsule.from != capsule.to ? 0.62F * grid.cell : 0;
        const auto [first, last] = grid.cellsIn(capsule.bounds(grid.cell));
        forEachPlace(first, last, [&](ivec3 place) {
            const auto [distance, radius] = capsule.measure(grid.centreOf(place));
            if (distance < std::max(radius, thinnest) || place == own) {
                add(cells, grid, place);
                owners.push_back(capsule.row);
                depths.push_back(1 - distance / std::max(radius, grid.cell));
            }
        });
        expectMemory(static_cast<double>(cells.size()) * 100);
    }
    Attributes attributes = gather(all.points, owners);
    std::ranges::copy(depths, attributes.create<1>("depth").components[0]);
    return {std::move(cells), std::move(attributes)};
}

Coverage withinVolume(const Volume& volume, const CellGrid& grid) {
    const float* main = volume.layers.at(volume.mainLayer()).floats().data();
    const auto isFilled = [&](vec3 centre) {
        return volume.surface ? volume.sample(main, centre) < 0
                              : std::ranges::any_of(
                                    volume.layers.columns,
                                    [&](const auto& layer) {
                                        return layer.second.type == Type::Float &&
                                               volume.sample(layer.second.floats().data(), centre) > 0.01F;
                                    });
    };
    Coverage coverage{cellsWhere(grid, volume.bounds(), isFilled), {}};
    coverage.attributes.size = coverage.cells.size();
    for (const auto& [name, layer] : volume.layers.columns) {
        Column& column = coverage.attributes.columns[name] = Column::make(layer.type, coverage.cells.size());
        for (std::size_t component = 0; component < layer.width(); ++component) {
            std::ranges::transform(coverage.cells, column.editFloats(component),
                                   [&, values = layer.floats(component).data()](std::uint32_t cell) {
                                       return volume.sample(values, grid.centreOf(grid.placeOf(cell)));
                                   });
        }
    }
    return coverage;
}

Coverage withinVoxels(const Voxels& voxels, const CellGrid& grid) {
    Cells slots;
    Cells cells = cellsWhere(grid, voxels.grid.box(), [&](vec3 centre) {
        const ivec3 place = placeAt(voxels.grid, centre);
        const std::uint32_t slot = voxels.grid.holds(place) ? voxels.slots[voxels.grid.indexOf(place)] : 0;
        slots.insert(slots.end(), slot != 0 ? 1 : 0, slot);
        return slot != 0;
    });
    return {std::move(cells), {slots.size(), {{"slot", {Type::Int, {Words(slots)}}}}}};
}

Box boxOf(const Terrain& terrain) { return boundsOf(terrain.withoutMargin().layer("position")); }

Coverage ofGeometry(const Geometry& geometry, const CellGrid& grid, const CoverageOptions& options) {
    Coverage coverage = underCapsules(capsulesOf(geometry, options.streaks), grid);
    if (geometry.mesh || geometry.instances) {
        const Mesh mesh = surfaceOf(geometry);
        const Cells cells =
            options.solid && countOpenEdges(mesh) == 0 ? cellsInside(mesh, grid) : cellsOnSurface(mesh, grid);
        coverage.cells.insert(coverage.cells.end(), cells.begin(), cells.end());
        Attributes deep{cells.size(), {}};
        std::fill_n(deep.create<1>("depth").components[0], deep.size, 1.0F);
        coverage.attributes = concatenate(std::array{coverage.attributes, deep});
    }
    return coverage;
}

}  // namespace

Coverage coverageOf(const Value& shape, const CellGrid& grid, const CoverageOptions& options) {
    Coverage coverage;
    if (const TerrainPtr terrain = shape.terrain()) {
        Box box = boxOf(*terrain);
        box.min.y = grid.corner.y;
        const Column& heights = terrain->layers.at("height");
        coverage.cells = cellsWhere(grid, box, [&](vec3 centre) {
            return centre.y < std::bit_cast<float>(terrain->at({centre.x, centre.z}).of(heights, 0));
        });
    } else {
        coverage = shape.volume()   ? withinVolume(*shape.volume(), grid)
                   : shape.voxels() ? withinVoxels(*shape.voxels(), grid)
                                    : ofGeometry(*shape.geometry(), grid, options);
    }
    Attributes& attributes = coverage.attributes;
    attributes.size = coverage.cells.size();
    const auto positions = attributes.create<3>("position");
    for (std::size_t row = 0; row < attributes.size; ++row) {
        positions.set(row, grid.centreOf(grid.placeOf(coverage.cells[row])));
    }
    if (!attributes.has("depth")) {
        std::fill_n(attributes.create<1>("depth").components[0], attributes.size, 1.0F);
    }
    return coverage;
}

Box extentOf(const Value& shape, bool streaks) {
    if (!shape.geometry()) {
        return shape.volume()   ? shape.volume()->bounds()
               : shape.voxels() ? shape.voxels()->grid.box()
                                : boxOf(*shape.terrain());
    }
    Box box = boundsOf(*shape.geometry());
    std::ranges::for_each(capsulesOf(*shape.geometry(), streaks).capsules,
                          [&](const Capsule& capsule) { box.add(capsule.bounds(0)); });
    return box;
}

}  // namespace kiln
