// Documentation and editor support, generated from the specs.
#pragma once

#include <span>
#include <string>

#include "spec/spec.h"

namespace kiln::graphs {

/// Says what a port takes, as in "float, at least 0, metres".
std::string describeTakes(const PortSpec& port);
/// A table of ports, in Markdown. `noun` heads its first column.
std::string portTable(std::span<const PortSpec> ports, std::string_view noun);
/// One op and its ports, in Markdown.
std::string describeNode(const NodeSpec& spec);
/// The whole reference page: ops, functions, attributes and the keys of materials.
std::string referencePage(const NodeSpecs& specs);

/// A JSON Schema for `.procGraph` files.
std::string graphSchema(const NodeSpecs& specs, std::span<const PortSpec> previewPorts);
/// A JSON Schema for one node.
std::string nodeSchema(const NodeSpec& spec);

}  // namespace kiln::graphs
