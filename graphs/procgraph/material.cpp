#include "procgraph/material.h"

#include <fmt/core.h>

#include <algorithm>

#include "procgraph/params.h"
#include "procgraph/workspace.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

namespace fs = std::filesystem;

TextureSource readGraphTexture(const Json& json, Workspace& workspace, Diagnostics& diagnostics) {
    TextureSource texture{json.location};
    rejectUnknownKeys(json, {"graph", "output", "with"}, "key", "a texture", diagnostics);
    const Json* named = json.find("graph");
    if (named == nullptr || !named->is(Json::Kind::String)) {
        throw InputError(json.location, "a texture is a file name, or an object that names a `graph`");
    }
    texture.graph = workspace.graph(findGraph(json.location.file->path.parent_path(), named->text, named->location),
                                    named->location);
    std::vector<std::string> images;
    for (const Output& output : texture.graph->outputs) {
        if ((output.contents & holds::image) != 0) {
            images.push_back(output.name);
        }
    }
    const Json* output = json.find("output");
    texture.output = output != nullptr ? output->text : images.size() == 1 ? images.front() : "";
    if (std::ranges::find(images, texture.output) == images.end()) {
        throw InputError(output != nullptr ? output->location : json.location,
                         fmt::format("`output` must name an image output of `{}`", texture.graph->asset.name),
                         suggestFrom(texture.output, images, "image outputs"));
    }
    if (const Json* with = json.find("with")) {
        texture.with = readParams(*with, *texture.graph, diagnostics);
    }
    return texture;
}

/// Follows `#include "file"`. Includes in angle brackets are the engine's own.
void readShader(const fs::path& file, const Location& namedAt, Workspace& workspace, MaterialFile& material) {
    const std::string name = fs::absolute(file).lexically_normal().generic_string();
    if (std::ranges::any_of(material.shader, [&](const auto& known) { return known.first == name; })) {
        return;
    }
    const SourcePtr source = workspace.text(file, namedAt);
    material.shader.emplace_back(name, source);
    const std::string_view text = source->text;
    const auto skipBlanks = [&](std::size_t at) { return std::min(text.find_first_not_of(" \t", at), text.size()); };
    for (std::size_t line = 0; line < text.size(); line = std::min(text.find('\n', line), text.size()) + 1) {
        const std::string_view whole = text.substr(line, text.find('\n', line) - line);
        const std::size_t comment = whole.substr(0, whole.find("//")).find("/*");
        const std::size_t hash = skipBlanks(line);
        if (text.substr(hash).starts_with('#') && text.substr(skipBlanks(hash + 1)).starts_with("include")) {
            const std::size_t quote = skipBlanks(skipBlanks(hash + 1) + 7);
            if (text.substr(quote).starts_with('"')) {
                const std::string included(text.substr(quote + 1, text.find_first_of("\"\n", quote + 1) - quote - 1));
                readShader(pathFrom(*source, included), {source, quote}, workspace, material);
            }
        }
        if (comment != std::string_view::npos) {
            line = std::min(text.find("*/", line + comment + 2), text.size());
        }
    }
}

void dropCommonFolder(std::vector<std::pair<std::string, SourcePtr>>& files) {
    std::string common = files.empty() ? "" : files.front().first;
    for (const auto& [name, source] : files) {
        common.erase(std::ranges::mismatch(common, name).in1, common.end());
    }
    for (auto& [name, source] : files) {
        name.erase(0, common.rfind('/') + 1);
    }
}

}  // namespace

std::string materialFileName(std::string name) {
    std::ranges::replace_if(
        name, [](char letter) { return std::string_view("/\\:.").find(letter) != std::string_view::npos; }, '_');
    return name;
}

