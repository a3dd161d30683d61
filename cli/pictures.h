// What `preview` and `watch` share.
#pragma once

#include <map>

#include "preview/preview.h"
#include "report.h"

namespace kiln::cli {

/// A flag for each key of a graph's `preview` block.
class PictureFlags {
public:
    std::vector<Option> options();
    /// The graphs' blocks, the first winning, with the flags over them. Throws InputError.
    preview::Settings settingsFor(std::span<const graphs::GraphPtr> graphs) const;

private:
    std::map<std::string, std::string> given_;
};

/// Draws cooked assets together, and writes the file whole or not at all.
void writePicture(std::span<const CookedAsset> assets, const preview::Settings& settings, preview::Form form,
                  const std::filesystem::path& file, const Common& common, Report& report);

}  // namespace kiln::cli
