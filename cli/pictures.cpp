#include "pictures.h"

#include "progress_bar.h"
#include "requests.h"
#include "runtime/bytes.h"
#include "system/files.h"

namespace kiln::cli {

void PictureOptions::addOptions(OptionList& options) {
    for (const graphs::PortSpec& port : preview::settingPorts()) {
        options.addValue(optionNameForKey(port.name), &givenByKey_[port.name], port.typeName(), port.doc);
    }
}

preview::Settings PictureOptions::settingsFor(std::span<const graphs::GraphPtr> shownGraphs) const {
    graphs::Diagnostics problems;
    graphs::Literals values;
    for (const graphs::PortSpec& port : preview::settingPorts()) {
        const bool isGiven = givenByKey_.contains(port.name) && !givenByKey_.at(port.name).empty();
        if (isGiven) {
            problems.collect([&] { values[port.name] = graphs::parseLiteral(givenByKey_.at(port.name), port); });
        }
    }
    const bool givesPosition = values.contains("camera");
    const bool givesOrbit = values.contains("yaw") || values.contains("pitch") || values.contains("zoom");

    // Merging keeps the values that are already there.
    for (const graphs::GraphPtr& graph : shownGraphs) {
        values.merge(preview::readBlock(*graph, problems));
    }

    // A camera position in a block would override an orbit on the command line, so the position is dropped.
    if (givesOrbit && !givesPosition) {
        values.erase("camera");
    }
    problems.throwIfFailed();
    return preview::Settings(values);
}

void writePicture(std::span<const CookedAsset> assets, const preview::Settings& settings, preview::Form form,
                  const std::filesystem::path& file, const CommonOptions& common, Report& report) {
    std::vector<runtime::Asset> loadedAssets;
    loadedAssets.reserve(assets.size());
    for (const CookedAsset& asset : assets) {
        loadedAssets.push_back(loadAsset(asset));
    }

    ProgressBar bar("drawing", common);
    const std::string picture = preview::draw(loadedAssets, settings, form, bar.callback());
    system::writeIfChanged(file, runtime::bytesOf(picture));
    report.otherFiles.push_back(file.generic_string());
}

}  // namespace kiln::cli
