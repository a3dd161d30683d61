// What a sweep made, for people to compare.
#pragma once

#include "preview/preview.h"
#include "report.h"

namespace kiln::cli {

/// A row for each variant, failed ones too.
std::string sweepCsv(const Report& report);
/// One file that needs no other: the same rows with thumbnails, sorted by a click on a column.
std::string sweepHtml(const Report& report, preview::Settings settings, const preview::Progress& progress);
/// A PNG.
std::string sweepSheet(const Report& report, const preview::Settings& settings, const preview::Progress& progress);

}  // namespace kiln::cli
