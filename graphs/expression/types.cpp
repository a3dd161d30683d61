#include "expression/types.h"

#include <charconv>

namespace kiln::graphs {
namespace {

constexpr auto standardAttributeTable = std::to_array<StandardAttribute>({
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

std::span<const StandardAttribute> standardAttributes() { return standardAttributeTable; }

const StandardAttribute* findStandardAttribute(std::string_view name) {
    for (const StandardAttribute& attribute : standardAttributeTable) {
        if (attribute.name == name) {
            return &attribute;
        }
    }
    return nullptr;
}

float linearFromSrgb(std::uint8_t code) {
    const double encoded = code / 255.0;
    if (encoded <= 0.04045) {
        return static_cast<float>(encoded / 12.92);
    }

    // x^2.4 is x^2 times the fifth root of x^2. Newton's method finds that root without libm.
    constexpr int newtonSteps = 16;
    const double base = (encoded + 0.055) / 1.055;
    const double square = base * base;
    double root = 1;
    for (int step = 0; step < newtonSteps; ++step) {
        const double fourthPower = root * root * root * root;
        root = (4 * root + square / fourthPower) / 5;
    }
    return static_cast<float>(square * root);
}

std::optional<std::array<float, 4>> parseColor(std::string_view text) {
    if (!text.starts_with('#')) {
        return std::nullopt;
    }
    const std::string_view digits = text.substr(1);
    const bool isShortForm = digits.size() == 3;
    if (!isShortForm && digits.size() != 6 && digits.size() != 8) {
        return std::nullopt;
    }

    const std::size_t digitsPerChannel = isShortForm ? 1 : 2;
    std::array<float, 4> color{0, 0, 0, 1};
    for (std::size_t channel = 0; channel < digits.size() / digitsPerChannel; ++channel) {
        const char* const start = digits.data() + channel * digitsPerChannel;
        const char* const end = start + digitsPerChannel;
        std::uint8_t code = 0;
        if (std::from_chars(start, end, code, 16).ptr != end) {
            return std::nullopt;
        }
        if (isShortForm) {
            code = static_cast<std::uint8_t>(code * 0x11);  // The digit is doubled: `f` means `ff`.
        }
        const bool isAlpha = channel == 3;
        color.at(channel) = isAlpha ? static_cast<float>(code) / 255 : linearFromSrgb(code);
    }
    return color;
}

}  // namespace kiln::graphs
