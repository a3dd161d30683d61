// The reports in which people compare what a sweep made.
#pragma once

#include "preview/preview.h"
#include "session/draft_report.h"

namespace kiln::session {

/// Returns a CSV file with a row for each variant, failed ones too.
std::string sweepCsv(const DraftReport& report);
/// Returns a page that needs no other file. It has the same rows with thumbnails, and a click on a column sorts them.
std::string sweepHtml(const DraftReport& report, preview::Settings settings, const preview::Progress& progress);
/// Returns a PNG with labelled pictures of the variants.
std::string sweepSheet(const DraftReport& report, const preview::Settings& settings, const preview::Progress& progress);

}  // namespace kiln::session
