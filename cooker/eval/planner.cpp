#include "eval/planner.h"

#include <fmt/format.h>

#include <algorithm>

#include "eval/constant_check.h"
#include "eval/expander.h"
#include "eval/inputs.h"
#include "eval/output_settings.h"

namespace kiln {
namespace {

/// Every material that the product may turn out to use.
std::set<Product::MaterialKey> materialsNamedForProduct(const Product& product) {
    const std::string cookedGraph;
    const std::string defaultMaterial;

    std::set<Product::MaterialKey> materials = materialsNamedBy(product.nodes);
    materials.insert({cookedGraph, defaultMaterial});
    materials.insert({cookedGraph, product.settings.material.name});
    return materials;
}

/// Graphs that find the same file share one material, so a product's key must say which of them do. It does so by
/// naming, for each material, the first graph that found its file.
std::string firstGraphWithMaterialFile(const MaterialSources& materials, const graphs::MaterialFile& file) {
    for (const auto& [material, source] : materials) {
        if (source.file && source.file->path == file.path) {
            const auto& [graphName, materialName] = material;
            return graphName;
        }
    }
    return "";
}

/// The error for an animated output of a graph that has no timeline.
graphs::InputError missingTimelineError(const Product& product) {
    const PlanNode* firstAnimated = *std::ranges::find_if(product.nodes, &PlanNode::animated);
    const std::string message = fmt::format("output `{}` depends on time through `{}`, but the graph has no `timeline`",
                                            product.settings.name, firstAnimated->name);
    return {product.settings.location, message, R"(add one, as in "timeline": { "fps": 60, "frames": 120 })"};
}

/// Has the expander plan the nodes, and then plans what is baked from them.
class Planner {
public:
    Planner(Plan& plan, Sources& sources) : plan_(&plan), sources_(&sources), expander_(plan, sources, diagnostics_) {}

    void plan(const graphs::Literals& params, const ShownNode& shownNode) {
        if (shownNode.isWanted()) {
            expander_.listNames();
        }
        diagnostics_.collect([&] { planHead(); });
        diagnostics_.collect([&] { planNodes(params); });
        diagnostics_.sort();
        diagnostics_.throwIfFailed();

        if (shownNode.isWanted()) {
            planShownNode(shownNode);
            return;
        }
        for (const graphs::Output& output : plan_->graph->outputs) {
            diagnostics_.collect([&] { plan_->outputs.push_back(planOutput(output)); });
            if (output.collision.given) {
                diagnostics_.collect([&] { plan_->outputs.push_back(planCollision(output)); });
            }
        }
        diagnostics_.throwIfFailed();
        noteFilesOutsideRevision();
    }

private:
    void planHead() {
        const Revision& revision = sources_->revision(*plan_->graph);
        plan_->head.name = plan_->graph->asset.name;
        plan_->head.revision = revision.sources;
        plan_->head.versions = revision.versions;
    }

    void noteFilesOutsideRevision() {
        const Revision& revision = sources_->revision(*plan_->graph);
        for (const Binding& binding : plan_->bindings) {
            if (binding.file && !revision.files.contains(binding.file.get())) {
                const std::filesystem::path path = std::filesystem::path(binding.constant->text).lexically_normal();
                const std::string writer = binding.writtenIn->path.filename().string();
                plan_->namedSources["file " + path.string() + " of " + writer] = binding.file->fingerprint;
            }
        }
    }

    void noteMaterialOutsideRevision(const graphs::Graph& graph, const std::string& materialName) {
        if (!sources_->revision(*plan_->graph).coversMaterial(graph, materialName)) {
            const std::string name = "material " + materialName + " of " + graph.asset.name;
            plan_->namedSources[name] = sources_->fingerprintOfMaterial(graph, materialName);
        }
    }

    void noteMaterialsReadBy(std::span<const PlanNode* const> nodes) {
        for (const PlanNode* node : nodes) {
            for (const auto& [material, color] : node->materialColors) {
                noteMaterialOutsideRevision(expander_.graphNamed(material.first), material.second);
            }
        }
    }

