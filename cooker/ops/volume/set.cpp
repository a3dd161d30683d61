#include "ops/volume/set.h"

#include <fmt/core.h>

#include "values/cook_error.h"

namespace kiln {

std::uint8_t checkedSlot(std::uint32_t slot) {
    if (slot > UINT8_MAX) {
        throw CookError(fmt::format("there is no slot {}: they run from 0 to 255", static_cast<std::int32_t>(slot)));
    }
    return static_cast<std::uint8_t>(slot);
}

Volume runCode(Volume volume, const Code& code) {
    Attributes cells = volume.layers;
    cells.columns["position"] = centresOf(volume.bricks, volume.cell, volume.origin);
    for (const std::string& name : code.run(cells)) {
        if (name == "position" || !isFloating(cells.at(name).type) || volume.surface) {
            throw CookError(
                volume.surface
                    ? "code cannot change a level set"
                    : fmt::format("`{}` cannot be a layer of a volume, which holds floats and stays where it is", name),
                volume.surface ? "`sdf.displace` moves its surface" : "", "code");
        }
        volume.layers.columns[name] = cells.at(name);
    }
    return volume;
}

Voxels runCode(Voxels voxels, const Code& code) {
    expectMemory(static_cast<double>(voxels.slots.size()) * 20);
    Attributes cells{voxels.slots.size(), {{"position", voxels.grid.centres()}}};
    std::ranges::copy(voxels.slots, cells.createInts("slot"));
    code.run(cells);
    const Words& slots = cells.at("slot").components[0];
    checkedSlot(std::ranges::max(slots));
    std::ranges::transform(slots, voxels.slots.edit(),
                           [](std::uint32_t slot) { return static_cast<std::uint8_t>(slot); });
    return voxels;
}

}  // namespace kiln
