// Cooks the selected variants with the session's team cache, kept values and control.
#pragma once

#include "session/work.h"

namespace kiln::session {

/// Completes `options` from the call, and leaves the results to the caller.
std::vector<CookedAsset> cookRequests(std::span<const Request> requests, CookOptions options, Call& call);

/// Cooks into the call's report, and checks each variant against its budget.
void cookWork(const Work& work, const CookOptions& options, Call& call);

/// Selects the work and cooks it. Cooks nothing if anything in the selection is wrong.
Work cookSelection(const Selection& selection, const CookOptions& options, Call& call);
/// Like `cookSelection`, but if `node` has a name, its value takes the place of each graph's outputs.
Work cookSelectedNode(const Selection& selection, const ShownNode& node, Call& call);

/// Throws UsageError if a request names both a node and an output.
void expectNodeOrOutput(const std::string& node, const std::string& output);

}  // namespace kiln::session
