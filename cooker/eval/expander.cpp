#include "eval/expander.h"

#include <fmt/core.h>

#include "eval/inputs.h"
#include "eval/ports.h"

namespace kiln {
namespace {

using graphs::Argument;
using graphs::InputError;
using graphs::PortType;

/// What reads a node that could not be planned cannot be planned either, and has nothing new to report.
struct UpstreamFailed {};

void dependOn(Binding& binding, const PlanNode* node) {
    binding.upstream.push_back(node);
    binding.animated = binding.animated || node->animated;
}

void dependOn(Binding& binding, const Binding& other) {
    binding.upstream.insert(binding.upstream.end(), other.upstream.begin(), other.upstream.end());
    binding.animated = binding.animated || other.animated;
}

std::string identityOf(std::span<const PlanNode* const> values) {
    std::string keys;
    std::ranges::for_each(values, [&](const PlanNode* node) { keys += node->key; });
    return values.size() == 1 ? keys : sha256(keys);
}

bool readsTime(const PlanNode& node) {
    if (node.type->readsTime == nullptr) {
        return false;
    }
    Ports known{&node.type->spec};
    for (const Binding* binding : node.ports) {
        known.values.push_back({.constant = binding->constant, .code = {binding->script}, .effect = binding->effect});
    }
    return node.type->readsTime(known);
}

/// A simulation that can loop must do so if what it reads does.
bool loops(const PlanNode& node) {
    const bool follows = std::ranges::any_of(node.upstream, &PlanNode::loops);
    const std::size_t port = node.type->spec.portIndex("loop");
    if (node.type->start == nullptr || port == node.ports.size()) {
        return follows && node.type->start == nullptr;
    }
    const auto& asked = node.ports[port]->constant;
    if (!asked) {
        throw InputError(node.ports[port]->location, "`loop` is settled before any node runs, so it cannot read one");
    }
    return follows || asked->word(0) != 0;
}

}  // namespace

const std::string& Expander::nameOf(const graphs::Graph& graph) {
    if (!graphNames_.contains(&graph)) {
        const auto folder = std::filesystem::absolute(plan_->graph->source->path).lexically_normal().parent_path();
        const auto path = std::filesystem::absolute(graph.source->path).lexically_normal().lexically_relative(folder);
        graphs_[graphNames_[&graph] = &graph == plan_->graph.get() ? "" : path.generic_string()] = &graph;
    }
    return graphNames_.at(&graph);
}

Scope Expander::open(const graphs::Graph& graph, const graphs::Literals& params, std::string prefix) {
    Scope scope{&graph, std::move(prefix)};
    graphs::Diagnostics problems;
    for (const graphs::PortSpec& input : graph.inputs) {
        const auto value = params.contains(input.name) ? params.at(input.name) : input.defaultValue;
        if (!value) {
            problems.error(
                input.declared,
                fmt::format("input `{}` of `{}` has no default, and needs a value", input.name, graph.asset.name),
                input.type == PortType::Value ? "only `graph.call` can give it one"
                                              : fmt::format("give it one with `-p {}=...`", input.name));
            continue;
        }
        problems.collect([&] {
            const graphs::Constant settled = settle(input, *value, {});
            Binding& binding = plan_->bindings.emplace_back(Binding{&input, input.declared, settled});
            binding.identity = settled.print();
            binding.writtenIn = graph.source;
            scope.inputs[input.name] = &binding;
        });
    }
    problems.throwIfFailed();
    nameOf(graph);
    viewInputs(scope);
    return scope;
}

void Expander::viewInputs(Scope& scope) {
    graphs::InputViews& views = plan_->inputViews.emplace_back();
    for (const auto& [name, binding] : scope.inputs) {
        views[name] = graphs::viewOf(*binding->port);
        views[name].text = binding->constant ? binding->constant->text : "";
    }
    scope.views = &views;
}

const PlanNode* Expander::resolve(const graphs::Source& source, const Scope& scope) const {
    if (source.isInput()) {
        return scope.inputs.find(source.name())->second->values.at(0);
    }
    const std::size_t index = scope.graph->nodeIndex.find(source.name())->second;
    const graphs::Node& node = scope.graph->nodes[index];
    const std::size_t result =
        source.result().empty() ? 0
        : node.callee ? static_cast<std::size_t>(node.callee->output(source.result()) - node.callee->outputs.data())
                      : 1 + node.spec->resultIndex(source.result());
    if (scope.results[index].empty()) {
        throw UpstreamFailed();
    }
    return scope.results[index][result];
}

void Expander::bindScript(Binding& binding, const Argument& argument, const Scope& scope) {
    const graphs::Usage& usage = argument.usage;
    binding.script = std::make_shared<Script>(argument, scope.graph->definitions, *scope.views);
    binding.animated = usage.time;
    Transcript identity{{{"code", usage.spelling}}};
    for (const std::string& name : usage.inputs) {
        const Binding& input = *(binding.inputs[name] = scope.inputs.at(name));
        dependOn(binding, input);
        identity.add(name, input.port->typeName() + " " + input.identity);
    }
    for (const graphs::Source& source : argument.sources) {
        dependOn(binding, binding.reads[source.written] = resolve(source, scope));
        identity.add("node", binding.upstream.back()->key);
    }
    identity.add("time", usage.time || usage.dt ? fmt::format("{} {}", plan_->timeline.fps, scope.start) : "");
    identity.add("item", usage.index ? fmt::format("{} {}", binding.index, binding.count) : "");
    const graphs::PortSpec& port = *argument.port;
    identity.add("range", fmt::format("{} {}", port.step.value_or(0), port.rangeText()));
    const bool runsOnce = port.type == PortType::Number || port.type == PortType::Numbers;
    if (runsOnce && !binding.animated && binding.upstream.empty()) {
        binding.constant = constantAt(binding, {scope.start, plan_->timeline.fps, {}});
        binding.script.reset();
    } else {
        binding.identity = identity.key();
    }
    if (port.isFixed && binding.animated) {
        throw InputError(argument.location,
                         fmt::format("`{}` is fixed, but what it reads changes with time", port.name));
    }
}

Binding& Expander::bind(const Argument& argument, const Scope& scope, const NodeType* reader, std::uint32_t index,
                        std::uint32_t count) {
    const graphs::PortSpec& port = *argument.port;
    Binding& binding = plan_->bindings.emplace_back(Binding{&port, argument.location, argument.constant});
    binding.start = scope.start;
    binding.index = index;
    binding.count = count;
    const Binding* input = argument.input.empty() ? nullptr : scope.inputs.at(argument.input);

    if (input != nullptr && !port.takesText()) {
        return binding = *input;  // A recipe takes its inputs as they are, also animated.
    }
    if (input != nullptr) {
        binding.constant = input->constant;
    }
    // A path is relative to the file that spells it out, however many calls pass it on.
    binding.writtenIn = input != nullptr ? input->writtenIn : scope.graph->source;
    if (binding.constant) {
        binding.constant = settle(port, *binding.constant, argument.location);
    } else if (!argument.code.empty()) {
        bindScript(binding, argument, scope);
    } else if (port.accepts != 0) {
        for (const graphs::Source& source : argument.sources) {
            dependOn(binding, binding.values.emplace_back(resolve(source, scope)));
        }
        binding.identity = identityOf(binding.values);
    }
    for (const Argument& item : argument.items) {
        dependOn(binding, *binding.items.emplace_back(&bind(item, scope, reader)));
        binding.identity += binding.items.back()->identity + ";";
    }
    if (binding.constant && port.type == PortType::File) {
        binding.file =
            sources_->file(graphs::pathFrom(*binding.writtenIn, binding.constant->text), *reader, argument.location);
        binding.identity = sha256(binding.file->fingerprint);
    } else if (argument.recipe) {
        binding.recipe = argument.recipe;
        binding.identity = sha256(binding.identity + nameOf(*scope.graph) + "\n" + scope.graph->spelling);
    } else if (argument.effect) {
        binding.effect = argument.effect;
        binding.identity = sha256(argument.effect->spelling);
    } else if (binding.constant) {
        binding.identity = binding.constant->print();
    }
    return binding;
}

graphs::Constant Expander::constant(const Argument& argument, const Scope& scope, std::uint32_t index,
                                    std::uint32_t count) {
    const Binding& binding = bind(argument, scope, nullptr, index, count);
    if (!binding.constant) {
        throw InputError(argument.location, fmt::format("`{}` is settled before any node runs, so it cannot read one",
                                                        argument.port->name));
    }
    return *binding.constant;
}

const PlanNode* Expander::addNode(const graphs::Node& node, const NodeType& type, std::vector<const Binding*> ports,
                                  const Scope& scope) {
    PlanNode& planned = plan_->nodes.emplace_back(PlanNode{plan_->nodes.size(), &type, scope.prefix + node.name,
                                                           node.location, nameOf(*scope.graph), std::move(ports)});
    planned.start = scope.start;

    planned.transcript.add("the op", fmt::format("{} {}", type.spec.op, type.spec.version));
    planned.transcript.add("a library's version", type.libraries);
    for (const Binding* binding : planned.ports) {
        const graphs::PortSpec& port = *binding->port;
        planned.transcript.add(fmt::format("`{}`", port.name), binding->identity);
        if (port.type == PortType::Material || port.type == PortType::File) {
            planned.transcript.add("the graph that names its materials", planned.graph);
        }
        planned.animated = planned.animated || binding->animated;
        planned.upstream.insert(planned.upstream.end(), binding->upstream.begin(), binding->upstream.end());
    }
    planned.simulated = type.start != nullptr || std::ranges::any_of(planned.upstream, &PlanNode::simulated);
    planned.loops = loops(planned);
    const bool isTimed = type.start != nullptr || readsTime(planned);
    planned.animated = planned.animated || isTimed;
    planned.transcript.add(
        "the timeline",
        !isTimed ? ""
                 : fmt::format("{} fps from {}{}", plan_->timeline.fps, scope.start,
                               planned.loops ? fmt::format(", looping over {} frames", plan_->timeline.frames) : ""));
    planned.key = planned.transcript.key();
    return &planned;
}

const PlanNode* Expander::planNode(const graphs::Node& node, const Scope& scope) {
    const NodeType& type = nodeType(node.spec->op);
    if (!type.selector.empty()) {
        const Binding& selector = bind(node.arguments[type.spec.portIndex(type.selector)], scope, &type);
        const auto& choices = node.arguments[type.spec.portIndex("in")].sources;
        if (selector.constant && selector.constant->word(0) < choices.size()) {
            return resolve(choices[selector.constant->word(0)], scope);
        }
    }
    std::vector<const Binding*> ports;
    graphs::Diagnostics problems;
    for (const Argument& argument : node.arguments) {
        problems.collect([&] { ports.push_back(&bind(argument, scope, &type)); });
    }
    problems.throwIfFailed();
    return addNode(node, type, std::move(ports), scope);
}

std::vector<const PlanNode*> Expander::withResults(const graphs::Node& node, const PlanNode* planned,
                                                   const Scope& scope) {
    std::vector<const PlanNode*> all{planned};
    const auto& ports = resultPicker().spec.ports;
    for (const graphs::ResultSpec& result : node.spec->results) {
        Binding& in = plan_->bindings.emplace_back(Binding{ports.data(), node.location, {}, {planned}});
        dependOn(in, planned);
        in.identity = planned->key;
        const std::vector place{static_cast<double>(all.size() - 1)};
        Binding& index =
            plan_->bindings.emplace_back(Binding{&ports[1], node.location, graphs::Constant::of(Type::Int, place)});
        index.identity = result.name;
        all.push_back(addNode({node.name + "." + result.name, node.location}, resultPicker(), {&in, &index}, scope));
    }
    return all;
}

std::vector<const PlanNode*> Expander::callOnce(const graphs::Node& node, const Scope& scope, const std::string& name,
                                                std::uint32_t index, std::uint32_t count) {
    const std::size_t startPort = node.spec->portIndex("start");
    const double start =
        startPort < node.arguments.size() ? constant(node.arguments[startPort], scope, index, count).decimal() : 0;
    Scope inner{node.callee.get(), scope.prefix + name + "/", scope.start + start};
    for (const Argument& argument : node.arguments[node.spec->portIndex("with")].items) {
        Binding& input = bind(argument, scope, nullptr, index, count);
        input.writtenIn = argument.given ? input.writtenIn : node.callee->source;
        inner.inputs[argument.port->name] = &input;
    }
    viewInputs(inner);
    expand(inner);
    std::vector<const PlanNode*> results;
    for (const graphs::Output& output : node.callee->outputs) {
        results.push_back(resolve(output.from.sources[0], inner));
    }
    return results;
}

std::vector<const PlanNode*> Expander::planCall(const graphs::Node& node, const Scope& scope) {
    const std::size_t countPort = node.spec->portIndex("count");
    if (countPort == node.arguments.size()) {
        return callOnce(node, scope, node.name, 0, 0);
    }
    const std::uint32_t count = constant(node.arguments[countPort], scope).word(0);
    const NodeType& merge = nodeType("geo.merge");
    std::vector<Binding*> merged;
    while (merged.size() < node.callee->outputs.size()) {
        merged.push_back(&plan_->bindings.emplace_back(Binding{merge.spec.ports.data(), node.location}));
    }
    for (std::uint32_t index = 0; index < count; ++index) {
        ++expanded_;
        const auto results = callOnce(node, scope, fmt::format("{}[{}]", node.name, index), index, count);
        for (std::size_t output = 0; output < results.size(); ++output) {
            dependOn(*merged[output], merged[output]->values.emplace_back(results[output]));
        }
    }
    std::vector<const PlanNode*> results;
    for (Binding* parts : merged) {
        parts->identity = identityOf(parts->values);
        results.push_back(addNode(node, merge, {parts}, scope));
    }
    return results;
}

void Expander::expand(Scope& scope) {
    for (const graphs::Node& node : scope.graph->nodes) {
        auto& results = scope.results.emplace_back();
        diagnostics_->node = scope.prefix + node.name;
        if (++expanded_ > graphs::mostNodes) {
            diagnostics_->error({plan_->graph->source, 0},
                                "the graph has too many nodes once its calls are expanded: the limit is 100,000");
            diagnostics_->throwIfFailed();
        }
        try {
            const bool planned = diagnostics_->collect([&] {
                results = node.callee ? planCall(node, scope) : withResults(node, planNode(node, scope), scope);
            });
            if (!planned && expanded_ > graphs::mostNodes) {
                diagnostics_->throwIfFailed();
            }
        } catch (const UpstreamFailed&) {
            results.clear();
        }
    }
    diagnostics_->node.clear();
}

}  // namespace kiln
