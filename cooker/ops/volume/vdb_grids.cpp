#include "ops/volume/vdb_grids.h"

#include <fmt/core.h>

#include "system/module.h"
#include "text/suggest.h"
#include "values/cook_error.h"

namespace kiln {

const VdbModule& openVdb() { return system::module<VdbModule>(); }
std::string openVdbVersion() { return "OpenVDB " KILN_OPENVDB_VERSION " on " KILN_PROCESSOR; }

VdbGrid gridOf(const Volume& volume, const std::string& layer) {
    VdbGrid grid{layer,         volume.cell,
                 volume.origin, volume.surface && layer == "distance" ? volume.surface->band : 0,
                 volume.bricks, {}};
    const Column& column = volume.layers.at(layer);
    for (std::size_t component = 0; component < column.width(); ++component) {
        grid.components.emplace_back(column.floats(component).begin(), column.floats(component).end());
    }
    return grid;
}

Volume volumeOf(std::span<const VdbGrid> grids, const Surface& origins) {
    std::vector<ivec3> bricks;
    std::ranges::for_each(
        grids, [&](const VdbGrid& grid) { bricks.insert(bricks.end(), grid.bricks.begin(), grid.bricks.end()); });
    orderBricks(bricks);

    Attributes layers{bricks.size() * brickCells, {}};
    for (const VdbGrid& grid : grids) {
        Column& column = layers.columns[grid.band > 0       ? "distance"
                                        : grid.name.empty() ? "density"
                                                            : grid.name] =
            layers.get("", graphs::floatsOfWidth(grid.components.size()));
        for (std::size_t component = 0; component < column.width(); ++component) {
            float* values = column.editFloats(component);
            for (std::size_t brick = 0; brick < grid.bricks.size(); ++brick) {
                const std::size_t place = findBrick(bricks, grid.bricks[brick]);
                std::copy_n(&grid.components[component][brick * brickCells], brickCells, values + place * brickCells);
            }
        }
    }
    const VdbGrid& first = grids.front();
    return {first.cell, first.origin, std::move(bricks), std::move(layers),
            first.band > 0 ? std::optional(Surface{first.band, origins.sources, origins.drift}) : std::nullopt};
}

Volume importVdb(const std::string& file, const std::string& name) {
    std::vector<VdbGrid> grids;
    try {
        grids = openVdb().read(file, memoryLimit() / (brickCells * 40));
    } catch (const std::invalid_argument& error) {
        throw CookError(fmt::format("cannot read the file: {}", error.what()), "", "file");
    }
    const std::vector<std::string> names = graphs::namesIn(grids);
    std::erase_if(grids, [&](const VdbGrid& grid) { return !name.empty() && grid.name != name; });
    if (grids.empty()) {
        throw CookError(
            name.empty() ? "the file has no grid of floats or vectors" : fmt::format("the file has no grid `{}`", name),
            graphs::suggestFrom(name, names, "grids"), "file");
    }
    const auto levelSet = std::ranges::find_if(grids, [](const VdbGrid& grid) { return grid.band > 0; });
    for (const VdbGrid& grid : levelSet == grids.end() ? std::span(grids) : std::span<VdbGrid>()) {
        const auto* standard = graphs::findStandardAttribute(grid.name);
        if (grid.cell != grids[0].cell || grid.origin != grids[0].origin ||
            (standard != nullptr && standard->type != graphs::floatsOfWidth(grid.components.size()))) {
            throw CookError(
                fmt::format(
                    "the grid `{}` has other cells than the first, or another type than the attribute of its name",
                    grid.name),
                "pick one with `grid`", "file");
        }
    }
    Volume volume = levelSet != grids.end() ? volumeOf({&*levelSet, 1}) : volumeOf(grids);
    std::ranges::for_each(volume.layers.columns, [](const auto& layer) { expectFinite(layer.second, layer.first); });
    return volume;
}

}  // namespace kiln
