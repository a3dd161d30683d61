#include "bake/baker.h"

#include <fmt/core.h>

#include "bake/content.h"
#include "bake/prepared_model.h"
#include "common/format_error.h"
#include "common/imported_model.h"
#include "gltf/glb_writer.h"
#include "image/image_file.h"
#include "math/parallel.h"
#include "math/portable.h"
#include "ops/geo/instances.h"
#include "ops/image/codec.h"
#include "ops/mesh/select.h"
#include "ops/mesh/simplify.h"
#include "runtime/checksum.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

using runtime::OutputKind;
namespace holds = graphs::holds;

/// Each path becomes a strand. A ribbon needs a closed path's first point again.
Attributes strandsOf(const Paths& paths, bool closeLoops) {
    std::vector<std::uint32_t> rows;
    std::vector<std::uint32_t> strands;
    for (std::uint32_t strand = 0; strand < paths.runs.size(); ++strand) {
        const Path& path = paths.runs[strand];
        for (std::uint32_t step = 0; step < path.count + (closeLoops && path.closed ? 1 : 0); ++step) {
            rows.push_back(path.row(step));
            strands.push_back(strand);
        }
    }
    Attributes points = gather(paths.points, rows);
    points.columns["strand"] = {Type::Int, {Words(strands)}};
    if (rows.size() != paths.points.size) {
        points.columns.erase("id");
    }
    return points;
}

/// A box that holds the points as they are drawn.
Box drawnBounds(const Attributes& points, runtime::Draw draw) {
    if (points.size == 0 || !points.has("position")) {
        return {};
    }
    Box box = boundsOf(points.at("position"));
    if (draw == runtime::Draw::Streak && (points.has("tail") || points.has("velocity"))) {
        const Box speeds = boundsOf(points.at(points.has("tail") ? "tail" : "velocity"));
        const Box tails = points.has("tail") ? speeds : Box{speeds.max / -60.0F, speeds.min / -60.0F};
        box.add({box.min + tails.min, box.max + tails.max});
    }
    const float width = points.has("size") ? rangeOf(points.at("size").floats()).high
                                           : graphs::findStandardAttribute("size")->defaults[0];
    const float reach = draw == runtime::Draw::Light ? 0 : std::max(width / 2, 0.0F);
    return {box.min - reach, box.max + reach};
}

}  // namespace

Baker::Stream::Stream(const Store& store)
    : object(store), sequence([this](std::span<const std::byte> bytes) { object.write(bytes); }, parallelEach) {}

Baker::Baker(const BakeSettings& settings, MaterialSources materials, const Store& store, bool reuse)
    : settings_(&settings),
      store_(&store),
      materials_(materials, store),
      levelOptions_{settings.timeline ? nullptr : &store, reuse, {}} {
    levelOptions_.isTextured = [sources = std::move(materials)](const MaterialRef& material) {
        const auto source = sources.find({material.graph, material.name});
        return source != sources.end() && source->second.file
                   ? !source->second.file->textures.empty()
                   : material.imported && !material.imported->textures.empty();
    };
}

std::string Baker::version() {
    return fmt::format("bake 1, {}, {}, {}, {}", formats::glbCodec(), formats::SequenceWriter::codec(),
                       formats::pngCodec(), simplifierVersion());
}

void Baker::add(const Value& value) {
    const auto fail = [&](const std::string& message, const std::string& suggestion) {
        const std::string frame = settings_->timeline ? fmt::format(", frame {}", frames_) : "";
        throw graphs::InputError(settings_->location, fmt::format("output `{}`{}: {}", settings_->name, frame, message),
                                 suggestion);
    };
    try {
        if (const ImagePtr image = value.image()) {
            addImage(*image);
        } else if (const TerrainPtr terrain = value.terrain()) {
            addTerrain(*terrain);
        } else if (const FieldPtr field = value.field()) {
            addField(*field);
        } else if (const VolumePtr volume = value.volume()) {
            addVolume(*volume);
        } else if (const VoxelsPtr voxels = value.voxels()) {
            addVoxels(*voxels);
        } else if ((value.contents() & holds::model) != 0) {
            addModel(*value.geometry());
        } else {
            addPoints(*value.geometry());
        }
    } catch (const CookError& error) {
        fail(error.what(), error.suggestion);
    } catch (const formats::FormatError& error) {
        fail(error.what(), "");
    }
    ++frames_;
}

