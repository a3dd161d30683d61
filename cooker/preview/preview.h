// Pictures of assets, drawn from what the runtime loader returns. They may differ between machines.
#pragma once

#include <functional>

#include "kiln/runtime.h"
#include "preview/settings.h"

namespace kiln::preview {

enum class Form : std::uint8_t {
    Still,      ///< A PNG of one frame.
    Sheet,      ///< A PNG of several frames. A still shows each level of detail, or if it has only one, four sides.
    Animation,  ///< A WebP of the timeline, or a turntable of a still.
};

using Progress = std::function<void(std::size_t done, std::size_t total)>;

/// Returns the file's bytes. Throws InputError if the settings do not suit the assets.
std::string draw(std::span<const runtime::Asset> assets, const Settings& settings, Form form,
                 const Progress& progress = {});

/// Returns a PNG with a labelled picture of each of `count` assets. `labelled(index)` opens an asset and gives its
/// label, so that only one asset is open at a time.
std::string drawEach(std::size_t count,
                     const std::function<std::pair<runtime::Asset, std::string>(std::size_t)>& labelled,
                     const Settings& settings, const Progress& progress = {});

}  // namespace kiln::preview
