// What the tests of `Session` share.
#pragma once

#include <atomic>
#include <memory>

#include "kiln/session.h"
#include "support/project.h"

namespace kiln::test {

using Names = std::vector<std::string>;

/// Cooks a variant that must succeed.
CookedVariant cookIn(const Session& session, const std::string& graph, const runtime::Params& params = {});
/// The nodes that ran, sorted by name.
Names nodesRunFor(const CookedVariant& cooked);
/// All of a result's messages as they are printed.
std::string printedMessages(const std::vector<CookMessage>& messages);

/// The op `test.count`, which passes its input `in` on and counts how often it has run. It has a float port `salt`.
OwnNode countingNode(OwnNode::Kind kind, const std::shared_ptr<std::atomic<int>>& runs);

}  // namespace kiln::test
