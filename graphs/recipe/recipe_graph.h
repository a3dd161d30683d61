// Presents a recipe as a graph of one node, so that the cooker plans and caches both alike.
#pragma once

#include "procgraph/graph.h"

namespace kiln::graphs {

class Workspace;

/// The op of the one node in a recipe's graph. No graph can name it.
constexpr std::string_view recipeOp = "recipe";

/// The parameters of `main` become the graph's inputs. Its one output, `model`, has the levels of the `.meta` file.
GraphPtr readRecipe(const SourcePtr& source, AssetName asset, Workspace& workspace, Diagnostics& diagnostics);

}  // namespace kiln::graphs
