// Converts a graph's inputs to the loader's types, so that the cooker and the loader snap values with the same code.
#pragma once

#include "kiln/runtime/params.h"
#include "spec/literal.h"

namespace kiln {

runtime::Input toRuntime(const graphs::PortSpec& input);
runtime::Params toRuntime(const graphs::Literals& params);

/// Checks a value against its port and snaps it to the port's step. Throws InputError.
graphs::Constant settle(const graphs::PortSpec& port, const graphs::Constant& value, const graphs::Location& location);

}  // namespace kiln
