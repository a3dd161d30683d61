#include "values/loaded.h"

#include "kiln/runtime/voxels.h"

namespace kiln {
namespace {

ivec3 placeOf(const runtime::Cell& cell) { return {cell[0], cell[1], cell[2]}; }
vec3 cornerOf(const runtime::Cells& cells) { return {cells.corner[0], cells.corner[1], cells.corner[2]}; }

}  // namespace

Attributes attributesIn(const runtime::Table& table) {
    Attributes attributes{table.rows, {}};
    for (const runtime::Column& packed : table.columns) {
        Column& column = attributes.columns[packed.name] = Column::make(static_cast<Type>(packed.type), table.rows);
        const auto* words = reinterpret_cast<const std::uint32_t*>(packed.bytes.data());
        for (std::size_t component = 0; component < column.width(); ++component) {
            std::uint32_t* out = column.components[component].edit();
            for (std::size_t row = 0; row < table.rows; ++row) {
                out[row] = words[row * column.width() + component];
            }
        }
    }
    return attributes;
}

Terrain terrainIn(const runtime::Output& output, const runtime::Frame& frame) {
    const runtime::Grid& grid = output.grid.value();
    Terrain terrain{grid.columns, grid.rows, grid.cell, 0, attributesIn(frame.points)};
    terrain.layers.columns.erase("position");
    return terrain;
}

Voxels voxelsIn(const runtime::Output& output, const runtime::Frame& frame) {
    const runtime::Cells& cells = output.cells.value();
    const CellGrid grid{cornerOf(cells), cells.edge, CellGrid::checkedCounts(placeOf(cells.size), 1)};
    Voxels voxels{grid, Array<std::uint8_t>(grid.size(), 0), output.palette};
    for (std::uint8_t* slots = voxels.slots.edit(); const auto& [cell, slot] : runtime::voxelsOf(frame)) {
        if (grid.holds(placeOf(cell))) {
            slots[grid.indexOf(placeOf(cell))] = slot;
        }
    }
    return voxels;
}

Volume volumeIn(const runtime::Output& output, const runtime::Frame& frame) {
    const runtime::Cells& cells = output.cells.value();
    std::vector<ivec3> bricks(frame.bricks.size());
    std::ranges::transform(frame.bricks, bricks.begin(), placeOf);
    return {cells.edge, cornerOf(cells) + cells.edge / 2, std::move(bricks), attributesIn(frame.cells),
            cells.band > 0 ? std::optional(Surface{cells.band}) : std::nullopt};
}

}  // namespace kiln
