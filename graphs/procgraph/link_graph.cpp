#include <fmt/core.h>

#include "procgraph/node_order.h"
#include "procgraph/read_graph.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

/// What can be told of a node's value without cooking it. It errs toward allowing too much.
struct Forecast {
    Contents contents = holds::anything;
    AttributeTypes attributes{{}, true};
};

class Linker {
public:
    explicit Linker(Reading& reading)
        : graph_(reading.graph), diagnostics_(reading.diagnostics), inputs_(&reading.inputs) {}

    void link() {
        Environment anywhere = environment();
        anywhere.hasIndex = true;
        for (const auto& use : checkDefinitions(anywhere, *diagnostics_).nodes) {
            resolve({use.name, use.location});
        }
        for (Node& node : graph_->nodes) {
            diagnostics_->node = node.name;
            forEachArgument(node.arguments, [&](Argument& argument) { connect(argument, node.upstream); });
        }
        orderNodes(*graph_, *diagnostics_);
        for (Node& node : graph_->nodes) {
            diagnostics_->node = node.name;
            forecasts_.push_back(node.spec != nullptr ? checkNode(node) : Forecast());
        }
        diagnostics_->node.clear();
        if (graph_->timeline) {
            checkSettings({&graph_->timeline->fps, &graph_->timeline->frames, &graph_->timeline->loop});
        }
        for (Output& output : graph_->outputs) {
            checkOutput(output);
        }
    }

private:
    Environment environment() const {
        return {&graph_->definitions, inputs_, nullptr, false, "", [this](const std::string& node) {
                    Forecast value = forecast({node, {}});
                    value.attributes.sampled = sampledIn(value.contents);
                    return value.attributes;
                }};
    }

    static Program lower(const Argument& argument, Environment environment, const AttributeTypes& attributes,
                         Diagnostics& diagnostics) {
        const PortSpec& port = *argument.port;
        environment.fixedPort = port.isFixed ? port.name : "";
        environment.attributes =
            port.type == PortType::Code || port.type == PortType::Expression ? &attributes : nullptr;
        return port.type == PortType::Code
                   ? lowerCode(argument.code, environment, diagnostics)
                   : lowerExpression(argument.code, port.number, port.fourth(), environment, diagnostics);
    }

    /// Finds what an argument reads. Its types are checked later, when the nodes before it are known.
    void connect(Argument& argument, std::vector<std::size_t>& upstream) {
        if (!argument.code.empty()) {
            Diagnostics postponed;
            Environment anywhere = environment();
            anywhere.hasIndex = true;
            argument.usage = lower(argument, anywhere, Forecast().attributes, postponed).usage;
            for (const auto& use : argument.usage.nodes) {
                argument.sources.push_back({use.name, use.location});
            }
        }
        for (const Source& source : argument.sources) {
            if (const auto node = resolve(source)) {
                upstream.push_back(*node);
            }
        }
    }

    std::optional<std::size_t> resolve(const Source& source) {
        const std::string name(source.name());
        if (source.isInput()) {
            const auto input = inputs_->find(source.written.substr(1));
            if (input == inputs_->end()) {
                diagnostics_->error(source.location, fmt::format("there is no input `{}`", source.written.substr(1)),
                                    suggestFrom(name, namesIn(*inputs_), "inputs"));
            } else if (input->second.kind != InputView::Kind::Node && input->second.kind != InputView::Kind::Unknown) {
                diagnostics_->error(
                    source.location,
                    fmt::format("expected a node's value, but `{}` is a number or text", source.written));
            }
            return std::nullopt;
        }
        const auto found = graph_->nodeIndex.find(name);
        if (found == graph_->nodeIndex.end()) {
            const bool worthSearching = diagnostics_->errorCount() < 100;
            diagnostics_->error(source.location, fmt::format("there is no node `{}`", name),
                                worthSearching ? suggestFrom(name, namesIn(graph_->nodeIndex), "nodes") : "");
            return std::nullopt;
        }
        const Node& node = graph_->nodes[found->second];
        if (node.callee && resultOf(node, source) == nullptr) {
            diagnostics_->error(source.location,
                                source.result().empty()
                                    ? fmt::format("`{0}` has several results: pick one with `@{0}.name`", name)
                                    : fmt::format("`{}` has no result `{}`", name, source.result()),
                                suggestFrom(source.result(), namesIn(node.callee->outputs), "results"));
        } else if (node.spec != nullptr && !node.spec->callsGraph() && source.written != "@" + name &&
                   node.spec->resultIndex(source.result()) == node.spec->results.size()) {
            diagnostics_->error(source.location, fmt::format("`{}` has no result `{}`", name, source.result()),
                                node.spec->results.empty()
                                    ? fmt::format("did you mean `@{}`?", name)
                                    : suggestFrom(source.result(), namesIn(node.spec->results), "results"));
        }
        return found->second;
    }

    static const Output* resultOf(const Node& call, const Source& source) {
        const auto& outputs = call.callee->outputs;
        return source.result().empty() && outputs.size() == 1 ? outputs.data() : call.callee->output(source.result());
    }

    Forecast forecast(const Source& source) const {
        if (source.isInput()) {
            const PortSpec* input = graph_->input(source.name());
            return {input != nullptr && input->accepts != 0 ? input->accepts : holds::anything};
        }
        const auto found = graph_->nodeIndex.find(source.name());
        if (found == graph_->nodeIndex.end() || found->second >= forecasts_.size()) {
            return {};
        }
        const Node& node = graph_->nodes[found->second];
        if (node.spec != nullptr && node.spec->resultIndex(source.result()) < node.spec->results.size()) {
            return {node.spec->results[node.spec->resultIndex(source.result())].makes};
        }
        const Output* result = node.callee ? resultOf(node, source) : nullptr;
        return result != nullptr ? Forecast{result->contents} : forecasts_[found->second];
    }

