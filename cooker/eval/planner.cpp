#include "eval/planner.h"

#include <fmt/core.h>

#include "bake/baker.h"
#include "eval/expander.h"
#include "eval/inputs.h"
#include "recipe/program.h"

namespace kiln {
namespace {

using graphs::InputError;

/// Those that an imported model or a recipe on the port may name.
std::vector<std::string> materialsOfFile(const Binding& port) {
    if (!port.recipe) {
        return port.file ? port.file->materials : std::vector<std::string>();
    }
    std::vector<std::string> names{""};
    std::ranges::copy(port.recipe->materials, std::back_inserter(names));
    for (const Binding* input : port.items) {
        if (port.recipe->computesMaterials && input->port->takesText()) {
            names.push_back(input->constant->text);
        }
    }
    return names;
}

void describeSettings(const BakeSettings& settings, Transcript& transcript) {
    std::string lods;
    std::string keep = settings.keep ? "" : "all";
    std::string precision;
    for (const LodSetting& lod : settings.lods) {
        lods += fmt::format("{} {};", lod.distance, lod.share.value_or(-1));
    }
    for (const std::string& name : settings.keep.value_or(std::set<std::string>())) {
        keep += name + ";";
    }
    for (const auto& [name, error] : settings.precision) {
        precision += fmt::format("{} {};", name, error);
    }
    const Timeline timeline = settings.timeline.value_or(Timeline());
    transcript.add("a library's version", Baker::version());
    transcript.add("its name", settings.name);
    transcript.add("`origin`", fmt::format("[{}, {}, {}]", settings.origin[0], settings.origin[1], settings.origin[2]));
    transcript.add("`draw`", std::to_string(static_cast<int>(settings.draw)));
    transcript.add("`material`", settings.material.name);
    transcript.add("`lods`", lods);
    transcript.add("`keep`", keep);
    transcript.add("`precision`", precision);
    transcript.add("the timeline", fmt::format("{} frames at {} fps{}", timeline.frames, timeline.fps,
                                               timeline.loop ? ", looping" : ""));
    transcript.add("its encoding", !settings.asData ? "" : *settings.asData ? "data" : "sRGB");
}

/// Plans what is baked, once the expander has planned the nodes.
class Planner {
public:
    Planner(Plan& plan, Sources& sources) : plan_(&plan), sources_(&sources), expander_(plan, sources, diagnostics_) {}

    void plan(const graphs::Literals& params) {
        const graphs::Graph& graph = *plan_->graph;
        diagnostics_.collect([&] { plan_->head = {graph.asset.name, sources_->revision(graph), {}}; });
        diagnostics_.collect([&] {
            top_ = expander_.open(graph, params, "");
            for (const auto& [name, input] : top_.inputs) {
                plan_->params[name] = input->constant.value_or(graphs::Constant());
                plan_->head.inputs.push_back(toRuntime(*input->port));
            }
            if (graph.timeline) {
                diagnostics_.collect([&] { planTimeline(*graph.timeline); });
            }
            expander_.expand(top_);
        });
        diagnostics_.sort();
        diagnostics_.throwIfFailed();
        for (const graphs::Output& output : graph.outputs) {
            diagnostics_.collect([&] { plan_->outputs.push_back(planOutput(output)); });
        }
        diagnostics_.throwIfFailed();
    }

private:
    void planTimeline(const graphs::Timeline& timeline) {
        plan_->timeline = {expander_.constant(timeline.fps, top_).decimal(),
                           expander_.constant(timeline.frames, top_).word(0),
                           expander_.constant(timeline.loop, top_).word(0) != 0};
    }

    float real(const graphs::Argument& argument) {
        return static_cast<float>(expander_.constant(argument, top_).numbers[0]);
    }

    BakeSettings settingsOf(const graphs::Output& output) {
        BakeSettings settings{output.name, output.location};
        const graphs::Constant origin = expander_.constant(output.origin, top_);
        settings.origin = {origin.decimal(0), origin.decimal(1), origin.decimal(2)};
        const auto& draws = output.draw.port->choices;
        settings.draw = static_cast<runtime::Draw>(
            std::ranges::find(draws, expander_.constant(output.draw, top_).text) - draws.begin());
        settings.material.name = output.material.given ? expander_.constant(output.material, top_).text : "";
        for (const graphs::Lod& lod : output.lods) {
            const float before = settings.lods.empty() ? 0 : settings.lods.back().distance;
            settings.lods.push_back(
                {real(lod.distance), lod.share.given ? std::optional(real(lod.share)) : std::nullopt, lod.location});
            if (settings.lods.back().distance <= before) {
                throw InputError(lod.distance.location,
                                 fmt::format("`distance` must be above that of the level before, which is {}", before),
                                 "list levels from near to far");
            }
        }
        if (output.keep) {
            std::set<std::string>& keep = settings.keep.emplace();
            std::ranges::transform(*output.keep, std::inserter(keep, keep.end()), &graphs::Json::text);
        }
        for (const auto& [name, precision] : output.precision) {
            settings.precision[name] = real(precision);
        }
        return settings;
    }

