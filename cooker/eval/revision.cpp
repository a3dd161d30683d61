// An asset's revision: a hash of all that its variants share, so that the loader serves none from older sources.
#include "bake/materials.h"
#include "eval/sources.h"
#include "recipe/program.h"
#include "runtime/checksum.h"

namespace kiln {
namespace {

using graphs::Argument;
using graphs::Graph;

/// Walks everything that a graph names, each graph once: a material may take a texture from the graph that uses it.
class RevisionWalk {
public:
    explicit RevisionWalk(Sources& sources) : sources_(&sources) {}

    std::string revisionOf(const Graph& graph) {
        add(graph);
        addMaterial(graph, "");
        diagnostics_.throwIfFailed();
        return runtime::fingerprint(parts_.bytes());
    }

private:
    /// A port of a node or output, or an input of the graph that a node calls.
    struct Use {
        const Graph* graph;
        const graphs::Node* node;
        const Argument* argument;
    };
    struct Text {
        std::string text;
        const Graph* writtenIn;
    };

    static std::vector<Use> usesIn(const Graph& graph) {
        std::vector<Use> uses;
        for (const graphs::Node& node : graph.nodes) {
            for (const Argument& argument : node.arguments) {
                for (const Argument& used : node.callee ? std::span(argument.items) : std::span(&argument, 1)) {
                    uses.push_back({&graph, &node, &used});
                }
            }
        }
        for (const graphs::Output& output : graph.outputs) {
            uses.push_back({&graph, nullptr, &output.material});
        }
        return uses;
    }

    void add(const Graph& graph) {
        if (!seen_.insert(&graph).second) {
            return;
        }
        parts_.text(graph.spelling);
        const std::vector<Use> uses = usesIn(graph);
        for (const Use& use : uses) {
            if (!use.argument->input.empty()) {
                readers_[{&graph, use.argument->input}].push_back(use);
            }
        }
        for (const graphs::Node& node : graph.nodes) {
            if (node.callee) {
                add(*node.callee);
            }
        }
        for (const Use& use : uses) {
            if (const graphs::RecipePtr& recipe = use.argument->recipe) {
                addMaterial(graph, "");
                std::ranges::for_each(recipe->materials, [&](const std::string& name) { addMaterial(graph, name); });
            }
            if (use.argument->constant && use.argument->input.empty()) {
                addText(use, {use.argument->constant->text, &graph});
            }
        }
        for (const graphs::PortSpec& input : graph.inputs) {
            std::ranges::for_each(input.choices,
                                  [&](const std::string& choice) { give(graph, input.name, {choice, &graph}); });
            if (input.defaultValue) {
                give(graph, input.name, {input.defaultValue->text, &graph});
            }
        }
    }

    /// Follows a text from an input to every port that it reaches.
    void give(const Graph& graph, const std::string& input, const Text& text) {
        const auto readers = readers_.find({&graph, input});
        if (readers != readers_.end() && given_.emplace(&graph, input, text.text, text.writtenIn).second) {
            std::ranges::for_each(readers->second, [&](const Use& use) { addText(use, text); });
        }
    }

    void addText(const Use& use, const Text& text) {
        const graphs::PortSpec& port = *use.argument->port;
        if (use.node != nullptr && use.node->callee) {
            if (use.argument->given) {
                give(*use.node->callee, port.name, text);
            }
        } else if (port.type == graphs::PortType::Material) {
            addMaterial(*use.graph, text.text);
        } else if (use.node != nullptr && port.type == graphs::PortType::File) {
            addFile(use, graphs::pathFrom(*text.writtenIn->source, text.text));
        }
    }

    /// One that is missing is an error only for the variants that read it.
    void addFile(const Use& use, const std::filesystem::path& path) {
        if (std::error_code absent; is_regular_file(path, absent)) {
            diagnostics_.collect([&] {
                const InputFilePtr file = sources_->file(path, nodeType(use.node->spec->op), use.argument->location);
                parts_.text(file->fingerprint);
                std::ranges::for_each(file->materials, [&](const std::string& name) { addMaterial(*use.graph, name); });
            });
        }
    }

    void addMaterial(const Graph& graph, const std::string& name) {
        diagnostics_.collect([&] {
            const auto material = sources_->material(graph, name);
            parts_.text(material ? fingerprintOf(*material) : "");
            for (const auto& [key, texture] : material ? material->textures : decltype(material->textures)()) {
                parts_.text(key + texture.output);
                texture.graph ? add(*texture.graph)
                              : parts_.text(sources_->image(texture.file, texture.location)->fingerprint);
                for (const auto& [input, value] : texture.with) {
                    parts_.text(input + "=" + value.print());
                    give(*texture.graph, input, {value.text, texture.graph.get()});
                }
            }
        });
    }

    Sources* sources_;
    std::set<const Graph*> seen_;
    std::map<std::pair<const Graph*, std::string>, std::vector<Use>> readers_;  ///< Of each text input.
    std::set<std::tuple<const Graph*, std::string, std::string, const Graph*>> given_;
    runtime::ByteWriter parts_;
    graphs::Diagnostics diagnostics_;
};

}  // namespace

std::string Sources::revision(const Graph& graph) {
    if (!revisions_.contains(&graph)) {
        revisions_[&graph] = RevisionWalk(*this).revisionOf(graph);
    }
    return revisions_.at(&graph);
}

}  // namespace kiln
