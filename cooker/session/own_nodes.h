// Makes a node type of an op that a program has written against the public interface.
#pragma once

#include "kiln/session/own_node.h"
#include "nodes/node.h"

namespace kiln {

/// Throws InputError if the op is declared wrongly.
NodeType nodeTypeOf(OwnNode node);

}  // namespace kiln
