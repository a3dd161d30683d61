#include "recipe/recipe_graph.h"

#include <fmt/core.h>

#include "procgraph/workspace.h"
#include "recipe/compiler.h"
#include "recipe/meta.h"

namespace kiln::graphs {
namespace {

/// An argument with the number, or else with the port's default.
Argument recipeSetting(const PortSpec& port, const Location& location, std::optional<double> number = {}) {
    Argument argument{.port = &port, .location = location, .constant = port.defaultValue};
    if (number) {
        argument.given = true;
        argument.constant = Constant::of(Type::Float, std::array{*number});
    }
    return argument;
}

NodeSpec recipeNodeSpec() {
    NodeSpec spec{.op = std::string(recipeOp), .makes = holds::mesh};
    spec.ports.push_back({"with", PortType::With});
    return spec;
}

/// The node passes each input of the graph to the parameter of `main` that has its name.
Node recipeMainNode(const RecipePtr& program, const Location& location) {
    Argument with{.port = &program->spec.ports.front(), .location = location, .given = true, .recipe = program};
    for (const PortSpec& input : program->inputs) {
        with.items.push_back({.port = &input, .location = location, .given = true, .input = input.name});
    }

    Node node{.name = "main", .location = location, .spec = &program->spec};
    node.arguments.push_back(std::move(with));
    return node;
}

/// Wraps the mesh of `main`, which is the graph's first node.
Node recipeHullNode(const NodeSpec& spec, const Location& location) {
    Node node{.name = "hull", .location = location, .spec = &spec, .upstream = {0}};
    for (const PortSpec& port : spec.ports) {
        node.arguments.push_back(recipeSetting(port, location));
    }
    Argument& in = node.arguments[spec.portIndex("in")];
    in.given = true;
    in.sources.push_back({"@main", location});
    return node;
}

Output recipeModelOutput(const recipe::Program& program, const Location& location) {
    const std::vector<PortSpec>& ports = outputPorts();
    Output output{.name = "model",
                  .location = location,
                  .from = recipeSetting(ports[0], location),
                  .origin = recipeSetting(ports[1], location),
                  .draw = recipeSetting(ports[2], location),
                  .material = recipeSetting(ports[3], location),
                  .contents = holds::mesh};
    output.from.sources.push_back({"@main", location});
    if (program.collision != recipe::Collision::None) {
        output.collision = {.port = &ports[4], .location = location, .given = true};
        output.collision.sources.push_back(
            {program.collision == recipe::Collision::Hull ? "@hull" : "@main", location});
    }

    for (const recipe::Level& level : program.levels) {
        output.lods.push_back({.location = level.location,
                               .distance = recipeSetting(lodPorts()[0], level.location, level.distance),
                               .share = recipeSetting(lodPorts()[1], level.location, level.share)});
    }
    return output;
}

std::string spellingOfRecipe(const recipe::Program& program) {
    constexpr double noShare = -1;
    std::string spelling = program.spelling;
    for (const recipe::Level& level : program.levels) {
        spelling += fmt::format("{} {};", level.distance, level.share.value_or(noShare));
    }
    if (program.collision != recipe::Collision::None) {
        spelling += fmt::format("collision {};", static_cast<int>(program.collision));
    }
    return spelling;
}

}  // namespace

GraphPtr readRecipe(const SourcePtr& source, AssetName asset, Workspace& workspace, Diagnostics& diagnostics) {
    // The `.meta` file is read even if the recipe has errors, so that one run reports both.
    const auto program = std::make_shared<recipe::Program>();
    const bool isCompiled = diagnostics.collect([&] { *program = recipe::compile(source, workspace); });
    if (const SourcePtr meta = workspace.textIfAny(source->path.string() + ".meta")) {
        const recipe::Meta settings = recipe::readMeta(meta, diagnostics);
        program->levels = settings.levels;
        program->collision = settings.collision;
    }
    if (!isCompiled) {
        diagnostics.throwIfFailed();
    }
    program->spec = recipeNodeSpec();

    const auto graph = std::make_shared<Graph>();
    graph->source = source;
    graph->asset = std::move(asset);
    graph->inputs = program->inputs;
    sortPortsByName(graph->inputs);

    const Location mainLocation = program->functions[program->main].body.location;
    graph->nodes.push_back(recipeMainNode(program, mainLocation));
    graph->nodeIndex["main"] = 0;
    if (program->collision == recipe::Collision::Hull) {
        graph->nodes.push_back(recipeHullNode(findSpec(workspace.specs(), "mesh.hull", mainLocation), mainLocation));
        graph->nodeIndex["hull"] = 1;
    }
    graph->outputs.push_back(recipeModelOutput(*program, mainLocation));
    graph->spelling = spellingOfRecipe(*program);
    graph->warnings = diagnostics;
    return graph;
}

}  // namespace kiln::graphs
