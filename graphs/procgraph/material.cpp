#include "procgraph/material.h"

#include <fmt/core.h>

#include "procgraph/params.h"
#include "procgraph/shader_files.h"
#include "procgraph/workspace.h"
#include "text/characters.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

namespace fs = std::filesystem;

/// The key `output` may be left out if the graph has just one image.
std::string readTextureOutputName(const Json& texture, const Graph& graph) {
    std::vector<std::string> images;
    for (const Output& output : graph.outputs) {
        if ((output.contents & holds::image) != 0) {
            images.push_back(output.name);
        }
    }

    std::string name;
    Location location = texture.location;
    if (const Json* given = texture.find("output")) {
        name = given->text;
        location = given->location;
    } else if (images.size() == 1) {
        name = images.front();
    }

    if (!containsName(images, name)) {
        throw InputError(location, fmt::format("`output` must name an image output of `{}`", graph.asset.name),
                         suggestFrom(name, images, "image outputs"));
    }
    return name;
}

TextureSource readGraphTexture(const Json& json, Workspace& workspace, Diagnostics& diagnostics) {
    rejectUnknownKeys(json, {"graph", "output", "with"}, "key", "a texture", diagnostics);
    const Json* graphName = json.find("graph");
    if (graphName == nullptr || !graphName->is(Json::Kind::String)) {
        throw InputError(json.location, "a texture is a file name, or an object that names a `graph`");
    }
    const fs::path folder = json.location.file->path.parent_path();
    const fs::path file = workspace.names.findGraph(folder, graphName->text, graphName->location);

    TextureSource texture{json.location};
    texture.graph = workspace.graph(file, graphName->location);
    texture.output = readTextureOutputName(json, *texture.graph);
    if (const Json* with = json.find("with")) {
        texture.with = readParams(*with, *texture.graph, diagnostics);
    }
    return texture;
}

TextureSource readTexture(const Json& json, const PortSpec& port, Workspace& workspace, Diagnostics& diagnostics) {
    if (json.is(Json::Kind::Object)) {
        return readGraphTexture(json, workspace, diagnostics);
    }
    const Constant fileName = readLiteral(json, port);
    return {.location = json.location, .file = pathFrom(*json.location.file, fileName.text)};
}

PortSpec texturePortNamed(const char* name, const char* doc) {
    return port::file(name, {".png", ".jpg", ".jpeg"}, doc).optional();
}

}  // namespace

std::string materialFileName(std::string name) {
    for (char& letter : name) {
        if (isOneOf(letter, "/\\:.")) {
            letter = '_';
        }
    }
    return name;
}

const std::vector<PortSpec>& materialPorts() {
    static const std::vector<PortSpec> ports{
        port::color("color", "The base colour and its alpha.").byDefault({1, 1, 1, 1}).within(0, 1),
        port::real("metallic", "1 for bare metal.").byDefault(0).within(0, 1),
        port::real("roughness", "0 is a mirror.").byDefault(0.8).within(0, 1),
        port::color("emission", "The colour of the light that it gives off.").byDefault({0, 0, 0, 1}).within(0, 1e32),
        port::real("emission_strength", "Multiplies `emission`.").byDefault(1).within(0, 1e6),
        port::choice("blend", {"opaque", "mask", "alpha", "add"},
                     "How alpha is used. glTF has no `add`, and gets `BLEND` for it."),
        port::real("cutoff", "With `mask`, the alpha below which nothing is drawn.").byDefault(0.5).within(0, 1),
        port::flag("double_sided", /*byDefault=*/false, "Whether back faces are drawn."),
        port::real("normal_scale", "The strength of the normal map.").byDefault(1),
        port::file("shader", {}, "An engine shader. It and its `#include \"...\"` files travel with the asset.")
            .optional(),
    };
    return ports;
}

const std::vector<PortSpec>& texturePorts() {
    static const std::vector<PortSpec> ports{
        texturePortNamed("color_texture", "Multiplies `color`. sRGB."),
        texturePortNamed("metallic_roughness_texture", "Blue multiplies `metallic` and green `roughness`."),
        texturePortNamed("normal_texture", "A tangent-space normal map, with green pointing up."),
        texturePortNamed("occlusion_texture", "Red darkens ambient light."),
        texturePortNamed("emission_texture", "Multiplies `emission`. sRGB."),
    };
    return ports;
}

bool holdsColors(std::string_view textureKey) {
    return textureKey == "color_texture" || textureKey == "emission_texture";
}

MaterialFile readMaterial(const SourcePtr& source, Workspace& workspace) {
    Diagnostics diagnostics;
    const Json json = parseJson(source, diagnostics);
    if (!expectKind(json, Json::Kind::Object, "a material", diagnostics)) {
        throw InputError(diagnostics);
    }

    MaterialFile material;
    material.path = fs::absolute(source->path).lexically_normal();
    material.values = readLiterals(json, materialPorts(), diagnostics);
    for (const PortSpec& port : texturePorts()) {
        if (const Json* texture = json.find(port.name)) {
            diagnostics.collect(
                [&] { material.textures[port.name] = readTexture(*texture, port, workspace, diagnostics); });
        }
    }

    std::vector<std::string> keys = namesIn(materialPorts());
    appendNames(keys, namesIn(texturePorts()));
    appendNames(keys, {"doc", "$schema"});
    rejectUnknownKeys(json, keys, "key", "a material", diagnostics);

    if (material.values.contains("shader")) {
        const fs::path file = pathFrom(*source, material.values.at("shader").text);
        material.shader = readShaderFiles(file, json.find("shader")->location, workspace, diagnostics);
    }

    diagnostics.sort();
    diagnostics.throwIfFailed();
    return material;
}

std::vector<fs::path> materialCandidates(const Graph& graph, const std::string& name) {
    const std::string stem = graph.source->path.stem().string();
    fs::path folder = graph.source->path.parent_path();
    if (name.empty()) {
        return {folder / (stem + ".mat"), folder / stem / "default.mat"};
    }

    // The first candidate is `GRAPH_NAME.mat` beside the graph, and the second `GRAPH/NAME.mat`. The others are
    // `materials/NAME.mat` in the graph's folder and in each folder above it, up to the package's root.
    std::vector<fs::path> candidates{folder / (stem + "_" + name + ".mat"), folder / stem / (name + ".mat")};
    while (true) {
        const fs::path shared = folder / "materials" / (name + ".mat");
        candidates.push_back(shared.lexically_normal());
        const bool isTopFolder = !graph.asset.package || fs::is_regular_file(folder / packageFile);
        if (isTopFolder) {
            return candidates;
        }
        folder = (folder / "..").lexically_normal();
    }
}

fs::path placeForNewMaterial(const Graph& graph, const std::string& name) {
    const std::vector<fs::path> candidates = materialCandidates(graph, name);
    const fs::path& inOwnFolder = candidates[1];
    // A folder of that name may also be the graph's exports, as `-o .` leaves them. Its own has materials already.
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(inOwnFolder.parent_path(), error)) {
        if (entry.path().extension() == ".mat") {
            return inOwnFolder;
        }
    }
    return candidates.front();
}

std::string standardMaterialText() {
    return R"({
  "color": [0.5, 0.5, 0.5, 1],
  "metallic": 0,
  "roughness": 0.8
}
)";
}

}  // namespace kiln::graphs