    Forecast checkValues(const Argument& argument) {
        Forecast all{0, {}};
        for (const Source& source : argument.sources) {
            const Forecast given = forecast(source);
            const Contents accepted = given.contents & argument.port->accepts;
            if (accepted == 0) {
                diagnostics_->error(source.location,
                                    fmt::format("`{}` takes {}, but `{}` is {}", argument.port->name,
                                                describeContents(argument.port->accepts), source.written,
                                                describeContents(given.contents)),
                                    given.contents == holds::instances ? "`geo.realize` turns instances into a mesh"
                                                                       : "connect a node that makes that");
            }
            all.contents |= accepted != 0 ? given.contents : holds::anything;
            all.attributes.merge(given.attributes);
        }
        return all;
    }

    Forecast checkNode(const Node& node) {
        Forecast result{0, node.spec->adds};
        forEachArgument(node.arguments, [&](const Argument& argument) {
            if (argument.port->accepts != 0) {
                const Forecast given =
                    argument.sources.empty() && argument.port->required ? Forecast() : checkValues(argument);
                result.contents = result.contents != 0 ? result.contents : given.contents;
                result.attributes.merge(argument.port->isAside ? AttributeTypes() : given.attributes);
            }
        });
        Environment names = environment();
        for (const Argument& port : node.arguments) {
            names.hasIndex = port.port->type == PortType::With && node.spec->portIndex("count") < node.arguments.size();
            names.hasIndex =
                names.hasIndex || (port.port->name == "start" && node.spec->portIndex("count") < node.arguments.size());
            const std::span one(&port, 1);
            forEachArgument(one, [&](const Argument& argument) {
                checkCode(argument, names, result.attributes, parentOf(node, *argument.port));
            });
        }
        result.contents = node.spec->makes != 0 ? node.spec->makes : result.contents;
        return node.spec->callsGraph() || result.contents == 0 ? Forecast() : result;
    }

    /// What code on a port may read as `parent.name`.
    AttributeTypes parentOf(const Node& node, const PortSpec& port) const {
        const std::size_t from = node.spec->portIndex(port.parentPort);
        if (from == node.arguments.size() || node.arguments[from].sources.empty()) {
            return {};
        }
        const AttributeTypes own = forecast(node.arguments[from].sources[0]).attributes;
        AttributeTypes parent{{{"parent.position", Type::Vec3}}, own.open};
        for (const auto& [name, type] : own.types) {
            parent.types[std::string(parentPrefix) + name] = type;
        }
        return parent;
    }

    void checkCode(const Argument& argument, const Environment& names, AttributeTypes& attributes,
                   AttributeTypes readable = {}) {
        if (argument.code.empty()) {
            return;
        }
        readable.merge(attributes);
        for (const Program::Value& value : lower(argument, names, readable, *diagnostics_).values) {
            if (!value.name.empty()) {
                attributes.types[value.name] = value.type;
            }
        }
    }

    void checkSettings(const std::vector<Argument*>& settings) {
        for (Argument* setting : settings) {
            std::vector<std::size_t> upstream;
            AttributeTypes none;
            connect(*setting, upstream);
            checkCode(*setting, environment(), none);
            if (!setting->sources.empty() || setting->usage.dt) {
                diagnostics_->error(setting->location,
                                    fmt::format("`{}` is settled before any node runs, so it can read only inputs",
                                                setting->port->name));
            }
        }
    }

    void checkOutput(Output& output) {
        std::vector<std::size_t> upstream;
        connect(output.from, upstream);
        const Forecast value = output.from.sources.empty() ? Forecast() : forecast(output.from.sources[0]);
        output.contents = value.contents;
        std::vector<Argument*> settings{&output.origin};
        for (Lod& lod : output.lods) {
            settings.insert(settings.end(), {&lod.distance, &lod.share});
        }
        for (auto& [name, precision] : output.precision) {
            settings.push_back(&precision);
            checkAttribute(name, precision.location, value.attributes);
        }
        checkSettings(settings);
        for (const Json& name : output.keep.value_or(std::vector<Json>())) {
            checkAttribute(name.text, name.location, value.attributes);
        }
        for (const Argument* forPoints : {&output.draw, &output.material}) {
            const Contents suits = holds::points | holds::paths | (forPoints == &output.material ? holds::volume : 0);
            if (forPoints->given && (value.contents & suits) == 0) {
                diagnostics_->error(forPoints->location,
                                    fmt::format("`{}` is for points, and this output is {}", forPoints->port->name,
                                                describeContents(value.contents)),
                                    "a mesh gets its materials from `mesh.material`");
            }
        }
        if (!output.lods.empty() && (value.contents & holds::model) == 0) {
            diagnostics_->error(output.lods[0].location, fmt::format("`lods` is for models, and this output is {}",
                                                                     describeContents(value.contents)));
        }
    }

    void checkAttribute(const std::string& name, const Location& location, const AttributeTypes& attributes) {
        if (!attributes.open && !attributes.types.contains(name) && findStandardAttribute(name) == nullptr) {
            std::vector<std::string> candidates = namesIn(attributes.types);
            std::ranges::move(namesIn(standardAttributes()), std::back_inserter(candidates));
            diagnostics_->error(location, fmt::format("the output has no attribute `{}`", name),
                                didYouMean(name, candidates));
        }
    }

    Graph* graph_;
    Diagnostics* diagnostics_;
    const InputViews* inputs_;
    std::vector<Forecast> forecasts_;
};

}  // namespace

void linkGraph(Reading& reading) { Linker(reading).link(); }

}  // namespace kiln::graphs
