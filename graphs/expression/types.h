// The types of the expression language, the standard attributes, and colours.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace kiln::graphs {

/// Every component is one 32-bit word. A bool is an int that is 0 or 1.
/// The floating types come first, in order of width, which the three functions below rely on.
enum class Type : std::uint8_t { Float, Vec2, Vec3, Vec4, Int, Bool };

constexpr bool isFloating(Type type) { return type <= Type::Vec4; }
constexpr std::size_t widthOf(Type type) { return isFloating(type) ? static_cast<std::size_t>(type) + 1 : 1; }
constexpr Type floatsOfWidth(std::size_t width) { return static_cast<Type>(width - 1); }
std::string_view nameOf(Type type);

/// What `sample` finds in a node's value.
enum class Sampled : std::uint8_t { Unknown, Nothing, Image, Terrain, Field, Volume };

/// An attribute with a meaning. It reads as its default until something writes it.
struct StandardAttribute {
    std::string_view name;
    Type type;
    std::array<float, 4> defaults;  ///< `id` is an exception: it defaults to `index`.
    std::string_view doc;
};

std::span<const StandardAttribute> standardAttributes();
/// Null if the name is not that of a standard attribute.
const StandardAttribute* findStandardAttribute(std::string_view name);

/// Reads `#rgb`, `#rrggbb` or `#rrggbbaa` in sRGB, and gives linear RGBA.
std::optional<std::array<float, 4>> parseColor(std::string_view text);

/// The linear value of an 8-bit sRGB code, with the same bits on every machine.
float linearFromSrgb(std::uint8_t code);

}  // namespace kiln::graphs
