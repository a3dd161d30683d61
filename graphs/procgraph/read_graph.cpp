#include "procgraph/read_graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "expression/expression_lowerer.h"
#include "procgraph/workspace.h"

namespace kiln::graphs {
namespace {

constexpr int formatVersion = 1;

/// `depth` tells keys from names: a node or an input may be called `doc`.
void spell(const Json& json, int depth, std::string& text) {
    text += fmt::format("{} {} {}:{}(", static_cast<int>(json.kind), json.number, json.text.size(), json.text);
    std::vector<const Json*> items;
    for (const Json& item : json.items) {
        const bool isRemark = (item.name == "doc" && (depth == 0 || depth == 2)) ||
                              (depth == 0 && (item.name == "preview" || item.name == "$schema"));
        if (!isRemark) {
            items.push_back(&item);
        }
    }
    std::ranges::stable_sort(items, {}, &Json::name);
    for (const Json* item : items) {
        text += fmt::format("{}:{}", item->name.size(), item->name);
        spell(*item, depth + 1, text);
    }
    text += ")";
}

void checkVersion(const Json& root, Diagnostics& diagnostics) {
    const Json* version = root.find("procGraph");
    if (version == nullptr) {
        diagnostics.error(root.location, "the key `procGraph` is missing", "start the file with `\"procGraph\": 1`");
    } else if (!version->is(Json::Kind::Number) || version->number != formatVersion) {
        throw InputError(version->location, fmt::format("this Kiln reads `procGraph` version {} only", formatVersion),
                         version->number > formatVersion ? "the graph needs a newer Kiln" : "write `\"procGraph\": 1`");
    }
}

void define(std::vector<Statement> statements, bool inModule, Reading& reading) {
    for (Statement& statement : statements) {
        statement.inModule = inModule;
        const auto known = reading.graph->definitions.find(statement.name);
        if (statement.kind != Statement::Kind::Let && statement.kind != Statement::Kind::Function) {
            if (statement.value.kind != Expr::Kind::Invalid) {
                reading.diagnostics->error(statement.location, "only `let` and `fn` can stand here",
                                           "write `let name = ...` or `fn name(a, b) = ...`");
            }
        } else if (ExpressionLowerer::isReadOnly(statement.name)) {
            reading.diagnostics->error(statement.location, fmt::format("`{}` is read-only", statement.name),
                                       "choose another name");
        } else if (known != reading.graph->definitions.end()) {
            const Location& first = known->second.location;
            reading.diagnostics->error(
                statement.location, fmt::format("`{}` is defined twice", statement.name),
                fmt::format("the first is at {}:{}", first.file->path.generic_string(), first.line()));
        } else {
            reading.graph->definitions.emplace(std::string(statement.name), std::move(statement));
        }
    }
}

void readImports(const Json& imports, Reading& reading) {
    std::set<SourcePtr> seen;
    for (const Json& path : imports.is(Json::Kind::Array) ? std::span(imports.items) : std::span(&imports, 1)) {
        if (!expectKind(path, Json::Kind::String, "an import", *reading.diagnostics)) {
            continue;
        }
        reading.diagnostics->collect([&] {
            const SourcePtr module =
                reading.workspace->text(pathFrom(*reading.graph->source, path.text), path.location);
            if (seen.insert(module).second) {
                define(parseStatements({module->text, {module, 0}, {}}, *reading.diagnostics), true, reading);
            }
        });
    }
}

void readTimeline(const Json& json, Reading& reading) {
    auto arguments = readArguments(json, timelinePorts(), "`timeline`", "key", {}, reading);
    reading.graph->timeline = {std::move(arguments[0]), std::move(arguments[1]), std::move(arguments[2])};
}

}  // namespace

const std::vector<PortSpec>& timelinePorts() {
    static const std::vector<PortSpec> ports{
        port::real("fps", "Frames a second.").within(0.001, 100'000).fixed(),
        port::integer("frames", "How many frames are baked.").within(1, 100'000).fixed(),
        port::flag("loop", false, "Whether a player starts over at the end.").fixed(),
    };
    return ports;
}

const PortSpec* Graph::input(std::string_view name) const {
    const auto found = std::ranges::find(inputs, name, &PortSpec::name);
    return found == inputs.end() ? nullptr : &*found;
}

const Output* Graph::output(std::string_view name) const {
    const auto found = std::ranges::find(outputs, name, &Output::name);
    return found == outputs.end() ? nullptr : &*found;
}

GraphPtr readGraph(const SourcePtr& source, AssetName asset, Workspace& workspace, Diagnostics& diagnostics) {
    const Json root = parseJson(source, diagnostics);
    if (!expectKind(root, Json::Kind::Object, "a graph", diagnostics)) {
        return nullptr;
    }
    checkVersion(root, diagnostics);
    rejectUnknownKeys(
        root, {"procGraph", "doc", "$schema", "preview", "inputs", "define", "imports", "timeline", "nodes", "outputs"},
        "key", "a graph", diagnostics);

    const auto graph = std::make_shared<Graph>(Graph{source, std::move(asset)});
    Reading reading{graph.get(), &workspace, &diagnostics, {}};
    const auto section = [&](const char* key, void (*read)(const Json&, Reading&)) {
        const Json* json = root.find(key);
        if (json != nullptr && expectKind(*json, Json::Kind::Object, fmt::format("`{}`", key), diagnostics)) {
            read(*json, reading);
        }
    };
    section("inputs", readInputs);
    if (const Json* imports = root.find("imports")) {
        readImports(*imports, reading);
    }
    if (const Json* statements = root.find("define")) {
        define(readStatements(*statements, reading), false, reading);
    }
    section("timeline", readTimeline);
    section("nodes", readNodes);
    section("outputs", readOutputs);
    if (const Json* outputs = root.find("outputs");
        outputs == nullptr || (outputs->is(Json::Kind::Object) && outputs->items.empty())) {
        diagnostics.error((outputs != nullptr ? *outputs : root).location, "the graph has no outputs",
                          R"(add `"outputs": { "model": { "from": "@node" } }`)");
    }
    linkGraph(reading);

    if (const Json* preview = root.find("preview")) {
        graph->preview = *preview;
    }
    spell(root, 0, graph->spelling);
    for (const auto& [name, definition] : graph->definitions) {
        graph->spelling += definition.spelling;
    }
    for (const Node& node : graph->nodes) {
        forEachArgument(node.arguments, [&](const Argument& argument) {
            graph->spelling += argument.effect ? argument.effect->spelling : argument.usage.spelling;
            std::ranges::for_each(argument.sources,
                                  [&](const Source& read) { graph->spelling += read.written + "\n"; });
        });
    }
    return graph;
}

}  // namespace kiln::graphs
