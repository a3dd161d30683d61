#pragma once

#include <set>

#include "expr/node_readers.h"
#include "procgraph/graph.h"

namespace kiln {

/// The code on one port. It is lowered when it meets its elements, whose attributes have the last word on types.
class Script {
public:
    /// The argument, the definitions and the views must outlive the script.
    Script(const graphs::Argument& argument, const graphs::Definitions& definitions, const graphs::InputViews& inputs)
        : argument_(&argument), definitions_(&definitions), inputs_(&inputs) {}

    const graphs::Argument& argument() const { return *argument_; }
    /// `elements` is null for an expression that runs once. Throws InputError.
    std::shared_ptr<const graphs::Program> programFor(const Attributes* elements, const NodeValues& nodes);

    NodeReaders readers;

private:
    const graphs::Argument* argument_;
    const graphs::Definitions* definitions_;
    const graphs::InputViews* inputs_;
    std::mutex mutex_;
    std::vector<std::pair<std::vector<graphs::AttributeTypes>, std::shared_ptr<const graphs::Program>>> programs_;
};

/// When code runs. Newborn particles each have a time and a step of their own.
struct Moment {
    double time = 0;
    double fps = 0;
    float dt = 0;
    std::optional<Words> times;
    std::optional<Words> dts;
};

/// A script with everything that it reads, ready to run. Without a script it does nothing, or gives `constant`.
struct Code {
    std::shared_ptr<Script> script;
    std::optional<graphs::Constant> constant;
    std::map<std::string, graphs::Constant, std::less<>> inputs;
    NodeValues nodes;
    Moment moment;

    /// The names of the attributes that it would read. Only the columns' types matter.
    std::set<std::string> attributesRead(const Attributes& elements) const;
    /// Runs statements, and returns the names of the attributes that they wrote.
    std::set<std::string> run(Attributes& elements) const;
    /// Runs an expression on each element.
    Column evaluate(const Attributes& elements) const;
    /// Runs an expression once, as item `index` of `count`.
    graphs::Constant evaluateOnce(std::uint32_t index, std::uint32_t count) const;
};

}  // namespace kiln
