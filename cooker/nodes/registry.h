// The ops that graphs may use: Kiln's own, and those that a program has added to its session.
#pragma once

#include "nodes/node.h"

namespace kiln {

/// Cheap to copy. A copy does not see what is added to the original later.
class NodeRegistry {
public:
    /// Throws InputError if the op is taken.
    void add(NodeType type);

    /// The op must exist.
    const NodeType& typeOf(std::string_view op) const;
    /// Kiln's ops in alphabetical order, and then the added ones.
    graphs::NodeSpecs specs() const;

private:
    std::vector<std::shared_ptr<const NodeType>> added_;
};

}  // namespace kiln
