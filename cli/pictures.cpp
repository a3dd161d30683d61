#include "pictures.h"

#include "progress_bar.h"
#include "requests.h"
#include "runtime/bytes.h"
#include "system/files.h"

namespace kiln::cli {

std::vector<Option> PictureFlags::options() {
    std::vector<Option> options;
    for (const graphs::PortSpec& port : preview::settingPorts()) {
        std::string flag = "--" + port.name;
        std::ranges::replace(flag, '_', '-');
        options.push_back({flag, &given_[port.name], port.typeName(), port.doc});
    }
    return options;
}

preview::Settings PictureFlags::settingsFor(std::span<const graphs::GraphPtr> graphs) const {
    graphs::Diagnostics problems;
    graphs::Literals values;
    for (const graphs::PortSpec& port : preview::settingPorts()) {
        if (const std::string text = given_.contains(port.name) ? given_.at(port.name) : ""; !text.empty()) {
            problems.collect([&] { values[port.name] = parseLiteral(text, port); });
        }
    }
    // A flag that moves the camera must not lose to a position in the block.
    const bool orbits =
        !values.contains("camera") && (values.contains("yaw") || values.contains("pitch") || values.contains("zoom"));
    for (const graphs::GraphPtr& graph : graphs) {
        values.merge(preview::readBlock(*graph, problems));
    }
    if (orbits) {
        values.erase("camera");
    }
    problems.throwIfFailed();
    return preview::Settings(values);
}

void writePicture(std::span<const CookedAsset> assets, const preview::Settings& settings, preview::Form form,
                  const std::filesystem::path& file, const Common& common, Report& report) {
    std::vector<runtime::Asset> loaded;
    std::ranges::transform(assets, std::back_inserter(loaded), load);
    ProgressBar bar("drawing", common);
    system::writeIfChanged(file, runtime::bytesOf(preview::draw(loaded, settings, form, bar.callback())));
    report.otherFiles.push_back(file.generic_string());
}

}  // namespace kiln::cli
