// Bakes the outputs that are stored as bricks of cells: volumes and voxels.
#include <fmt/core.h>

#include "bake/baker.h"
#include "bake/baker_shared.h"
#include "bake/content.h"
#include "bake/prepared_model.h"
#include "bake/voxel_bricks.h"
#include "runtime/checksum.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

/// As `viewOf`, but in a sequence every layer of a volume is quantised by default.
formats::TableView viewOfVolumeLayers(const Attributes& layers, const BakeSettings& settings) {
    formats::TableView table = viewOf(layers, settings);
    for (formats::ColumnView& layer : table.columns) {
        if (settings.timeline && !settings.precision.contains(layer.name)) {
            layer.precision = layer.name == "distance" ? defaultPositionPrecision : defaultLayerPrecision;
        }
    }
    return table;
}

}  // namespace

void Baker::placeCells(const runtime::Cells& cells, const std::string& frameContent) {
    runtime::Output& output = baked_.stored.output;
    const runtime::Cells previousCells = output.cells.value_or(cells);
    output.cells = cells;
    if (cells != previousCells) {
        throw CookError("its grid cannot move or change with time",
                        "for voxels, stamp what moves into a `voxels.grid`");
    }

    const auto [x, y, z] = cells.corner;
    extendContentHash(output, fmt::format(" {} {} {} {} {}", frameContent, cells.edge, x, y, z));
}

void Baker::addVolume(const Volume& volume) {
    beginFrame(runtime::OutputKind::Volume, /*streamCount=*/1);
    expectKeptAttributes(volume.layers);
    const Attributes layers = keptAttributes(volume.layers, *settings_, {"distance"});
    expectFinite(Geometry(layers));

    const vec3 corner = volume.origin - volume.cell / 2;
    runtime::Cells cells{.edge = volume.cell, .corner = {corner.x, corner.y, corner.z}};
    if (volume.surface) {
        cells.band = volume.surface->band;
    }
    const std::string bricksHash = runtime::fingerprint(std::as_bytes(std::span(volume.bricks)));
    placeCells(cells, contentOf(layers) + bricksHash);

    materials_.add(settings_->material);
    bounds_.add(volume.bounds());

    std::vector<runtime::Cell> bricks;
    bricks.reserve(volume.bricks.size());
    for (const ivec3 firstCell : volume.bricks) {
        bricks.push_back({firstCell.x, firstCell.y, firstCell.z});
    }
    streams_[0].sequence.addVolume(bricks, viewOfVolumeLayers(layers, *settings_));
}

void Baker::addVoxels(const Voxels& voxels) {
    beginFrame(runtime::OutputKind::Voxels, /*streamCount=*/1);

    runtime::Output& output = baked_.stored.output;
    if (frames_ > 0 && output.palette != voxels.palette) {
        throw CookError("a palette cannot change with time", "give each colour a slot of its own");
    }
    output.palette = voxels.palette;

    const CellGrid& grid = voxels.grid;
    const runtime::Cells cells{.edge = grid.cell,
                               .corner = {grid.corner.x, grid.corner.y, grid.corner.z},
                               .size = {grid.counts.x, grid.counts.y, grid.counts.z}};
    const std::string slotsHash = runtime::fingerprint(std::as_bytes(voxels.slots.span()));
    const std::string paletteHash = runtime::fingerprint(std::as_bytes(std::span(voxels.palette)));
    std::string bricksHash;
    if (voxels.isSparse()) {
        bricksHash = runtime::fingerprint(std::as_bytes(voxels.bricks.span()));
    }
    placeCells(cells, slotsHash + paletteHash + bricksHash);

    BrickedVoxels bricked = splitIntoBricks(voxels);
    bounds_.add(bricked.bounds);
    streams_[0].sequence.addVoxels(std::move(bricked.bricks));
}

}  // namespace kiln
