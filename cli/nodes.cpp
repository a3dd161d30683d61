// `kiln nodes`: describes the ops, as text, JSON, Markdown or a JSON Schema.
#include <fmt/format.h>

#include "expression/functions.h"
#include "json_output.h"
#include "preview/settings.h"
#include "reference/reference.h"
#include "text/suggest.h"

namespace kiln::cli {
namespace {

struct NodesArguments {
    std::string op;
    bool schema = false;
    bool markdown = false;
};

Json portSpecToJson(const graphs::PortSpec& port) {
    Json json;
    json["name"] = port.name;
    json["type"] = port.typeName();
    json["required"] = port.required;
    json["fixed"] = port.isFixed;
    json["unit"] = port.unit;
    json["choices"] = port.choices;
    json["doc"] = port.doc;

    if (port.defaultValue) {
        if (port.takesText()) {
            json["default"] = port.defaultValue->text;
        } else {
            json["default"] = Json::parse(port.defaultValue->print());
        }
    }
    if (port.min) {
        json["min"] = *port.min;
    }
    if (port.max) {
        json["max"] = *port.max;
    }
    return json;
}

Json nodeSpecToJson(const graphs::NodeSpec& spec) {
    Json json;
    json["op"] = spec.op;
    json["version"] = spec.version;
    json["doc"] = spec.doc;
    json["ports"] = Json::array();
    for (const graphs::PortSpec& port : spec.ports) {
        json["ports"].push_back(portSpecToJson(port));
    }
    return json;
}

Json nodeSpecsToJson(const graphs::NodeSpecs& specs) {
    Json json;
    json["ok"] = true;
    for (const graphs::NodeSpec* spec : specs) {
        json["nodes"].push_back(nodeSpecToJson(*spec));
    }
    return json;
}

std::string firstSentenceOf(const std::string& text) {
    const std::size_t fullStop = text.find(". ");
    if (fullStop == std::string::npos) {
        return text;
    }
    return text.substr(0, fullStop + 1);
}

std::string listOpsAndFunctions(const graphs::NodeSpecs& specs) {
    std::string text;
    for (const graphs::NodeSpec* spec : specs) {
        text += fmt::format("{:<20} {}\n", spec->op, firstSentenceOf(spec->doc));
    }

    const std::vector<std::string> functions = graphs::namesIn(graphs::builtinFunctions());
    text += fmt::format("\nFunctions: {}\n\n`kiln nodes OP` shows an op's ports.\n", fmt::join(functions, " "));
    return text;
}

std::string describePortDefault(const graphs::PortSpec& port) {
    if (port.defaultValue) {
        return "default " + port.defaultValue->print();
    }
    return port.required ? "required" : "optional";
}

std::string describeOpWithPorts(const graphs::NodeSpec& spec) {
    std::string text = fmt::format("{} (version {})\n{}\n", spec.op, spec.version, spec.doc);
    for (const graphs::PortSpec& port : spec.ports) {
        text += fmt::format("\n  {}: {}; {}\n", port.name, graphs::describeTakes(port), describePortDefault(port));
        text += fmt::format("      {}\n", port.doc);
    }
    return text;
}

void printAllOps(const graphs::NodeSpecs& specs, const NodesArguments& arguments, const CommonOptions& common) {
    if (arguments.schema) {
        printResult(graphs::graphSchema(specs, preview::settingPorts()));
    } else if (arguments.markdown) {
        printResult(graphs::referencePage(specs));
        printResult("\n## Preview keys\n\n");
        printResult(graphs::portTable(preview::settingPorts(), "Key"));
    } else if (common.json) {
        printJson(nodeSpecsToJson(specs));
    } else {
        printResult(listOpsAndFunctions(specs));
    }
}

void printOneOp(const graphs::NodeSpec& spec, const NodesArguments& arguments, const CommonOptions& common) {
    if (arguments.schema) {
        printResult(graphs::nodeSchema(spec));
    } else if (arguments.markdown) {
        printResult(graphs::describeNode(spec));
    } else if (common.json) {
        printJson(nodeSpecsToJson({&spec}));
    } else {
        printResult(describeOpWithPorts(spec));
    }
}

Status runNodes(const NodesArguments& arguments, const CommonOptions& common) {
    const graphs::NodeSpecs specs = nodeSpecs();
    if (arguments.op.empty()) {
        printAllOps(specs, arguments, common);
    } else {
        printOneOp(graphs::findSpec(specs, arguments.op, {}), arguments, common);
    }
    return Status::Done;
}

}  // namespace

Command nodesCommand() {
    const auto arguments = std::make_shared<NodesArguments>();
    Command command{.name = "nodes", .help = "List the ops, or show one op's ports"};
    command.run = [arguments](const CommonOptions& common) { return runNodes(*arguments, common); };

    OptionList& options = command.options;
    options.addPositional("OP", &arguments->op, "An op, such as mesh.sphere");
    options.addFlag("--schema", &arguments->schema, "Print the JSON Schema, for editors");
    options.addFlag("--markdown", &arguments->markdown, "Print the reference page");
    return command;
}

}  // namespace kiln::cli
