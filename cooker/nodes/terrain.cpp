#include <fmt/core.h>

#include "image/height_file.h"
#include "math/portable.h"
#include "nodes/node.h"
#include "ops/terrain/erosion.h"
#include "ops/terrain/grid.h"
#include "ops/terrain/shape.h"
#include "runtime/bytes.h"
#include "text/suggest.h"

namespace kiln {
namespace {

graphs::PortSpec terrainIn() { return port::value("in", holds::terrain, "The terrain."); }
graphs::PortSpec cell() {
    return port::real("cell", "From one sample to the next.").byDefault(1).within(1e-6, 1e6).in("metres");
}

/// A terrain's derived layers, and some more floats.
graphs::AttributeTypes withLayers(std::initializer_list<const char*> floats) {
    graphs::AttributeTypes layers{{derivedLayers().begin(), derivedLayers().end()}};
    std::ranges::for_each(floats, [&](const char* name) { layers.types[name] = Type::Float; });
    return layers;
}

NodeType grid() {
    return {{"terrain.grid",
             1,
             "Level, centred ground with `size / cell + 1` samples a side, rounded to whole cells. `geo.set` shapes it "
             "by writing `height`.",
             {port::vec2("size", "Along X and Z.").byDefault(64).atLeast(0).in("metres"), cell(),
              port::integer(
                  "margin",
                  "Cells on each side that shape normals and slopes but are not meshed or baked, so that chunks agree.")
                  .byDefault(0)
                  .within(0, 4096)},
             holds::terrain,
             withLayers({})},
            [](const Ports& ports) -> Value {
                return makeTerrain({ports.constant("size").decimal(0), ports.constant("size").decimal(1)},
                                   ports.decimal("cell"), ports.count("margin"));
            }};
}

Value cookImport(const Ports& ports) {
    const InputFile& file = *ports["file"].file;
    const formats::HeightImage image =
        formats::decodeHeights(runtime::bytesOf(file.bytes), file.extension, memoryLimit() / 40);
    if (image.width < 2 || image.height < 2) {
        throw CookError("a heightmap needs at least 2 by 2 samples", "", "file");
    }
    Terrain terrain =
        makeTerrain(glm::dvec2(image.width - 1, image.height - 1) * ports.decimal("cell"), ports.decimal("cell"), 0);
    Column& heights = terrain.layers.columns.at("height");
    std::ranges::transform(
        image.values, heights.editFloats(),
        [low = ports.real("low"), high = ports.real("high")](float value) { return low + (high - low) * value; });
    expectFinite(heights, "height");
    return terrain;
}

NodeType importNode() {
    return {
        {"terrain.import",
         1,
         "Reads a heightmap, a sample for each pixel, with its top toward -Z. Raw files are square and little-endian.",
         {port::file("file", {".png", ".r16", ".raw", ".exr"}, "Its red or only channel is used."), cell(),
          port::real("low", "The height of black.").byDefault(0).in("metres"),
          port::real("high", "The height of white. The defaults leave an EXR's metres as they are.")
              .byDefault(1)
              .in("metres")},
         holds::terrain,
         withLayers({})},
        cookImport};
}

NodeType erode() {
    return {.spec = {"terrain.erode",
                     1,
                     "Rain cuts gullies and lays down sediment, and steep slopes slump. It writes `flow`, `sediment` "
                     "and `washed_off`, and its result is kept in the cache.",
                     {terrainIn(),
                      port::integer("steps", "How long it rains. Water runs one cell a step.")
                          .byDefault(60)
                          .within(0, 1'000'000),
                      port::real("strength", "How much the water carries; 0 leaves only the slumping.")
                          .byDefault(1)
                          .within(0, 10),
                      port::real("talus", "Steeper slopes slump.").byDefault(42).within(0, 89).in("degrees"),
                      port::integer("seed", "Picks other gullies.").byDefault(0)},
                     holds::terrain,
                     withLayers({"sediment", "washed_off"})},
            .cook = [](const Ports& ports) -> Value {
                const SineCosine talus = sineCosineOfTurns(ports.decimal("talus") / 360);
                return eroded(ports.terrain("in"), {ports.count("steps"), ports.real("strength"),
                                                    talus.sine / talus.cosine, ports.integer("seed"), ports.poll});
            },
            .isStored = true};
}

Value cookBlur(const Ports& ports) {
    Terrain terrain = ports.terrain("in");
    const std::string& name = ports.text("layer");
    if (!terrain.layers.has(name) || !isFloating(terrain.layers.at(name).type)) {
        throw CookError(fmt::format("the terrain holds no layer of floats named `{}`", name),
                        graphs::suggestFrom(name, graphs::namesIn(terrain.layers.columns), "layers"), "layer");
    }
    terrain.layers.columns[name] = blurred(terrain, terrain.layers.at(name), ports.decimal("radius"));
    return terrain;
}

NodeType blur() {
    graphs::PortSpec layer{"layer", graphs::PortType::Text, "The layer."};
    layer.defaultValue = graphs::Constant::ofText("height");
    return {{"terrain.blur",
             1,
             "Smooths one layer.",
             {terrainIn(), port::real("radius", "How far it reaches.").byDefault(3).atLeast(0).in("metres"),
              std::move(layer).optional()}},
            cookBlur};
}

NodeType terrace() {
    return {
        {"terrain.terrace",
         1,
         "Turns slopes into steps.",
         {terrainIn(), port::real("step", "From one level to the next.").byDefault(4).atLeast(1e-3).in("metres"),
          port::real("sharpness", "0 changes nothing, and 1 makes the risers upright.").byDefault(0.6).within(0, 1)}},
        [](const Ports& ports) -> Value {
            return terraced(ports.terrain("in"), ports.real("step"), ports.real("sharpness"));
        }};
}

NodeType resample() {
    return {{"terrain.resample",
             1,
             "The same ground and layers at another cell size, with its extent rounded to whole cells. Blur first to "
             "thin a rough terrain.",
             {terrainIn(), cell()}},
            [](const Ports& ports) -> Value { return resampled(ports.terrain("in"), ports.decimal("cell")); }};
}

template <bool Carves>
NodeType earthwork() {
    return {
        {Carves ? "terrain.carve" : "terrain.grade",
         1,
         std::string(Carves ? "Cuts a rounded channel whose rim is at the height of a path. It never raises the ground."
                            : "Cuts and fills a level bed at the height of a path.") +
             " It writes `near_path`: 1 on the bed, and 0 beyond the banks.",
         {terrainIn(), port::value("along", holds::paths, "The paths."),
          port::real("width", "Of the bed.").byDefault(4).atLeast(0).in("metres"),
          port::real("bank", "How far to each side it blends back into the ground.")
              .byDefault(4)
              .atLeast(0)
              .in("metres"),
          port::real("depth", "Of the bed's middle, below the path.").byDefault(Carves ? 1 : 0).in("metres")},
         holds::terrain,
         withLayers({"near_path"})},
        [](const Ports& ports) -> Value {
            return workedAlong(ports.terrain("in"), *ports.geometry("along").paths,
                               {ports.real("width"), ports.real("bank"), ports.real("depth"), Carves});
        }};
}

NodeType mesh() {
    return {{"terrain.mesh",
             1,
             "Two triangles for each cell. Vertices take every layer and `slope`, for `mesh.material` to choose by; a "
             "`color` layer colours them.",
             {terrainIn()},
             holds::mesh},
            [](const Ports& ports) -> Value { return meshOf(ports.terrain("in")); }};
}

}  // namespace

std::vector<NodeType> terrainNodes() {
    return {grid(), importNode(), erode(), blur(), terrace(), resample(), earthwork<true>(), earthwork<false>(),
            mesh()};
}

}  // namespace kiln