void Baker::begin(OutputKind kind, std::size_t streams) {
    runtime::Output& output = baked_.stored.output;
    if (frames_ > 0 && output.kind != kind) {
        throw CookError(fmt::format("it changes from {} to {}", nameOf(output.kind), nameOf(kind)),
                        "give each its own output");
    }
    if (kind != OutputKind::Image && settings_->asData) {
        throw CookError("a texture must be an image");
    }
    if (kind != OutputKind::Model && !settings_->lods.empty()) {
        throw CookError(fmt::format("`lods` is for models, not for {}", nameOf(kind)));
    }
    if (kind != OutputKind::Points && (settings_->draw != runtime::Draw::Sprite ||
                                       (kind != OutputKind::Volume && !settings_->material.name.empty()))) {
        throw CookError("`draw` and `material` are for points", "a mesh gets its materials from `mesh.material`");
    }
    output.kind = kind;
    output.levels.resize(1 + settings_->lods.size());
    while (streams_.size() < streams) {
        streams_.emplace_back(*store_);
    }
}

void Baker::expectKeptAttributes(const Geometry& geometry) const {
    std::set<std::string> wanted = settings_->keep.value_or(std::set<std::string>());
    std::ranges::for_each(settings_->precision, [&](const auto& entry) { wanted.insert(entry.first); });
    for (const Geometry* shape : shapesIn(geometry)) {
        for (const Attributes* elements : shape->elements()) {
            std::erase_if(wanted, [&](const std::string& name) {
                return elements->has(name) || graphs::findStandardAttribute(name) != nullptr;
            });
        }
    }
    if (!wanted.empty()) {
        throw CookError(fmt::format("there is no attribute `{}` to keep", *wanted.begin()));
    }
}

void Baker::addImage(const Image& image) {
    if (settings_->timeline) {
        throw CookError("an image cannot depend on time",
                        "lay the frames out in one image with `graph.call` and `image.atlas`");
    }
    begin(OutputKind::Image, 0);
    runtime::Output& output = baked_.stored.output;
    output.content = contentOf(image);
    output.levels[0].file = store_->put(runtime::bytesOf(encodeImage(image, settings_->asData.value_or(image.isData))));
}

void Baker::addPoints(const Geometry& geometry) {
    begin(OutputKind::Points, 1);
    expectKeptAttributes(geometry);
    Geometry loose = geometry;
    if (loose.paths) {
        loose.paths->points = strandsOf(*loose.paths, settings_->draw == runtime::Draw::Ribbon);
    }
    const Attributes points = keptAttributes(loosePoints(loose), *settings_, {});
    bounds_.add(drawnBounds(points, settings_->draw));
    addRows(points);
}

void Baker::addTerrain(Terrain terrain) {
    begin(OutputKind::Terrain, 1);
    for (const auto& [name, type] : derivedLayers()) {
        if (name == "position" || (settings_->keep ? settings_->keep->contains(name) : name == "normal")) {
            terrain.layers.columns[name] = terrain.layer(name);
        }
    }
    const Terrain inner = terrain.withoutMargin();
    const runtime::Grid grid{static_cast<std::uint32_t>(inner.columns), static_cast<std::uint32_t>(inner.rows),
                             inner.cell};
    if (std::exchange(baked_.stored.output.grid, grid).value_or(grid) != grid) {
        throw CookError("a terrain cannot change its size or cell with time");
    }
    expectKeptAttributes(inner.layers);
    bounds_.add(boundsOf(inner.layers.at("position")));
    addRows(keptAttributes(inner.layers, *settings_, {"position", "height"}));
}

void Baker::addField(const Field& field) {
    begin(OutputKind::Field, 1);
    const Lattice wanted = field.lattice.value_or(latticeAround(field));
    auto& stored = baked_.stored.output.lattice;
    if (!stored) {
        const auto& [low, high] = wanted.box;
        stored = {wanted.samples, {{low.x, low.y, low.z}, {high.x, high.y, high.z}}};
        bounds_ = wanted.box;
    }
    // Effects may move, but the lattice stays as it is in the first frame.
    Attributes samples = pointsOf(Lattice{bounds_, stored->samples});
    samples.columns["velocity"] = field.at(samples.at("position"));
    expectKeptAttributes(samples);
    addRows(keptAttributes(samples, *settings_, {"velocity"}));
}

