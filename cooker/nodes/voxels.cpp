#include "nodes/node.h"
#include "ops/volume/coverage.h"
#include "ops/volume/set.h"
#include "ops/voxels/faces.h"
#include "runtime/bytes.h"
#include "vox/vox_reader.h"

namespace kiln {
namespace {

using graphs::PortSpec;

enum class Stamp : std::uint8_t { Add, Carve, Paint };

constexpr graphs::Contents shapes = holds::geometry | holds::terrain | holds::volume | holds::voxels;
const graphs::AttributeTypes depth{{{"depth", Type::Float}}};

PortSpec cell() { return port::real("cell", "The edge of a voxel.").byDefault(0.1).within(1e-6, 1e6).in("metres"); }
PortSpec voxelsIn() { return port::value("in", holds::voxels, "The voxels."); }
const Voxels& voxelsOf(const Ports& ports) { return *ports["in"].values[0].voxels(); }

std::vector<PortSpec> withStampPorts(std::vector<PortSpec> own) {
    own.insert(own.end(),
               {port::expression("slot", Type::Int,
                                 "For each cell in the shape, by its `position`, `depth`, and a point's attributes or "
                                 "a volume's layers. 0 leaves the cell alone.")
                    .byDefault(1)
                    .within(0, 255),
                port::flag("solid", true, "A closed mesh fills its inside, not only the cells that it passes through."),
                port::flag("streaks", false, "Each point also fills the cells along its `tail`.")});
    return own;
}

Voxels emptyGrid(const CellGrid& grid) { return {grid, Array<std::uint8_t>(grid.size(), 0), {}}; }

Voxels stamped(Voxels voxels, const Value& shape, Stamp mode, const Ports& ports) {
    const Coverage coverage = coverageOf(shape, voxels.grid, {ports.flag("solid"), ports.flag("streaks")});
    const Column chosen = ports.code("slot").evaluate(coverage.attributes);
    std::uint8_t* slots = voxels.slots.edit();
    for (std::size_t row = 0; row < coverage.cells.size(); ++row) {
        const std::uint8_t slot = checkedSlot(chosen.components[0][row]);
        if (std::uint8_t& old = slots[coverage.cells[row]]; slot != 0 && (mode != Stamp::Paint || old != 0)) {
            old = mode == Stamp::Carve ? 0 : slot;
        }
    }
    return voxels;
}

NodeType grid() {
    return {{"voxels.grid",
             1,
             "An empty grid. `geo.set` fills it by writing `slot`, with each cell's centre as `position`.",
             {port::vec3("size", "Along each axis.").byDefault(32).within(1, 1e9).in("cells"), cell(),
              port::vec3("center", "Of the grid.").byDefault(0).in("metres")},
             holds::voxels},
            [](const Ports& ports) -> Value {
                const ivec3 counts = CellGrid::checkedCounts(ports.vector<3>("size"), 1);
                return emptyGrid(
                    {ports.vector<3>("center") - vec3(counts) * ports.real("cell") / 2.0F, ports.real("cell"), counts});
            }};
}

/// Drops each of the six outermost layers that is empty. `first` is the place, in cells, of the first within them.
Voxels withoutEmptyRim(const Voxels& voxels, glm::dvec3 first, double cell) {
    ivec3 low(1);
    ivec3 high = voxels.grid.counts - 2;
    forEachPlace(ivec3(0), voxels.grid.counts - 1, [&](ivec3 place) {
        if (voxels.slots[voxels.grid.indexOf(place)] != 0) {
            low = glm::min(low, place);
            high = glm::max(high, place);
        }
    });
    high = glm::max(high, low);
    Voxels kept = emptyGrid({(first + glm::dvec3(low - 1)) * cell, voxels.grid.cell, high - low + 1});
    forEachPlace(low, high, [&, out = kept.slots.edit()](ivec3 place) {
        out[kept.grid.indexOf(place - low)] = voxels.slots[voxels.grid.indexOf(place)];
    });
    kept.palette = voxels.palette;
    return kept;
}

NodeType from() {
    return {{"voxels.from", 1,
             "A grid that just holds a shape, and is filled with it. For a shape that moves, stamp it into a "
             "`voxels.grid`.",
             withStampPorts(
                 {port::value("in", shapes,
                              "A mesh, points as wide as their `size`, paths, a terrain, a volume or other voxels."),
                  cell()}),
             holds::voxels, depth},
            [](const Ports& ports) -> Value {
                const Value& shape = ports["in"].values[0];
                const Box box = extentOf(shape, ports.flag("streaks"));
                const double cell = ports.real("cell");
                const glm::dvec3 first = glm::floor(glm::dvec3(box.empty() ? vec3(0) : box.min) / cell + 1e-4);
                const glm::dvec3 last = glm::ceil(glm::dvec3(box.empty() ? vec3(0) : box.max) / cell - 1e-4);
                // What lies just on the box's border may fill the cell beyond it.
                const ivec3 counts = CellGrid::checkedCounts(last - first + 2.0, 30);
                Voxels voxels = emptyGrid({(first - 1.0) * cell, ports.real("cell"), counts});
                voxels.palette = shape.voxels() ? shape.voxels()->palette : voxels.palette;
                return withoutEmptyRim(stamped(std::move(voxels), shape, Stamp::Add, ports), first, cell);
            }};
}

NodeType stamp() {
    return {{"voxels.stamp", 1, "Fills, empties or recolours the cells that a shape covers.",
             withStampPorts(
                 {voxelsIn(), port::value("shape", shapes, "As for `voxels.from`."),
                  port::choice("mode", {"add", "carve", "paint"}, "`paint` changes only cells that are not empty.")}),
             holds::voxels, depth},
            [](const Ports& ports) -> Value {
                return stamped(voxelsOf(ports), ports["shape"].values[0], ports.choice<Stamp>("mode"), ports);
            }};
}

NodeType palette() {
    PortSpec colors = port::numbers("colors", Type::Vec4, "From slot 1 on. Slots without one are white.");
    colors.isColor = true;
    return {{"voxels.palette",
             1,
             "Sets the colours of the slots.",
             {voxelsIn(), std::move(colors).within(0, 1),
              port::numbers("glow", Type::Float, "From slot 1 on: how many times its colour each gives off as light.")
                  .optional()
                  .atLeast(0)},
             holds::voxels},
            [](const Ports& ports) -> Value {
                Voxels voxels = voxelsOf(ports);
                const auto& colorList = ports["colors"].list;
                const auto& glows = ports["glow"].list;
                if (colorList.size() > UINT8_MAX || glows.size() > colorList.size()) {
                    throw CookError("a palette has at most 255 `colors`, and no more of `glow` than of those", "",
                                    "colors");
                }
                voxels.palette.assign(1, {});
                for (std::size_t at = 0; at < colorList.size(); ++at) {
                    const vec4 color = Ports::vectorOf(colorList[at]);
                    voxels.palette.push_back(
                        {{color.r, color.g, color.b, color.a}, at < glows.size() ? Ports::vectorOf(glows[at]).x : 0});
                }
                return voxels;
            }};
}

NodeType mesh() {
    return {{"voxels.mesh",
             1,
             "The outer sides of voxels, merged into rectangles. Colours are on the vertices, and slots that glow get "
             "emissive materials.",
             {voxelsIn().aside()},
             holds::mesh},
            [](const Ports& ports) -> Value { return meshOf(voxelsOf(ports)); }};
}

Value importVoxels(const Ports& ports) {
    const formats::VoxScene scene =
        formats::readVox(runtime::bytesOf(ports["file"].file->bytes), ports.integer("frame"));
    const auto toVector = [](const runtime::Cell& place) { return ivec3(place[0], place[1], place[2]); };
    const ivec3 first = scene.box.empty() ? ivec3(0) : toVector(scene.box.min);
    const ivec3 counts = CellGrid::checkedCounts(scene.box.empty() ? ivec3(1) : toVector(scene.box.max) - first + 1, 1);
    Voxels voxels = emptyGrid({vec3(counts.x, 0, counts.z) * (ports.real("cell") / -2), ports.real("cell"), counts});
    std::ranges::for_each(scene.voxels, [&, slots = voxels.slots.edit()](const runtime::Voxel& voxel) {
        slots[voxels.grid.indexOf(toVector(voxel.cell) - first)] = voxel.slot;
    });
    for (const auto& [srgb, glow] : scene.palette) {
        voxels.palette.push_back({{graphs::linearFromSrgb(srgb[0]), graphs::linearFromSrgb(srgb[1]),
                                   graphs::linearFromSrgb(srgb[2]), static_cast<float>(srgb[3]) / 255},
                                  glow});
    }
    return voxels;
}

NodeType importNode() {
    return {.spec = {"voxels.import",
                     1,
                     "Reads a MagicaVoxel file with its whole scene, upright, centred in XZ and standing on y = 0.",
                     {port::file("file", {".vox"}, "The file."), cell(),
                      port::integer("frame",
                                    "Of its animation, which wraps. In a file without a scene, each model is a frame.")
                          .byDefault(0)},
                     holds::voxels},
            .cook = importVoxels,
            .scan = [](const InputFile& file, const formats::Companions&) {
                formats::readVox(runtime::bytesOf(file.bytes), 0);
                return std::vector<std::string>();
            }};
}

}  // namespace

std::vector<NodeType> voxelNodes() { return {grid(), from(), stamp(), palette(), mesh(), importNode()}; }

}  // namespace kiln
