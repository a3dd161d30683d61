#include "eval/sources.h"

#include <fmt/core.h>

#include <fstream>

#include "bake/materials.h"
#include "common/format_error.h"
#include "recipe/program.h"
#include "runtime/checksum.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;
using graphs::InputError;

bool isText(const fs::path& path) {
    return std::ranges::any_of(std::array{".obj", ".mtl", ".gltf"},
                               [&](const char* extension) { return graphs::hasExtension(path, extension); });
}

}  // namespace

std::string Sources::read(const fs::path& path, const graphs::Location& namedAt) {
    workspace.depend(path);
    graphs::expectFile(path, namedAt);
    const std::uintmax_t size = fs::file_size(path);
    if (size > memoryLimit()) {
        throw InputError(namedAt,
                         fmt::format("`{}` is larger than the memory limit (--max-memory)", path.generic_string()));
    }
    std::string bytes = graphs::readBytes(path);
    if (bytes.starts_with("version https://git-lfs")) {
        throw InputError(namedAt, fmt::format("`{}` is a Git LFS pointer, not the file itself", path.generic_string()),
                         "run `git lfs pull`");
    }
    return isText(path) ? graphs::toPlainText(std::move(bytes)) : bytes;
}

InputFilePtr Sources::file(const fs::path& path, const NodeType& reader, const graphs::Location& namedAt) {
    InputFilePtr& known = files_[{path, &reader}];
    if (known) {
        return known;
    }
    InputFile file{graphs::lowercase(path.extension().string()), read(path, namedAt)};
    const auto companion = [&](const std::string& name) {
        if (!file.companions.contains(name)) {
            file.companions.emplace(name, read(graphs::pathFrom({path, ""}, name), namedAt));
        }
        return runtime::bytesOf(file.companions.at(name));
    };
    try {
        file.materials = reader.scan != nullptr ? reader.scan(file, companion) : std::vector<std::string>();
    } catch (const formats::FormatError& error) {
        throw InputError(namedAt, fmt::format("cannot read `{}`: {}", path.generic_string(), error.what()));
    }
    std::string parts = file.extension + runtime::fingerprint(runtime::bytesOf(file.bytes));
    for (const auto& [name, bytes] : file.companions) {
        parts += runtime::fingerprint(runtime::bytesOf(bytes));
    }
    file.fingerprint = runtime::fingerprint(runtime::bytesOf(parts));
    return known = std::make_shared<const InputFile>(std::move(file));
}

InputFilePtr Sources::image(const fs::path& path, const graphs::Location& namedAt) {
    return file(path, nodeType("image.import"), namedAt);
}

std::shared_ptr<const graphs::MaterialFile> Sources::material(const graphs::Graph& graph, const std::string& name) {
    return workspace.material(graph, graphs::materialFileName(name));
}

/// Walks everything that a graph names, each graph once: a material may take a texture from the graph that uses it.
struct Sources::Revision {
    Sources* sources;
    std::set<const graphs::Graph*> seen;
    runtime::ByteWriter parts;
    graphs::Diagnostics diagnostics;

    void addMaterial(const graphs::Graph& graph, const std::string& name) {
        diagnostics.attempt([&] {
            const auto material = sources->material(graph, name);
            parts.text(material ? fingerprintOf(*material) : "");
            for (const auto& [key, texture] : material ? material->textures : decltype(material->textures)()) {
                parts.text(key + texture.output);
                std::ranges::for_each(texture.with,
                                      [&](const auto& param) { parts.text(param.first + "=" + param.second.print()); });
                texture.graph ? add(*texture.graph)
                              : parts.text(sources->image(texture.file, texture.location)->fingerprint);
            }
        });
    }

    /// The texts that a port can take without a parameter or a call saying otherwise.
    static std::vector<std::string> textsOf(const graphs::Graph& graph, const graphs::Argument& argument) {
        const graphs::PortSpec* input = graph.input(argument.input);
        if (input != nullptr && !input->choices.empty()) {
            return input->choices;
        }
        const auto& constant = input != nullptr ? input->defaultValue : argument.constant;
        return constant ? std::vector{constant->text} : std::vector<std::string>();
    }

    void addArgument(const graphs::Graph& graph, const graphs::Argument& argument, const graphs::NodeSpec* spec) {
        if (argument.recipe) {
            addMaterial(graph, "");
            std::ranges::for_each(argument.recipe->materials,
                                  [&](const std::string& name) { addMaterial(graph, name); });
        }
        for (const std::string& text : textsOf(graph, argument)) {
            if (argument.port->type == graphs::PortType::Material) {
                addMaterial(graph, text);
            }
            const fs::path path =
                argument.port->type == graphs::PortType::File ? graphs::pathFrom(*graph.source, text) : fs::path();
            if (std::error_code absent; !path.empty() && fs::is_regular_file(path, absent)) {
                diagnostics.attempt([&] {
                    const InputFilePtr file = sources->file(path, nodeType(spec->op), argument.location);
                    parts.text(file->fingerprint);
                    std::ranges::for_each(file->materials, [&](const std::string& name) { addMaterial(graph, name); });
                });
            }
        }
    }

    void add(const graphs::Graph& graph) {
        if (!seen.insert(&graph).second) {
            return;
        }
        parts.text(graph.spelling);
        for (const graphs::Node& node : graph.nodes) {
            std::ranges::for_each(node.arguments,
                                  [&](const graphs::Argument& argument) { addArgument(graph, argument, node.spec); });
            if (node.callee) {
                add(*node.callee);
            }
        }
        std::ranges::for_each(graph.outputs,
                              [&](const graphs::Output& output) { addArgument(graph, output.material, nullptr); });
    }
};

std::string Sources::revision(const graphs::Graph& graph) {
    if (!revisions_.contains(&graph)) {
        Revision walk{this, {}, {}, {}};
        walk.add(graph);
        walk.addMaterial(graph, "");
        walk.diagnostics.throwIfFailed();
        revisions_[&graph] = runtime::fingerprint(walk.parts.bytes());
    }
    return revisions_.at(&graph);
}

}  // namespace kiln
