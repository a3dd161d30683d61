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

Json toJson(const graphs::NodeSpec& spec) {
    Json json{{"op", spec.op}, {"version", spec.version}, {"doc", spec.doc}, {"ports", Json::array()}};
    for (const graphs::PortSpec& port : spec.ports) {
        Json entry{{"name", port.name},     {"type", port.typeName()}, {"required", port.required},
                   {"fixed", port.isFixed}, {"unit", port.unit},       {"choices", port.choices},
                   {"doc", port.doc}};
        if (port.defaultValue) {
            entry["default"] =
                port.takesText() ? Json(port.defaultValue->text) : Json::parse(port.defaultValue->print());
        }
        for (const auto& [key, bound] : {std::pair("min", port.min), std::pair("max", port.max)}) {
            if (bound) {
                entry[key] = *bound;
            }
        }
        json["ports"].push_back(entry);
    }
    return json;
}

std::string listing(const graphs::NodeSpecs& specs) {
    std::string text;
    for (const graphs::NodeSpec* spec : specs) {
        text += fmt::format("{:<20} {}\n", spec->op,
                            spec->doc.substr(0, std::min(spec->doc.find(". "), spec->doc.size()) + 1));
    }
    return text + fmt::format("\nFunctions: {}\n\n`kiln nodes OP` shows an op's ports.\n",
                              fmt::join(graphs::namesIn(graphs::builtinFunctions()), " "));
}

std::string details(const graphs::NodeSpec& spec) {
    std::string text = fmt::format("{} (version {})\n{}\n", spec.op, spec.version, spec.doc);
    for (const graphs::PortSpec& port : spec.ports) {
        text += fmt::format("\n  {}: {}; {}\n      {}\n", port.name, graphs::describeTakes(port),
                            port.defaultValue ? "default " + port.defaultValue->print()
                            : port.required   ? "required"
                                              : "optional",
                            port.doc);
    }
    return text;
}

Status run(const NodesArguments& arguments, const Common& common) {
    graphs::NodeSpecs specs = nodeSpecs();
    if (!arguments.op.empty()) {
        specs = {&graphs::findSpec(specs, arguments.op, {})};
    }
    if (arguments.schema) {
        printResult(arguments.op.empty() ? graphs::graphSchema(specs, preview::settingPorts())
                                         : graphs::nodeSchema(*specs[0]));
    } else if (arguments.markdown) {
        printResult(arguments.op.empty() ? graphs::referencePage(specs) + "\n## Preview keys\n\n" +
                                               graphs::portTable(preview::settingPorts(), "Key")
                                         : graphs::describeNode(*specs[0]));
    } else if (common.json) {
        Json json{{"ok", true}};
        std::ranges::for_each(specs, [&](const graphs::NodeSpec* spec) { json["nodes"].push_back(toJson(*spec)); });
        printResult(printed(json));
    } else {
        printResult(arguments.op.empty() ? listing(specs) : details(*specs[0]));
    }
    return Status::Done;
}

}  // namespace

Command nodesCommand() {
    const auto arguments = std::make_shared<NodesArguments>();
    return {"nodes",
            "List the ops, or show one op's ports",
            {{"OP", &arguments->op, "", "An op, such as mesh.sphere"},
             {"--schema", &arguments->schema, "", "Print the JSON Schema, for editors"},
             {"--markdown", &arguments->markdown, "", "Print the reference page"}},
            [arguments](const Common& common) { return run(*arguments, common); }};
}

}  // namespace kiln::cli
