// Turns what the evaluator returns into the plain structs of the public interface.
#pragma once

#include "kiln/session/results.h"
#include "session/draft_report.h"

namespace kiln::session {

CookMessage toCookMessage(const graphs::Diagnostic& diagnostic);
void addCookMessages(const graphs::Diagnostics& diagnostics, std::vector<CookMessage>& messages);

CookedVariant toCookedVariant(CookedAsset asset);
Report toReport(DraftReport draft);

}  // namespace kiln::session