void Baker::placeCells(const runtime::Cells& cells, const std::string& content) {
    runtime::Output& output = baked_.stored.output;
    if (std::exchange(output.cells, cells).value_or(cells) != cells) {
        throw CookError("its grid cannot move or change with time",
                        "for voxels, stamp what moves into a `voxels.grid`");
    }
    output.content = runtime::fingerprint(runtime::bytesOf(fmt::format(
        "{} {} {} {} {} {}", output.content, content, cells.edge, cells.corner[0], cells.corner[1], cells.corner[2])));
}

void Baker::addVolume(const Volume& volume) {
    begin(OutputKind::Volume, 1);
    expectKeptAttributes(volume.layers);
    const Attributes layers = keptAttributes(volume.layers, *settings_, {"distance"});
    expectFinite(Geometry(layers));
    const vec3 corner = volume.origin - volume.cell / 2;
    placeCells({volume.cell, {corner.x, corner.y, corner.z}, {}, volume.surface ? volume.surface->band : 0},
               contentOf(layers) + runtime::fingerprint(std::as_bytes(std::span(volume.bricks))));
    materials_.indexOf(settings_->material);
    bounds_.add(volume.bounds());
    formats::TableView cells = viewOf(layers, *settings_);
    for (formats::ColumnView& layer : cells.columns) {
        layer.precision = !settings_->timeline || settings_->precision.contains(layer.name) ? layer.precision
                          : layer.name == "distance"                                        ? defaultPositionPrecision
                                                                                            : defaultLayerPrecision;
    }
    std::vector<runtime::Cell> bricks(volume.bricks.size());
    std::ranges::transform(volume.bricks, bricks.begin(),
                           [](ivec3 first) { return runtime::Cell{first.x, first.y, first.z}; });
    streams_[0].sequence.addVolume(bricks, cells);
}

void Baker::addVoxels(const Voxels& voxels) {
    begin(OutputKind::Voxels, 1);
    const CellGrid& grid = voxels.grid;
    if (std::exchange(baked_.stored.output.palette, voxels.palette) != voxels.palette && frames_ > 0) {
        throw CookError("a palette cannot change with time", "give each colour a slot of its own");
    }
    const std::span palette = std::as_bytes(std::span(voxels.palette));
    placeCells(
        {grid.cell, {grid.corner.x, grid.corner.y, grid.corner.z}, {grid.counts.x, grid.counts.y, grid.counts.z}},
        runtime::fingerprint(std::as_bytes(voxels.slots.span())) + runtime::fingerprint(palette));
    runtime::sequence::VoxelBricks bricks;
    forEachPlace(ivec3(0), {(grid.counts.x - 1) / brickSide, grid.counts.y - 1, grid.counts.z - 1}, [&](ivec3 row) {
        row.x *= brickSide;
        const auto slots = voxels.slots.span().subspan(
            grid.indexOf(row), static_cast<std::size_t>(std::min(brickSide, grid.counts.x - row.x)));
        if (const auto filled = std::ranges::find_if(slots, std::identity()); filled != slots.end()) {
            std::ranges::copy(slots,
                              &bricks[{row.x, row.y & ~7, row.z & ~7}].at(static_cast<std::size_t>(row.y % 8) * 8 +
                                                                          static_cast<std::size_t>(row.z % 8) * 64));
            const auto end = std::find_if(slots.rbegin(), slots.rend(), std::identity()).base();
            bounds_.add({grid.corner + vec3(row + ivec3(filled - slots.begin(), 0, 0)) * grid.cell,
                         grid.corner + vec3(row + ivec3(end - slots.begin(), 1, 1)) * grid.cell});
        }
    });
    streams_[0].sequence.addVoxels(std::move(bricks));
}

