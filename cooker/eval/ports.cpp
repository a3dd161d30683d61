#include "eval/ports.h"

#include <fmt/core.h>

#include "common/format_error.h"
#include "eval/inputs.h"

namespace kiln {
namespace {

using graphs::PortType;

Code codeAt(const Binding& binding, const Instant& instant) {
    Code code{binding.script, binding.constant};
    code.moment = {instant.time - binding.start, instant.fps,
                   instant.fps > 0 ? static_cast<float>(1 / instant.fps) : 0};
    for (const auto& [name, input] : binding.inputs) {
        code.inputs[name] = constantAt(*input, instant);
    }
    for (const auto& [name, node] : binding.reads) {
        code.nodes[name] = instant.valueOf(*node);
    }
    return code;
}

PortValue valueAt(const Binding& binding, const Instant& instant) {
    const graphs::PortSpec& port = *binding.port;
    PortValue value{binding.constant,
                    {},
                    {},
                    {},
                    binding.file,
                    binding.effect,
                    std::ranges::any_of(binding.values, &PlanNode::simulated),
                    binding.recipe};
    if (port.type == PortType::Code || port.type == PortType::Expression) {
        value.code = codeAt(binding, instant);
    } else if (binding.script) {
        value.constant = constantAt(binding, instant);
    }
    for (const Binding* item : binding.items) {
        value.list.push_back(constantAt(*item, instant));
    }
    for (const PlanNode* node : binding.values) {
        const graphs::Contents contents = value.values.emplace_back(instant.valueOf(*node)).contents();
        if ((contents & port.accepts) == 0) {
            throw graphs::InputError(binding.location, fmt::format("`{}` takes {}, but `@{}` is {}", port.name,
                                                                   graphs::describeContents(port.accepts), node->name,
                                                                   graphs::describeContents(contents)));
        }
    }
    return value;
}

}  // namespace

graphs::Constant constantAt(const Binding& binding, const Instant& instant) {
    if (binding.constant) {
        return *binding.constant;
    }
    return settle(*binding.port, codeAt(binding, instant).evaluateOnce(binding.index, binding.count), binding.location);
}

Ports portsAt(const PlanNode& node, const Instant& instant) {
    Ports ports{&node.type->spec, {}, node.graph, {}, instant.poll, instant.time - node.start, instant.fps};
    for (const Binding* binding : node.ports) {
        ports.values.push_back(valueAt(*binding, instant));
    }
    return ports;
}

void onBehalfOf(const PlanNode& node, const std::function<void()>& work) {
    graphs::Diagnostics diagnostics;
    diagnostics.node = node.name;
    const auto report = [&](const std::string& port, const char* message, const std::string& suggestion) {
        const std::size_t index = node.type->spec.portIndex(port);
        diagnostics.error(index < node.ports.size() ? node.ports[index]->location : node.location,
                          fmt::format("node `{}`: {}", node.name, message), suggestion);
    };
    try {
        diagnostics.collect(work);
    } catch (const CookError& error) {
        report(error.port, error.what(), error.suggestion);
    } catch (const formats::FormatError& error) {
        report("file", error.what(), "");
    }
    diagnostics.throwIfFailed();
}

}  // namespace kiln
