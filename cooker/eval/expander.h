#pragma once

#include "eval/plan.h"
#include "eval/sources.h"

namespace kiln {

/// One use of a graph: the cooked one, a call, or the source of a texture.
struct Scope {
    const graphs::Graph* graph = nullptr;
    std::string prefix;  ///< Of its nodes' names.
    double start = 0;
    std::map<std::string, const Binding*, std::less<>> inputs;
    const graphs::InputViews* views = nullptr;
    std::vector<std::vector<const PlanNode*>> results;  ///< For each node; a call has one for each output, and any
                                                        ///< other node its own value and then its results.
};

/// Adds the nodes of graphs to a plan. It reports what is wrong and goes on, so that one run finds it all.
class Expander {
public:
    Expander(Plan& plan, Sources& sources, graphs::Diagnostics& diagnostics)
        : plan_(&plan), sources_(&sources), diagnostics_(&diagnostics) {}

    /// A scope whose inputs are constants, before any of its nodes. Throws InputError if one has no value.
    Scope open(const graphs::Graph& graph, const graphs::Literals& params, std::string prefix);
    void expand(Scope& scope);

    /// The value of a setting, which must be known before any node runs.
    graphs::Constant constant(const graphs::Argument& argument, const Scope& scope, std::uint32_t index = 0,
                              std::uint32_t count = 0);
    const PlanNode* resolve(const graphs::Source& source, const Scope& scope) const;
    /// The graph that a `MaterialRef` means.
    const graphs::Graph& graphNamed(const std::string& name) const { return *graphs_.at(name); }

private:
    Binding& bind(const graphs::Argument& argument, const Scope& scope, const NodeType* reader, std::uint32_t index = 0,
                  std::uint32_t count = 0);
    void bindScript(Binding& binding, const graphs::Argument& argument, const Scope& scope);
    void viewInputs(Scope& scope);
    const PlanNode* addNode(const graphs::Node& node, const NodeType& type, std::vector<const Binding*> ports,
                            const Scope& scope);
    const PlanNode* planNode(const graphs::Node& node, const Scope& scope);
    std::vector<const PlanNode*> withResults(const graphs::Node& node, const PlanNode* planned, const Scope& scope);
    std::vector<const PlanNode*> planCall(const graphs::Node& node, const Scope& scope);
    std::vector<const PlanNode*> callOnce(const graphs::Node& node, const Scope& scope, const std::string& name,
                                          std::uint32_t index, std::uint32_t count);
    const std::string& nameOf(const graphs::Graph& graph);

    Plan* plan_;
    Sources* sources_;
    graphs::Diagnostics* diagnostics_;
    std::map<std::string, const graphs::Graph*> graphs_;
    std::map<const graphs::Graph*, std::string> graphNames_;
    std::size_t expanded_ = 0;
};

}  // namespace kiln
