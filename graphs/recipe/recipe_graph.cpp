#include "recipe/recipe_graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "procgraph/workspace.h"
#include "recipe/compiler.h"
#include "recipe/meta.h"

namespace kiln::graphs {
namespace {

Argument setting(const PortSpec& port, const Location& location, std::optional<double> number = {}) {
    return {&port, location, number.has_value(),
            number ? Constant::of(Type::Float, std::array{*number}) : port.defaultValue};
}

}  // namespace

GraphPtr readRecipe(const SourcePtr& source, AssetName asset, Workspace& workspace, Diagnostics& diagnostics) {
    const auto program = std::make_shared<recipe::Program>(recipe::compile(source, workspace));
    if (const SourcePtr meta = workspace.textIfAny(source->path.string() + ".meta")) {
        program->levels = recipe::readMeta(meta, diagnostics);
    }
    program->spec = {std::string(recipeOp), 1, "", {{"with", PortType::With}}, holds::mesh};

    const auto graph = std::make_shared<Graph>(Graph{source, std::move(asset), program->inputs});
    std::ranges::sort(graph->inputs, {}, &PortSpec::name);
    const Location main = program->functions[program->main].body.location;
    Argument run{program->spec.ports.data(), main, true};
    run.recipe = program;
    for (const PortSpec& input : program->inputs) {
        run.items.push_back({&input, main, true, {}, input.name});
    }
    graph->nodes.push_back({"main", main, &program->spec, {std::move(run)}});
    graph->nodeIndex["main"] = 0;

    const auto& keys = outputPorts();
    Output& model = graph->outputs.emplace_back(Output{"model", main, setting(keys[0], main), setting(keys[1], main),
                                                       setting(keys[2], main), setting(keys[3], main)});
    model.from.sources = {{"@main", main}};
    model.contents = holds::mesh;
    graph->spelling = program->spelling;
    for (const recipe::Level& level : program->levels) {
        model.lods.push_back({level.location, setting(lodPorts()[0], level.location, level.distance),
                              setting(lodPorts()[1], level.location, level.share)});
        graph->spelling += fmt::format("{} {};", level.distance, level.share.value_or(-1));
    }
    graph->warnings = diagnostics;
    return graph;
}

}  // namespace kiln::graphs
