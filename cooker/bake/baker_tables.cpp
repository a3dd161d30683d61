// Bakes the outputs that are stored as a table of points: points, terrains and fields.
#include "bake/baker.h"
#include "bake/baker_shared.h"
#include "bake/content.h"
#include "bake/drawn_points.h"
#include "bake/prepared_model.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

/// Of the layers that a terrain derives from its heights, `position` is always stored, and `normal` is by default.
bool storesDerivedLayer(const std::string& name, const BakeSettings& settings) {
    if (name == "position") {
        return true;
    }
    if (settings.keep) {
        return settings.keep->contains(name);
    }
    return name == "normal";
}

}  // namespace

void Baker::addPoints(const Geometry& geometry) {
    beginFrame(runtime::OutputKind::Points, /*streamCount=*/1);
    expectKeptAttributes(geometry);

    Geometry withStrands = geometry;
    if (withStrands.paths) {
        withStrands.paths->points = pathsAsStrands(*withStrands.paths, settings_->draw);
    }
    const Attributes points = keptAttributes(loosePoints(withStrands), *settings_, /*always=*/{});
    bounds_.add(drawnBounds(points, settings_->draw));
    addRows(points);
}

void Baker::addTerrain(Terrain terrain) {
    beginFrame(runtime::OutputKind::Terrain, /*streamCount=*/1);

    // Derived layers are computed before the margin is cut off, because they depend on neighbouring samples.
    for (const auto& [name, type] : derivedLayers()) {
        if (storesDerivedLayer(name, *settings_)) {
            terrain.layers.columns[name] = terrain.layer(name);
        }
    }
    const Terrain inner = terrain.withoutMargin();

    runtime::Output& output = baked_.stored.output;
    const runtime::Grid grid{.columns = static_cast<std::uint32_t>(inner.columns),
                             .rows = static_cast<std::uint32_t>(inner.rows),
                             .cell = inner.cell};
    const runtime::Grid previousGrid = output.grid.value_or(grid);
    output.grid = grid;
    if (grid != previousGrid) {
        throw CookError("a terrain cannot change its size or cell with time");
    }

    expectKeptAttributes(inner.layers);
    bounds_.add(boundsOf(inner.layers.at("position")));
    addRows(keptAttributes(inner.layers, *settings_, {"position", "height"}));
}

void Baker::addField(const Field& field) {
    beginFrame(runtime::OutputKind::Field, /*streamCount=*/1);

    // A field's effects may move, but its lattice stays as it is in the first frame.
    runtime::Output& output = baked_.stored.output;
    const Lattice wanted = field.lattice.value_or(latticeAround(field));
    if (!isFiniteVector(wanted.box.size())) {
        throw CookError("the box in which it is sampled is too large for a 32-bit float", "give it a `field.grid`");
    }
    if (!output.lattice) {
        output.lattice = runtime::Lattice{wanted.samples, toStoredBounds(wanted.box)};
        bounds_ = wanted.box;
    }

    Attributes samples = pointsOf(Lattice{bounds_, output.lattice->samples});
    samples.columns["velocity"] = field.at(samples.at("position"));
    expectKeptAttributes(samples);
    addRows(keptAttributes(samples, *settings_, {"velocity"}));
}

void Baker::addRows(Attributes rows) {
    // Ids are always stored, and `get` supplies the default ones.
    rows.columns["id"] = rows.get("id");
    expectFinite(Geometry(rows));
    if (settings_->timeline) {
        expectUniqueIds(rows);
    }

    materials_.add(settings_->material);
    extendContentHash(baked_.stored.output, contentOf(rows));
    streams_[0].sequence.addPoints(viewOf(rows, *settings_));
}

}  // namespace kiln
