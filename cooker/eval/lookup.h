// Asks the local cache and the team cache what is already cooked, and tells the team cache what is new.
#pragma once

#include "eval/variant.h"

namespace kiln {

/// Fills in each variant's hits and misses. What the team cache has is fetched first.
void lookUpVariants(std::deque<Variant>& variants, const CookOptions& options);

/// Sends whatever the variants have recorded and the team cache lacks.
void shareWithTeam(const std::deque<Variant>& variants, Remote& remote);

}  // namespace kiln
