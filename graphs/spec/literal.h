// Reads the literal values that files and command lines give to ports.
#pragma once

#include <map>
#include <span>
#include <string>

#include "json/json.h"
#include "spec/spec.h"

namespace kiln::graphs {

/// Reads a JSON literal for a port that takes a number or text. Throws InputError on a wrong type or range.
Constant readLiteral(const Json& json, const PortSpec& port);

/// Reads a value as it is typed on a command line: `3`, `[1,2,3]`, `#ff8020`, `small`. Throws InputError.
Constant parseLiteral(const std::string& text, const PortSpec& port);

using Literals = std::map<std::string, Constant, std::less<>>;

/// Reads the members of `object` that `ports` names, and fills in defaults for the others.
Literals readLiterals(const Json& object, std::span<const PortSpec> ports, Diagnostics& diagnostics);

}  // namespace kiln::graphs
