#include <fmt/core.h>

#include <algorithm>

#include "procgraph/read_graph.h"

namespace kiln::graphs {
namespace {

using Kind = Json::Kind;

void checkName(const Json& json, std::set<std::string>& taken, Diagnostics& diagnostics) {
    const std::string& name = json.name;
    const bool hasControl = std::ranges::any_of(name, [](unsigned char byte) { return byte < ' '; });
    if (name.empty() || name.size() > 128 || hasControl || name.find_first_of("/\\:.*?\"<>|") != std::string::npos) {
        diagnostics.error(json.nameLocation(), fmt::format("`{}` cannot name an output", name),
                          "it becomes a file name: up to 128 bytes, and none of / \\ : . * ? \" < > |");
    } else if (!taken.insert(lowercase(name)).second) {
        diagnostics.error(json.nameLocation(), fmt::format("`{}` differs from another output only in case", name),
                          "their files would collide on Windows and macOS");
    }
}

void readLods(const Json& lods, Output& output, Reading& reading) {
    constexpr std::size_t mostLevels = 15;
    if (lods.items.size() > mostLevels) {
        reading.diagnostics->error(lods.location, fmt::format("`lods` can list up to {} levels", mostLevels));
    }
    for (const Json& level : lods.items) {
        if (expectKind(level, Kind::Object, "a level", *reading.diagnostics)) {
            auto arguments = readArguments(level, lodPorts(), "a level", "key", {}, reading);
            output.lods.push_back({level.location, std::move(arguments[0]), std::move(arguments[1])});
        }
    }
}

Output readOutput(const Json& json, Reading& reading) {
    static const PortSpec precision = port::real("precision", "").atLeast(0).fixed();
    Diagnostics& diagnostics = *reading.diagnostics;
    auto arguments =
        readArguments(json, outputPorts(), "an output", "key", {"lods", "keep", "precision", "doc"}, reading);
    Output output{json.name,
                  json.nameLocation(),
                  std::move(arguments[0]),
                  std::move(arguments[1]),
                  std::move(arguments[2]),
                  std::move(arguments[3])};
    if (const Json* lods = json.find("lods");
        lods != nullptr && expectKind(*lods, Kind::Array, "`lods`", diagnostics)) {
        readLods(*lods, output, reading);
    }
    if (const Json* keep = json.find("keep");
        keep != nullptr && expectKind(*keep, Kind::Array, "`keep`", diagnostics)) {
        std::ranges::copy_if(keep->items, std::back_inserter(output.keep.emplace()), [&](const Json& name) {
            return expectKind(name, Kind::String, "an attribute's name", diagnostics);
        });
    }
    if (const Json* errors = json.find("precision");
        errors != nullptr && expectKind(*errors, Kind::Object, "`precision`", diagnostics)) {
        for (const Json& error : errors->items) {
            output.precision[error.name] = readArgument(&error, precision, reading);
            output.precision[error.name].location = error.nameLocation();
        }
    }
    return output;
}

}  // namespace

const std::vector<PortSpec>& outputPorts() {
    static const std::vector<PortSpec> ports{
        port::value("from", holds::anything, "The node to bake."),
        port::vec3("origin", "Where the output stands, kept apart from its vertices.").byDefault(0).fixed(),
        port::choice("draw", {"sprite", "streak", "ribbon", "light"}, "How points are drawn."),
        PortSpec{"material", PortType::Material, "What points are drawn with."}.optional(),
    };
    return ports;
}

const std::vector<PortSpec>& lodPorts() {
    static const std::vector<PortSpec> ports{
        port::real("distance", "From the bounds, where the level takes over.").atLeast(0).fixed(),
        port::real("auto", "The share of level 0's triangles to keep.").within(0, 1).optional().fixed(),
    };
    return ports;
}

void readOutputs(const Json& outputs, Reading& reading) {
    std::set<std::string> taken;
    for (const Json& json : outputs.items) {
        checkName(json, taken, *reading.diagnostics);
        if (json.is(Kind::Object)) {
            reading.graph->outputs.push_back(readOutput(json, reading));
        } else {
            reading.diagnostics->error(json.location,
                                       fmt::format("an output must be an object, not {}", json.describe()),
                                       R"(as in { "from": "@node" })");
        }
    }
    std::ranges::sort(reading.graph->outputs, {}, &Output::name);
}

}  // namespace kiln::graphs
