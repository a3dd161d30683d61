#pragma once

#include "procgraph/graph.h"

namespace kiln::graphs {

class Workspace;

/// The op of the one node in a recipe's graph. No graph can name it.
constexpr std::string_view recipeOp = "recipe";

/// A recipe as a graph: the parameters of `main` are its inputs, and its one output `model` has the levels of its
/// `.meta` file.
GraphPtr readRecipe(const SourcePtr& source, AssetName asset, Workspace& workspace, Diagnostics& diagnostics);

}  // namespace kiln::graphs
