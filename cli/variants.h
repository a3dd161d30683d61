#pragma once

#include "selection.h"

namespace kiln::cli {

struct Shard {
    std::size_t index = 0;  ///< From 0.
    std::size_t count = 1;
};

/// Reads `I/N`, or nothing. Throws UsageError.
Shard parseShard(const std::string& text);

/// Each request for each row of the table, and for each combination of the varied inputs or each random draw from
/// them. The last varied input changes fastest.
std::vector<Request> withVariants(const std::vector<Request>& requests, const Selection& selection, Sources& sources);

/// Keeps the shard's requests, and of those that snap to one variant the first, with the rules of all. Which shard has
/// a variant depends only on the set of all variants, and shards differ by at most one in size.
void keepDistinct(Work& work, Shard shard);

}  // namespace kiln::cli