    void planNodes(const graphs::Literals& params) {
        const graphs::Graph& graph = *plan_->graph;
        rootScope_ = expander_.open(graph, params, /*namePrefix=*/"");
        for (const auto& [name, input] : rootScope_.inputs) {
            plan_->params[name] = input->constant.value_or(graphs::Constant());
            plan_->head.inputs.push_back(toRuntime(*input->port));
        }

        if (graph.timeline) {
            diagnostics_.collect([&] { planTimeline(*graph.timeline); });
        }
        expander_.expand(rootScope_);
        needsExactTangents_ =
            std::ranges::any_of(plan_->nodes, [](const PlanNode& node) { return node.type->needsExactTangents; });
    }

    graphs::Constant setting(const graphs::Argument& argument) { return expander_.constant(argument, rootScope_); }

    void planTimeline(const graphs::Timeline& timeline) {
        const double fps = setting(timeline.fps).decimal();
        const std::uint32_t frames = setting(timeline.frames).word(0);
        const bool loop = setting(timeline.loop).word(0) != 0;
        plan_->timeline = {.fps = fps, .frames = frames, .loop = loop};
    }

    const Product* planOutput(const graphs::Output& output) {
        PlannedOutput planned = planOutputSettings(output, expander_, rootScope_);
        return planProduct(*planned.from, std::move(planned.settings));
    }

    const Product* planCollision(const graphs::Output& output) {
        Product product;
        product.from = expander_.resolve(output.collision.sources[0], rootScope_);
        if (product.from->animated) {
            throw graphs::InputError(output.collision.location, "`collision` cannot depend on time",
                                     "make it from the shapes before they are animated");
        }
        product.nodes = nodesLeadingTo({product.from});
        product.settings = {.name = output.name, .location = output.collision.location, .isCollision = true};
        const graphs::Constant origin = setting(output.origin);
        product.settings.origin = {origin.decimal(0), origin.decimal(1), origin.decimal(2)};
        return addProduct(std::move(product));
    }

    const PlanNode& nodeToShow(const ShownNode& shown) {
        const PlanNode* node = nullptr;
        if (shown.name.empty()) {
            node = expander_.resolve(findShownOutput(*plan_->graph, shown.output).from.sources[0], rootScope_);
        } else {
            node = &findShownNode(expander_.namedNodes(), shown.name);
        }
        if (shown.facesOfShape) {
            node = expander_.planFaceTable(*node, *shown.facesOfShape, rootScope_);
        }
        return *node;
    }

    void planShownNode(const ShownNode& shown) {
        const PlanNode& node = nodeToShow(shown);
        BakeSettings settings{.name = shown.name.empty() ? "faces" : shown.name, .location = node.location};
        if (shown.facesOfShape) {
            // A sequence would otherwise round positions.
            settings.precision["position"] = 0;
        }
        if (node.animated && makesImage(node)) {
            if (shown.frame >= plan_->timeline.frames) {
                throw graphs::InputError(
                    {}, fmt::format("there is no frame {}; the last is {}", shown.frame, plan_->timeline.frames - 1));
            }
            settings.shownFrame = shown.frame;
        }
        plan_->showsNode = true;
        plan_->outputs.push_back(planProduct(node, std::move(settings)));
    }

    const Product* planProduct(const PlanNode& from, BakeSettings settings) {
        Product product;
        product.from = &from;
        product.settings = std::move(settings);
        product.nodes = nodesLeadingTo({product.from});

        if (product.from->animated) {
            if (!plan_->graph->timeline) {
                throw missingTimelineError(product);
            }
            product.settings.timeline = plan_->timeline;
        }
        expectEveryLodHasASource(product.settings, product.nodes);

        const bool isImage = product.from->type->spec.makes == holds::image;
        if (isImage) {
            noteMaterialsReadBy(product.nodes);
        } else {
            product.settings.hasExactTangents = needsExactTangents_;
            addSettingsOfNodes(product.nodes, product.settings);
            for (const Product::MaterialKey& material : materialsNamedForProduct(product)) {
                planMaterial(product, material);
            }
        }
        return addProduct(std::move(product));
    }

    /// Gives the product its key and adds it to the plan. If the plan already has that key, returns that product.
    const Product* addProduct(Product product) {
        product.transcript.add("`from`", product.from->key);
        addSettingsToTranscript(product.settings, product.transcript);
        product.key = product.transcript.key();

        for (const Product& existing : plan_->products) {
            if (existing.key == product.key) {
                return &existing;
            }
        }
        plan_->products.push_back(std::move(product));
        return &plan_->products.back();
    }