void Baker::addRows(Attributes rows) {
    rows.columns["id"] = rows.get("id");
    expectFinite(Geometry(rows));
    if (settings_->timeline) {
        expectUniqueIds(rows);
    }
    materials_.indexOf(settings_->material);
    std::string& content = baked_.stored.output.content;
    content = runtime::fingerprint(runtime::bytesOf(content + contentOf(rows)));
    streams_[0].sequence.addPoints(viewOf(rows, *settings_));
}

void Baker::addModel(const Geometry& model) {
    begin(OutputKind::Model, settings_->timeline ? 1 + settings_->lods.size() : 0);
    expectKeptAttributes(model);
    expectFinite(model);
    const Geometry kept = mapShapes(model, [&](Geometry shape) {
        if (shape.points || shape.paths) {
            throw CookError("it mixes a model with points or paths", "give each its own output");
        }
        if (shape.mesh) {
            shape.mesh->vertices = keptAttributes(shape.mesh->vertices, *settings_, {"position"});
        }
        if (shape.instances) {
            shape.instances->points =
                keptAttributes(shape.instances->points, *settings_, {"position", "rotation", "scale"});
            expectUniqueIds(settings_->timeline ? shape.instances->points : Attributes());
        }
        return shape;
    });
    runtime::Output& output = baked_.stored.output;
    output.content = runtime::fingerprint(runtime::bytesOf(output.content + contentOf(kept)));

    std::vector<Warning> warnings;
    const std::vector<ModelLevel> levels = buildLevels(model, *settings_, levelOptions_, warnings);
    if (baked_.warnings.empty()) {
        baked_.warnings = warnings;
    }
    for (const ModelLevel& level : levels) {
        constexpr double bytesForGltfNode = 2000;
        expectMemory(settings_->timeline ? 0 : countPlaced(level.geometry, bytesForGltfNode, 0));
        PreparedModel::listMaterials(level.geometry, materials_);
        bounds_.add(boundsOf(level.geometry));
    }
    baked_.stored.layouts.resize(settings_->timeline ? 0 : levels.size());
    parallelEach(levels.size(), [&](std::size_t index) {
        runtime::Level& level = output.levels[index];
        level.distance = index > 0 ? settings_->lods[index - 1].distance : 0;
        level.triangles = std::max(level.triangles, levels[index].triangles);
        level.error = std::max(level.error, levels[index].error);
        const PreparedModel prepared(levels[index].geometry, *settings_, materials_);
        if (settings_->timeline) {
            streams_[index].sequence.addModel(prepared.shapes());
        } else {
            writeStill(prepared.shapes(), index);
        }
    });
}

void Baker::writeStill(std::span<const formats::ShapeView> shapes, std::size_t level) {
    std::vector<runtime::FileBytes> textures;
    const auto texture = [&](const Blob& blob) { return textures.emplace_back(store_->require(blob)).bytes; };
    ObjectWriter object(*store_);
    baked_.stored.layouts[level] =
        formats::writeGlb({settings_->name, settings_->origin, shapes, materials_.all(), texture},
                          [&](std::span<const std::byte> bytes) { object.write(bytes); });
    baked_.stored.output.levels[level].file = object.finish();
}

Baked Baker::finish() {
    runtime::Output& output = baked_.stored.output;
    for (std::size_t level = 0; level < streams_.size(); ++level) {
        streams_[level].sequence.finish();
        output.levels[level].file = streams_[level].object.finish();
    }
    const Timeline timeline = settings_->timeline.value_or(Timeline());
    output.name = settings_->name;
    output.animated = settings_->timeline.has_value();
    output.frames = timeline.frames;
    output.fps = timeline.fps;
    output.loop = timeline.loop;
    output.origin = settings_->origin;
    output.draw = settings_->draw;
    output.materials = materials_.all();
    if (!bounds_.empty()) {
        // Quantised positions may stand just outside the true ones.
        const float slack = !output.animated                            ? 0
                            : settings_->precision.contains("position") ? settings_->precision.at("position")
                                                                        : defaultPositionPrecision;
        constexpr float largest = std::numeric_limits<float>::max();
        const Box box{glm::max(bounds_.min - slack, -largest), glm::min(bounds_.max + slack, largest)};
        output.bounds = {{box.min.x, box.min.y, box.min.z}, {box.max.x, box.max.y, box.max.z}};
    }
    return std::move(baked_);
}

}  // namespace kiln
