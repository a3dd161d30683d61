// The colours in which the values of an attribute are shown.
#include <algorithm>

#include "math/random.h"
#include "preview/scene.h"

namespace kiln::preview {
namespace {

/// Returns the light that ends up as these very numbers, once the picture is encoded as sRGB.
vec3 lightShownAs(vec3 shown) {
    shown = glm::clamp(shown, 0.0F, 1.0F);
    const vec3 onCurve = glm::pow((shown + 0.055F) / 1.055F, vec3(2.4F));
    const vec3 onLinearToe = shown / 12.92F;
    return glm::mix(onCurve, onLinearToe, glm::lessThan(shown, vec3(0.04045F)));
}

vec3 distinctColorOf(std::int32_t value) {
    const Random random(0, static_cast<std::uint32_t>(value));
    return vec3(random.unit(0), random.unit(1), random.unit(2)) * 0.8F + 0.2F;
}

/// Runs from violet at 0 to yellow at 1.
vec3 legendRampAt(float share) {
    constexpr std::array<vec3, 4> stops{
        {{0.2F, 0.05F, 0.4F}, {0.15F, 0.45F, 0.6F}, {0.3F, 0.75F, 0.4F}, {1, 0.9F, 0.2F}}};
    const float place = std::clamp(share, 0.0F, 0.9999F) * (stops.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    return glm::mix(stops.at(below), stops.at(below + 1), place - static_cast<float>(below));
}

float legendComponentOf(const runtime::Column& column, std::size_t row, std::size_t component) {
    if (holdsFloats(column.type)) {
        return column.floats()[row * componentCount(column.type) + component];
    }
    return static_cast<float>(column.ints()[row]);
}

}  // namespace

vec3 Legend::colorOf(const runtime::Column& column, std::size_t row) const {
    if (column.type == runtime::ColumnType::Int) {
        return lightShownAs(distinctColorOf(column.ints()[row]));
    }

    // A colour is light already, and is shown as it is. Any other value is fitted to the legend's range.
    const bool isColor = attribute == "color";
    const float range = std::max(high - low, 1e-30F);
    const std::size_t width = componentCount(column.type);
    vec3 value(0);
    for (std::size_t component = 0; component < std::min<std::size_t>(width, 3); ++component) {
        const float number = legendComponentOf(column, row, component);
        value[static_cast<int>(component)] = isColor ? number : (number - low) / range;
    }

    if (width == 1) {
        return lightShownAs(legendRampAt(value.x));
    }
    return isColor ? value : lightShownAs(value);
}

}  // namespace kiln::preview
