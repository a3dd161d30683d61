#include <algorithm>

#include "math/random.h"
#include "preview/scene.h"

namespace kiln::preview {
namespace {

/// Data is shown as it is, so this undoes the sRGB encoding that the picture will get.
vec3 shownAs(vec3 color) {
    color = glm::clamp(color, 0.0F, 1.0F);
    return glm::mix(glm::pow((color + 0.055F) / 1.055F, vec3(2.4F)), color / 12.92F,
                    glm::lessThan(color, vec3(0.04045F)));
}

}  // namespace

vec3 Legend::colorOf(const runtime::Column& column, std::size_t row) const {
    if (column.type == runtime::ColumnType::Int) {
        const Random random(0, static_cast<std::uint32_t>(column.ints()[row]));
        return shownAs(vec3(random.unit(0), random.unit(1), random.unit(2)) * 0.8F + 0.2F);
    }
    const std::size_t width = componentCount(column.type);
    vec3 value(0);
    for (std::size_t component = 0; component < std::min<std::size_t>(width, 3); ++component) {
        const float number = holdsFloats(column.type) ? column.floats()[row * width + component]
                                                      : static_cast<float>(column.ints()[row]);
        value[static_cast<int>(component)] =
            attribute == "color" ? number : (number - low) / std::max(high - low, 1e-30F);
    }
    if (width > 1) {
        return attribute == "color" ? value : shownAs(value);
    }
    constexpr std::array<vec3, 4> ramp{
        {{0.2F, 0.05F, 0.4F}, {0.15F, 0.45F, 0.6F}, {0.3F, 0.75F, 0.4F}, {1, 0.9F, 0.2F}}};
    const float place = std::clamp(value.x, 0.0F, 0.9999F) * (ramp.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    return shownAs(glm::mix(ramp.at(below), ramp.at(below + 1), place - static_cast<float>(below)));
}

}  // namespace kiln::preview
