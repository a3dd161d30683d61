// From bindings to the values that a node sees.
#pragma once

#include "eval/plan.h"

namespace kiln {

/// A moment on the cooked graph's timeline, and the way to the values of nodes at it.
struct Instant {
    double time = 0;
    double fps = 0;
    std::function<Value(const PlanNode&)> valueOf;
    std::function<void()> poll;  ///< As `Ports::poll`.
};

/// For a binding that gives a number or text. Throws InputError if the value is out of range.
graphs::Constant constantAt(const Binding& binding, const Instant& instant);

/// Throws InputError if a value is of the wrong kind.
Ports portsAt(const PlanNode& node, const Instant& instant);

/// Runs work for a node, and turns what goes wrong into an InputError at the node or at the port at fault.
void onBehalfOf(const PlanNode& node, const std::function<void()>& work);

}  // namespace kiln
