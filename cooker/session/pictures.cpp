#include "session/pictures.h"

#include "runtime/bytes.h"
#include "session/loading.h"
#include "session/option_texts.h"
#include "system/files.h"

namespace kiln::session {

preview::Settings pictureSettings(const OptionTexts& given, std::span<const graphs::GraphPtr> shownGraphs,
                                  PictureSubject subject) {
    expectKnownOptions(given, preview::settingPorts());

    graphs::Diagnostics problems;
    graphs::Literals values;
    for (const graphs::PortSpec& port : preview::settingPorts()) {
        const std::string text = textOfOption(given, port.name);
        if (!text.empty()) {
            problems.collect([&] { values[port.name] = graphs::parseLiteral(text, port); });
        }
    }
    const bool givesPosition = values.contains("camera");
    const bool givesOrbit = values.contains("yaw") || values.contains("pitch") || values.contains("zoom");

    // Merging keeps the values that are already there.
    for (const graphs::GraphPtr& graph : shownGraphs) {
        graphs::Literals block = preview::readBlock(*graph, problems);
        if (subject == PictureSubject::Node) {
            // These settings pick among what the graph's outputs have, which a node's value may lack.
            block.erase("output");
            block.erase("lod");
            block.erase("frame");
        }
        values.merge(block);
    }

    // A camera position in a block would override an orbit in the request, so the position is dropped.
    if (givesOrbit && !givesPosition) {
        values.erase("camera");
    }
    problems.throwIfFailed();
    return preview::Settings(values);
}

void writePicture(std::span<const CookedAsset> assets, const preview::Settings& settings, preview::Form form,
                  const std::filesystem::path& file, Call& call) {
    std::vector<runtime::Asset> loadedAssets;
    loadedAssets.reserve(assets.size());
    for (const CookedAsset& asset : assets) {
        loadedAssets.push_back(loadAsset(asset));
    }

    const std::string picture = preview::draw(loadedAssets, settings, form, call.beginTask("drawing"));
    system::writeIfChanged(file, runtime::bytesOf(picture));
    call.report.otherFiles.push_back(file.generic_string());
}

}  // namespace kiln::session