    /// Finds a material's file and textures, and adds them to the product and to its transcript.
    void planMaterial(Product& product, const Product::MaterialKey& material) {
        const auto& [graphName, materialName] = material;
        const graphs::Graph& graph = expander_.graphNamed(graphName);
        const std::shared_ptr<const graphs::MaterialFile> file = sources_->material(graph, materialName);
        product.materials[material].file = file;
        noteMaterialOutsideRevision(graph, materialName);

        const std::string shownName = materialName.empty() ? "default" : materialName;
        std::string identity;
        if (file) {
            identity = fingerprintOf(*file) + firstGraphWithMaterialFile(product.materials, *file);
            identity += planMaterialTextures(product, material, *file);
        } else {
            identity = "grey";
            const auto place = graphs::placeForNewMaterial(graph, graphs::materialFileName(materialName));
            plan_->missingMaterials.insert({.name = shownName, .file = place});
        }
        product.transcript.add(fmt::format("material `{}`", shownName), sha256(graphName + identity));
    }

    /// Adds a material's textures to the product, and returns their part of the material's identity.
    std::string planMaterialTextures(Product& product, const Product::MaterialKey& material,
                                     const graphs::MaterialFile& file) {
        std::string identity;
        for (const auto& [textureKey, texture] : file.textures) {
            if (texture.graph) {
                const Product* cookedTexture = planTexture(texture, textureKey);
                product.textures[material][textureKey] = cookedTexture;
                identity += textureKey + cookedTexture->key;
            } else {
                const InputFilePtr image = sources_->image(texture.file, texture.location);
                product.materials[material].imageFiles[textureKey] = image;
                identity += textureKey + image->fingerprint;
            }
        }
        return identity;
    }

    /// Returns the node that makes a texture's image, after expanding the texture's graph if that is needed.
    const PlanNode* planTextureNodes(const graphs::TextureSource& texture) {
        const graphs::Source& source = texture.graph->output(texture.output)->from.sources[0];
        const bool isFromCookedGraph = texture.graph == plan_->graph;
        if (isFromCookedGraph && texture.with.empty()) {
            return expander_.resolve(source, rootScope_);
        }

        // The cooked graph's own images follow its parameters, except for those that `with` sets.
        graphs::Literals params = texture.with;
        if (isFromCookedGraph) {
            params.insert(plan_->params.begin(), plan_->params.end());
        }

        GraphScope scope = expander_.open(*texture.graph, params, texture.graph->asset.name + "/");
        expander_.expand(scope);
        diagnostics_.throwIfFailed();
        return expander_.resolve(source, scope);
    }

    const Product* planTexture(const graphs::TextureSource& texture, const std::string& textureKey) {
        Product product;
        product.from = planTextureNodes(texture);
        if (product.from->animated) {
            throw graphs::InputError(texture.location, "a texture cannot depend on time");
        }

        product.nodes = nodesLeadingTo({product.from});
        product.settings.name = texture.output;
        product.settings.location = texture.location;
        product.settings.asData = !graphs::holdsColors(textureKey);
        return addProduct(std::move(product));
    }

    Plan* plan_;
    Sources* sources_;
    graphs::Diagnostics diagnostics_;
    Expander expander_;
    GraphScope rootScope_;  ///< The scope of the cooked graph itself.
    bool needsExactTangents_ = false;
};

}  // namespace

std::unique_ptr<const Plan> makePlan(Sources& sources, const graphs::GraphPtr& graph, const graphs::Literals& params,
                                     const ShownNode& shownNode) {
    auto plan = std::make_unique<Plan>();
    plan->graph = graph;

    Planner planner(*plan, sources);
    graphs::Diagnostics problems;
    if (!problems.collect([&] { planner.plan(params, shownNode); })) {
        // Planning skips what depends on an error, and more errors may wait there.
        checkConstants(*graph, withInputDefaults(*graph, params), problems);
        problems.sort();
        throw graphs::InputError(std::move(problems));
    }
    return plan;
}

}  // namespace kiln
