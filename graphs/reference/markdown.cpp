#include <fmt/core.h>

#include "expression/functions.h"
#include "procgraph/material.h"
#include "reference/reference.h"
#include "text/suggest.h"

namespace kiln::graphs {

std::string describeTakes(const PortSpec& port) {
    std::string takes = port.choices.empty() ? port.typeName() : listOf(port.choices, "or");
    for (const std::string& detail : {port.rangeText(), port.unit, std::string(port.isFixed ? "fixed" : "")}) {
        takes += detail.empty() ? "" : ", " + detail;
    }
    return takes;
}

std::string portTable(std::span<const PortSpec> ports, std::string_view noun) {
    std::string text = fmt::format("| {} | Takes | Default | Meaning |\n|---|---|---|---|\n", noun);
    for (const PortSpec& port : ports) {
        const std::string byDefault = port.defaultValue ? "`" + port.defaultValue->print() + "`"
                                      : port.required   ? "required"
                                                        : "none";
        text += fmt::format("| `{}` | {} | {} | {} |\n", port.name, describeTakes(port), byDefault, port.doc);
    }
    return text;
}

std::string describeNode(const NodeSpec& spec) {
    std::string text = fmt::format("### `{}`\n\n{}\n\n{}", spec.op, spec.doc, portTable(spec.ports, "Port"));
    for (const ResultSpec& result : spec.results) {
        text += fmt::format("\n`@node.{}`: {}\n", result.name, result.doc);
    }
    return text;
}

std::string referencePage(const NodeSpecs& specs) {
    std::string text =
        "# Node reference\n\n"
        "Generated from the node specs by `./dev docs`. [Graphs](graphs.md) explains the format around them.\n"
        "A fixed port cannot change with time.\n";
    std::string family;
    for (const NodeSpec* spec : specs) {
        if (const std::string own = spec->op.substr(0, spec->op.find('.')); own != family) {
            family = own;
            text += fmt::format("\n## {}\n", family);
        }
        text += "\n" + describeNode(*spec);
    }
    text +=
        "\n## Functions\n\nFunctions of numbers work on each component of a vector.\n\n| Function | Meaning "
        "|\n|---|---|\n";
    for (const Function& function : builtinFunctions()) {
        text += fmt::format("| `{}({})` | {} |\n", function.name, function.parameters, function.doc);
    }
    text += "\n## Standard attributes\n\n| Attribute | Type | Default | Meaning |\n|---|---|---|---|\n";
    for (const StandardAttribute& attribute : standardAttributes()) {
        const std::vector<double> defaults(attribute.defaults.begin(), attribute.defaults.end());
        text += fmt::format("| `{}` | {} | `{}` | {} |\n", attribute.name, nameOf(attribute.type),
                            attribute.name == "id" ? "index" : Constant::of(attribute.type, defaults).print(),
                            attribute.doc);
    }
    std::vector<PortSpec> keys = materialPorts();
    keys.insert(keys.end(), texturePorts().begin(), texturePorts().end());
    return text + "\n## Material keys\n\n" + portTable(keys, "Key");
}

}  // namespace kiln::graphs
