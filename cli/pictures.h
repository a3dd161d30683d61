// The options and the drawing that `kiln preview` and `kiln watch` share.
#pragma once

#include <map>

#include "preview/preview.h"
#include "report.h"

namespace kiln::cli {

/// Holds an option for each key of a graph's `preview` block.
class PictureOptions {
public:
    void addOptions(OptionList& options);

    /// Each setting comes from the command line, or else from the first of the graphs whose block has it.
    /// Throws InputError.
    preview::Settings settingsFor(std::span<const graphs::GraphPtr> shownGraphs) const;

private:
    /// The text that the command line gives each key, which is empty if it gives none.
    std::map<std::string, std::string> givenByKey_;
};

/// Draws cooked assets together, and writes the file whole or not at all.
void writePicture(std::span<const CookedAsset> assets, const preview::Settings& settings, preview::Form form,
                  const std::filesystem::path& file, const CommonOptions& common, Report& report);

}  // namespace kiln::cli