    const Product* planOutput(const graphs::Output& output) {
        Product product{expander_.resolve(output.from.sources[0], top_), {}, settingsOf(output)};
        product.nodes = nodesLeadingTo({product.from});
        if (product.from->animated && !plan_->graph->timeline) {
            const PlanNode& first = **std::ranges::find(product.nodes, true, &PlanNode::animated);
            throw InputError(output.location,
                             fmt::format("output `{}` depends on time through `{}`, but the graph has no `timeline`",
                                         output.name, first.name),
                             R"(add one, as in "timeline": { "fps": 60, "frames": 120 })");
        }
        if (product.from->animated) {
            product.settings.timeline = plan_->timeline;
        }
        const auto bare = std::ranges::find_if(product.settings.lods, [](const LodSetting& lod) { return !lod.share; });
        const auto authorsLevels = [](const PlanNode* node) {
            return node->type == &nodeType("mesh.lod") || node->type == &recipeRunner();
        };
        if (bare != product.settings.lods.end() && std::ranges::none_of(product.nodes, authorsLevels)) {
            throw InputError(bare->location, "this level has no `auto`, and no `mesh.lod` leads to the output",
                             R"(give it a share, as in "auto": 0.5)");
        }
        if (product.from->type->spec.makes != holds::image) {
            planMaterials(product);
        }
        return seal(std::move(product));
    }

    const Product* seal(Product product) {
        product.transcript.add("`from`", product.from->key);
        describeSettings(product.settings, product.transcript);
        product.key = product.transcript.key();
        const auto same = std::ranges::find(plan_->products, product.key, &Product::key);
        return same != plan_->products.end() ? &*same : &plan_->products.emplace_back(std::move(product));
    }

    void planMaterials(Product& product) {
        std::set<MaterialSources::key_type> named{{"", ""}, {"", product.settings.material.name}};

        for (const PlanNode* node : product.nodes) {
            for (const Binding* port : node->ports) {
                if (port->port->type == graphs::PortType::Material && port->constant) {
                    named.emplace(node->graph, port->constant->text);
                }
                for (const std::string& name : materialsOfFile(*port)) {
                    named.emplace(node->graph, name);
                }
            }
        }
        for (const auto& material : named) {
            const graphs::Graph& graph = expander_.graphNamed(material.first);
            MaterialSource& source = product.materials[material] = {sources_->material(graph, material.second), {}, {}};
            std::string identity =
                source.file ? fingerprintOf(*source.file) + identityAmong(product.materials, source) : "grey";
            for (const auto& [key, texture] : source.file ? source.file->textures : decltype(source.file->textures)()) {
                identity +=
                    key +
                    (texture.graph
                         ? (product.textures[material][key] = planTexture(texture, key))->key
                         : (source.imageFiles[key] = sources_->image(texture.file, texture.location))->fingerprint);
            }
            product.transcript.add(fmt::format("material `{}`", material.second.empty() ? "default" : material.second),
                                   sha256(material.first + identity));
            if (!source.file) {
                plan_->missingMaterials.emplace(
                    material.second.empty() ? "default" : material.second,
                    graphs::materialCandidates(graph, graphs::materialFileName(material.second)).front());
            }
        }
    }

    /// Graphs that find one file share one material, so it matters which of them do.
    static std::string identityAmong(const MaterialSources& materials, const MaterialSource& source) {
        return std::ranges::find_if(
                   materials,
                   [&](const auto& other) { return other.second.file && other.second.file->path == source.file->path; })
            ->first.first;
    }

    const Product* planTexture(const graphs::TextureSource& texture, const std::string& key) {
        // The cooked graph's own images follow its parameters.
        const bool isOwn = texture.graph == plan_->graph;
        graphs::Literals params = texture.with;
        if (isOwn) {
            params.insert(plan_->params.begin(), plan_->params.end());
        }
        Scope other;
        if (!isOwn || !texture.with.empty()) {
            other = expander_.open(*texture.graph, params, texture.graph->asset.name + "/");
            expander_.expand(other);
            diagnostics_.throwIfFailed();
        }
        Product product{expander_.resolve(texture.graph->output(texture.output)->from.sources[0],
                                          other.graph != nullptr ? other : top_)};
        if (product.from->animated) {
            throw InputError(texture.location, "a texture cannot depend on time");
        }
        product.nodes = nodesLeadingTo({product.from});
        product.settings = {texture.output, texture.location};
        product.settings.asData = key != "color_texture" && key != "emission_texture";
        return seal(std::move(product));
    }

    Plan* plan_;
    Sources* sources_;
    graphs::Diagnostics diagnostics_;
    Expander expander_;
    Scope top_;
};

}  // namespace

std::unique_ptr<const Plan> makePlan(Sources& sources, const graphs::GraphPtr& graph, const graphs::Literals& params) {
    auto plan = std::make_unique<Plan>();
    plan->graph = graph;
    Planner(*plan, sources).plan(params);
    return plan;
}

}  // namespace kiln
