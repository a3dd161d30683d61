// The pass before parsing: it blanks what strict JSON forbids, and notes where each token starts.
#pragma once

#include <string>
#include <vector>

#include "text/source.h"

namespace kiln::graphs {

struct StrictJson {
    std::string text;                       ///< As long as the source, with comments and trailing commas as spaces.
    std::vector<std::size_t> tokenOffsets;  ///< Where each key and value starts, in order.
};

/// Throws InputError if a comment is never closed.
StrictJson toStrictJson(const SourcePtr& file);

}  // namespace kiln::graphs
