#include <fmt/core.h>

#include "image/image_file.h"
#include "nodes/node.h"
#include "ops/image/codec.h"
#include "ops/image/paint.h"
#include "ops/mesh/select.h"
#include "ops/mesh/uv.h"
#include "runtime/bytes.h"

namespace kiln {
namespace {

graphs::PortSpec isData() {
    return port::flag("data", false,
                      "Whether it holds numbers, such as heights, which a file keeps as they are rather than as sRGB.");
}

graphs::PortSpec padding() {
    return port::real("padding",
                      "The share of a cell that is kept free on each side. Give `image.atlas` and `uv.atlas` the same.")
        .byDefault(0.02)
        .within(0, 0.45);
}

NodeType make() {
    return {{"image.make",
             1,
             "Paints an image with code. Each pixel has its centre as `uv`, from the top left, and writes `color`.",
             {port::vec2("size", "The width and the height.").byDefault(256).within(1, 16384).in("pixels"),
              port::code("code",
                         "`tiled_noise` and `tiled_cellular` make patterns that repeat; `sample` reads other images."),
              isData()},
             holds::image},
            [](const Ports& ports) -> Value {
                return paint(ports.count("size", 0), ports.count("size", 1), ports.code("code"), ports.flag("data"));
            }};
}

std::vector<std::string> checkHeader(const InputFile& file, const formats::Companions& /*companions*/) {
    formats::pixelCountOf(runtime::bytesOf(file.bytes));
    return {};
}

NodeType importNode() {
    return {.spec = {"image.import",
                     1,
                     "Reads a PNG or JPEG file.",
                     {port::file("file", {".png", ".jpg", ".jpeg"}, "The image."), isData()},
                     holds::image},
            .cook = [](const Ports& ports) -> Value {
                return decodeImage(runtime::bytesOf(ports["file"].file->bytes), ports.flag("data"));
            },
            .scan = checkHeader,
            .libraries = formats::imageReaderVersion()};
}

NodeType normalMap() {
    return {{"image.normal_map",
             1,
             "Turns heights in the red channel into a normal map as glTF wants it. It tiles if the heights do.",
             {port::value("in", holds::image, "The heights."),
              port::real("depth", "What a height of 1 measures, as a share of the image's width.").byDefault(0.02)},
             holds::image},
            [](const Ports& ports) -> Value { return normalMapOf(ports.image("in"), ports.real("depth")); }};
}

NodeType atlas() {
    return {{"image.atlas",
             1,
             "Lays images out row by row, in cells as large as the largest of them.",
             {port::values("in", holds::image, "The images."),
              port::integer("columns", "Cells in a row.").byDefault(2).within(1, 1024), padding()},
             holds::image},
            [](const Ports& ports) -> Value {
                std::vector<ImagePtr> images;
                std::ranges::transform(ports["in"].values, std::back_inserter(images), &Value::image);
                return atlasOf(images, ports.count("columns"), ports.real("padding"));
            }};
}

NodeType atlasUvs() {
    return {{"uv.atlas",
             1,
             "Moves a mesh's UVs into one cell of an atlas.",
             {port::value("in", holds::model, "The mesh."),
              port::vec2("cells", "The atlas's columns and rows.").byDefault(2).within(1, 1024),
              port::integer("cell", "From 0, row by row.").byDefault(0).atLeast(0), padding(),
              port::flag("fit", true, "Whether the mesh's own UV bounds fill the cell, rather than the unit square.")}},
            [](const Ports& ports) -> Value {
                const std::size_t cells = ports.count("cells", 0) * ports.count("cells", 1);
                if (ports.count("cell") >= cells) {
                    throw CookError(fmt::format("`cell` is {}, which is out of range: it must be 0 to {}",
                                                ports.count("cell"), cells - 1),
                                    "", "cell");
                }
                const auto region = atlasRegion(ports.count("cells", 0), ports.count("cells", 1), ports.count("cell"),
                                                ports.real("padding"));
                return mapMeshes(ports.geometry("in"), [&](const Mesh& mesh) {
                    return withUvsIn(mesh, region.first, region.second, ports.flag("fit"));
                });
            }};
}

}  // namespace

std::vector<NodeType> imageNodes() { return {make(), importNode(), normalMap(), atlas(), atlasUvs()}; }

}  // namespace kiln