const std::vector<PortSpec>& materialPorts() {
    static const std::vector<PortSpec> ports{
        port::color("color", "The base colour and its alpha.").byDefault({1, 1, 1, 1}).within(0, 1),
        port::real("metallic", "1 for bare metal.").byDefault(0).within(0, 1),
        port::real("roughness", "0 is a mirror.").byDefault(0.8).within(0, 1),
        port::color("emission", "The colour of the light that it gives off.").byDefault({0, 0, 0, 1}).atLeast(0),
        port::real("emission_strength", "Multiplies `emission`.").byDefault(1).within(0, 1e6),
        port::choice("blend", {"opaque", "mask", "alpha", "add"},
                     "How alpha is used. glTF has no `add`, and gets `BLEND` for it."),
        port::real("cutoff", "With `mask`, the alpha below which nothing is drawn.").byDefault(0.5).within(0, 1),
        port::flag("double_sided", false, "Whether back faces are drawn."),
        port::real("normal_scale", "The strength of the normal map.").byDefault(1),
        port::file("shader", {}, "An engine shader. It and its `#include \"...\"` files travel with the asset.")
            .optional(),
    };
    return ports;
}

const std::vector<PortSpec>& texturePorts() {
    const auto texture = [](const char* name, const char* doc) {
        return port::file(name, {".png", ".jpg", ".jpeg"}, doc).optional();
    };
    static const std::vector<PortSpec> ports{
        texture("color_texture", "Multiplies `color`. sRGB."),
        texture("metallic_roughness_texture", "Blue multiplies `metallic` and green `roughness`."),
        texture("normal_texture", "A tangent-space normal map, with green pointing up."),
        texture("occlusion_texture", "Red darkens ambient light."),
        texture("emission_texture", "Multiplies `emission`. sRGB."),
    };
    return ports;
}

MaterialFile readMaterial(const SourcePtr& source, Workspace& workspace) {
    Diagnostics diagnostics;
    const Json json = parseJson(source, diagnostics);
    if (!expectKind(json, Json::Kind::Object, "a material", diagnostics)) {
        throw InputError(diagnostics);
    }
    std::vector<std::string> keys = namesIn(materialPorts());
    MaterialFile material{fs::absolute(source->path).lexically_normal(),
                          readLiterals(json, materialPorts(), diagnostics)};
    for (const PortSpec& port : texturePorts()) {
        keys.push_back(port.name);
        if (const Json* texture = json.find(port.name)) {
            diagnostics.collect([&] {
                material.textures[port.name] =
                    texture->is(Json::Kind::Object)
                        ? readGraphTexture(*texture, workspace, diagnostics)
                        : TextureSource{texture->location, pathFrom(*source, readLiteral(*texture, port).text)};
            });
        }
    }
    keys.insert(keys.end(), {"doc", "$schema"});
    rejectUnknownKeys(json, keys, "key", "a material", diagnostics);
    if (material.values.contains("shader")) {
        const fs::path file = pathFrom(*source, material.values.at("shader").text);
        diagnostics.collect([&] { readShader(file, json.find("shader")->location, workspace, material); });
        dropCommonFolder(material.shader);
    }
    diagnostics.sort();
    diagnostics.throwIfFailed();
    return material;
}

std::vector<fs::path> materialCandidates(const Graph& graph, const std::string& name) {
    const fs::path& file = graph.source->path;
    fs::path folder = file.parent_path();
    std::vector<fs::path> candidates{folder / (file.stem().string() + (name.empty() ? "" : "_" + name) + ".mat")};
    while (!name.empty()) {
        candidates.push_back((folder / "materials" / (name + ".mat")).lexically_normal());
        if (!graph.asset.package || fs::is_regular_file(folder / packageFile)) {
            break;
        }
        folder = (folder / "..").lexically_normal();
    }
    return candidates;
}

std::string standardMaterialText() {
    return "{\n  \"color\": [0.5, 0.5, 0.5, 1],\n  \"metallic\": 0,\n  \"roughness\": 0.8\n}\n";
}

}  // namespace kiln::graphs
