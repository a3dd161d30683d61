#include "expression/types.h"

#include <algorithm>
#include <charconv>

namespace kiln::graphs {
namespace {

constexpr auto attributes = std::to_array<StandardAttribute>({
    {"position", Type::Vec3, {0, 0, 0}, "Where the element is."},
    {"normal", Type::Vec3, {0, 1, 0}, "Which way a surface faces."},
    {"velocity", Type::Vec3, {0, 0, 0}, "In metres a second."},
    {"tail", Type::Vec3, {0, 0, 0}, "From a streak's head to its end. Defaults to `-velocity / 60`."},
    {"scale", Type::Vec3, {1, 1, 1}, "Of an instance."},
    {"uv", Type::Vec2, {0, 0}, "Texture coordinates as in glTF: (0, 0) is an image's top left."},
    {"color", Type::Vec4, {1, 1, 1, 1}, "Linear RGBA. It multiplies the material's colour."},
    {"rotation", Type::Vec4, {0, 0, 0, 1}, "A quaternion."},
    {"id", Type::Int, {0}, "Tells an element apart from frame to frame. Defaults to `index`."},
    {"strand", Type::Int, {0}, "Points of equal strand form one ribbon."},
    {"slot", Type::Int, {0}, "A palette entry."},
    {"age", Type::Float, {0}, "Seconds since birth."},
    {"life", Type::Float, {1e6F}, "A particle exists while `age < life`."},
    {"size", Type::Float, {0.05F}, "The full width of a drawn point."},
    {"spin", Type::Float, {0}, "A sprite's turn, in radians."},
    {"intensity", Type::Float, {1}, "Of a light, in candela."},
    {"range", Type::Float, {10}, "How far a light reaches."},
    {"height", Type::Float, {0}, "Of a terrain sample."},
});

}  // namespace

std::string_view nameOf(Type type) {
    constexpr std::array names{"float", "vec2", "vec3", "vec4", "int", "bool"};
    return names.at(static_cast<std::size_t>(type));
}

std::span<const StandardAttribute> standardAttributes() { return attributes; }

const StandardAttribute* findStandardAttribute(std::string_view name) {
    const auto* found = std::ranges::find(attributes, name, &StandardAttribute::name);
    return found == attributes.end() ? nullptr : found;
}

float linearFromSrgb(std::uint8_t code) {
    const double encoded = code / 255.0;
    if (encoded <= 0.04045) {
        return static_cast<float>(encoded / 12.92);
    }
    // x^2.4 is x^2 times the fifth root of x^2. Newton's method finds that root without libm.
    const double base = (encoded + 0.055) / 1.055;
    const double square = base * base;
    double root = 1;
    for (int round = 0; round < 16; ++round) {
        root = (4 * root + square / (root * root * root * root)) / 5;
    }
    return static_cast<float>(square * root);
}

std::optional<std::array<float, 4>> parseColor(std::string_view text) {
    if (!text.starts_with('#') || (text.size() != 4 && text.size() != 7 && text.size() != 9)) {
        return std::nullopt;
    }
    const std::size_t digits = text.size() == 4 ? 1 : 2;
    std::array<float, 4> color{0, 0, 0, 1};
    for (std::size_t channel = 0; 1 + channel * digits < text.size(); ++channel) {
        const char* first = &text[1 + channel * digits];
        std::uint8_t code = 0;
        if (std::from_chars(first, first + digits, code, 16).ptr != first + digits) {
            return std::nullopt;
        }
        code = digits == 1 ? static_cast<std::uint8_t>(code * 17) : code;
        color.at(channel) = channel == 3 ? static_cast<float>(code) / 255 : linearFromSrgb(code);
    }
    return color;
}

}  // namespace kiln::graphs
