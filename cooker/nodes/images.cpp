// Nodes that make, read and lay out images.
#include <fmt/core.h>

#include "image/image_file.h"
#include "nodes/shared_ports.h"
#include "ops/image/codec.h"
#include "ops/image/filters.h"
#include "ops/image/paint.h"
#include "ops/mesh/select.h"
#include "ops/mesh/uv.h"
#include "runtime/bytes.h"

namespace kiln {
namespace {

PortSpec wideImagePort() {
    return port::flag("wide", /*byDefault=*/false, "Whether its file holds data in 16 bits a channel, rather than 8.");
}

PortSpec atlasPaddingPort() {
    return port::real("padding",
                      "The share of a cell that is kept free on each side. Give `image.atlas` and `uv.atlas` the same.")
        .byDefault(0.02)
        .within(0, 0.45);
}

Value cookImageMake(const Ports& ports) {
    const std::size_t width = ports.count("size", 0);
    const std::size_t height = ports.count("size", 1);
    if (ports.flag("wide") && !ports.flag("data")) {
        throw CookError("only data can have 16 bits a channel", R"(add "data": true)", "wide");
    }

    Image image = paint(width, height, ports.code("code"), ports.flag("data"));
    image.isWide = ports.flag("wide");
    return image;
}

NodeType imageMakeNode() {
    NodeType node = declareNode("image.make", /*version=*/1);
    node.spec.doc =
        "Paints an image with code. Each pixel has its centre as `uv`, from the top left, and writes `color`.";

    node.addPort(port::vec2("size", "The width and the height.").byDefault(256).within(1, 16384).in("pixels"));
    node.addPort(port::code(
        "code", "`tiled_noise` and `tiled_cellular` make patterns that repeat; `sample` reads other images."));
    node.addPort(imageDataPort(/*byDefault=*/false));
    node.addPort(wideImagePort());

    node.spec.makes = holds::image;
    node.cook = cookImageMake;
    node.imageUse = useByDataPort;
    return node;
}

/// An image names no companions or materials. Its header is read only so that a bad file fails early.
std::vector<std::string> scanImportedImage(const InputFile& file, const formats::Companions& /*companions*/) {
    formats::pixelCountOf(runtime::bytesOf(file.bytes));
    return {};
}

NodeType imageImportNode() {
    NodeType node = declareNode("image.import", /*version=*/2);
    node.spec.doc = "Reads a PNG or JPEG file. With `data`, a PNG of 16 bits a channel keeps them all.";

    node.addPort(port::file("file", {".png", ".jpg", ".jpeg"}, "The image."));
    node.addPort(imageDataPort(/*byDefault=*/false));

    node.spec.makes = holds::image;
    node.cook = [](const Ports& ports) -> Value {
        return decodeImage(runtime::bytesOf(ports["file"].file->bytes), ports.flag("data"));
    };
    node.scan = scanImportedImage;
    node.imageUse = useByDataPort;
    node.shapers = {Shaper::ImageReader};
    return node;
}

Value cookImageNormalMap(const Ports& ports) {
    Image normals = normalMapOf(ports.image("in"), ports.real("depth"));
    normals.isWide = ports.flag("wide");
    return normals;
}

NodeType imageNormalMapNode() {
    NodeType node = declareNode("image.normal_map", /*version=*/1);
    node.spec.doc = "Turns heights in the red channel into a normal map as glTF wants it. It tiles if the heights do.";

    node.addPort(port::value("in", holds::image, "The heights."));
    node.addPort(port::real("depth", "What a height of 1 measures, as a share of the image's width.").byDefault(0.02));
    node.addPort(wideImagePort());

    node.spec.makes = holds::image;
    node.cook = cookImageNormalMap;
    node.imageUse = [](const Ports& /*ports*/) { return ImageUse::Normals; };
    return node;
}

NodeType imageBlurNode() {
    NodeType node = declareNode("image.blur", /*version=*/1);
    node.spec.doc = "Blurs an image with a Gaussian bell. Unless it is data, its colours count by their alpha.";

    node.addPort(port::value("in", holds::image, "The image."));
    node.addPort(
        port::real("radius", "Twice the bell's standard deviation.").byDefault(4).within(0, 1024).in("pixels"));
    node.addPort(port::flag("wrap", /*byDefault=*/true,
                            "Whether the image repeats beyond its edges, rather than running on as it ends."));

    node.spec.makes = holds::image;
    node.cook = [](const Ports& ports) -> Value {
        return blurred(ports.image("in"), ports.real("radius"), ports.flag("wrap"));
    };
    return node;
}

constexpr std::array<const char*, 4> imageChannelNames{"red", "green", "blue", "alpha"};

Value cookImageChannels(const Ports& ports) {
    std::array<ImagePtr, 4> channels;
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        if (ports.has(imageChannelNames[channel])) {
            channels[channel] = ports.value(imageChannelNames[channel]).image();
        }
    }
    Image image = imageOfChannels(channels, ports.vector<4>("fill"));
    image.isData = ports.flag("data");
    image.isWide = std::ranges::any_of(channels, [](const ImagePtr& channel) { return channel && channel->isWide; });
    return image;
}

NodeType imageChannelsNode() {
    NodeType node = declareNode("image.channels", /*version=*/2);
    node.spec.doc =
        "Packs up to four grey images into the channels of one, as large as the largest. glTF wants occlusion in red, "
        "roughness in green and metal in blue.";

    for (const char* name : imageChannelNames) {
        node.addPort(port::value(name, holds::image, "Its red channel becomes this one.").optional());
    }
    node.addPort(port::color("fill", "The values of the channels that have no image.").byDefault({1, 1, 1, 1}));
    node.addPort(imageDataPort(/*byDefault=*/true));

    node.spec.makes = holds::image;
    node.cook = cookImageChannels;
    node.imageUse = useByDataPort;
    return node;
}

Value cookImageAtlas(const Ports& ports) {
    std::vector<ImagePtr> images;
    for (const Value& given : ports["in"].values) {
        images.push_back(given.image());
    }
    return atlasOf(images, ports.count("columns"), ports.real("padding"));
}

NodeType imageAtlasNode() {
    NodeType node = declareNode("image.atlas", /*version=*/1);
    node.spec.doc = "Lays images out row by row, in cells as large as the largest of them.";

    node.addPort(port::values("in", holds::image, "The images."));
    node.addPort(port::integer("columns", "Cells in a row.").byDefault(2).within(1, 1024));
    node.addPort(atlasPaddingPort());

    node.spec.makes = holds::image;
    node.cook = cookImageAtlas;
    return node;
}

Value cookUvAtlas(const Ports& ports) {
    const std::size_t columns = ports.count("cells", 0);
    const std::size_t rows = ports.count("cells", 1);
    const std::size_t cellCount = columns * rows;
    const std::size_t cell = ports.count("cell");
    if (cell >= cellCount) {
        throw CookError(fmt::format("`cell` is {}, which is out of range: it must be 0 to {}", cell, cellCount - 1),
                        /*hint=*/"", "cell");
    }

    const auto region = atlasRegion(columns, rows, cell, ports.real("padding"));
    return mapMeshes(ports.geometry("in"), [&](const Mesh& mesh) {
        const auto [low, high] = region;
        return withUvsIn(mesh, low, high, ports.flag("fit"));
    });
}

NodeType uvAtlasNode() {
    NodeType node = declareNode("uv.atlas", /*version=*/1);
    node.spec.doc = "Moves a mesh's UVs into one cell of an atlas.";

    node.addPort(port::value("in", holds::model, "The mesh."));
    node.addPort(port::vec2("cells", "The atlas's columns and rows.").byDefault(2).within(1, 1024));
    node.addPort(port::integer("cell", "From 0, row by row.").byDefault(0).atLeast(0));
    node.addPort(atlasPaddingPort());
    node.addPort(port::flag("fit", /*byDefault=*/true,
                            "Whether the mesh's own UV bounds fill the cell, rather than the unit square."));

    node.cook = cookUvAtlas;
    return node;
}

}  // namespace

std::vector<NodeType> imageNodes() {
    return {imageMakeNode(),     imageImportNode(), imageNormalMapNode(), imageBlurNode(),
            imageChannelsNode(), imageAtlasNode(),  uvAtlasNode()};
}

}  // namespace kiln
