// Tables that give a graph's inputs one set of values in each row.
#pragma once

#include "procgraph/graph.h"
#include "procgraph/variations.h"

namespace kiln::graphs {

struct ParamTable {
    std::vector<std::string> inputs;
    ParamSets rows;  ///< An empty cell sets nothing.
};

/// Reads a CSV file as spreadsheets save it. Its header names inputs, in any letter case; lines above it, blank rows,
/// and columns whose header is empty or starts with `#` are passed over. Throws InputError with every bad cell.
ParamTable readParamTable(const SourcePtr& source, const Graph& graph);

}  // namespace kiln::graphs
