#pragma once

#include <array>
#include <charconv>

namespace kiln::runtime {

/// The double that prints as the shortest decimal of this float: 0.1, not 0.10000000149.
inline double shortestDecimal(float value) {
    std::array<char, 32> text{};
    double shortest = 0;
    std::from_chars(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr, shortest);
    return static_cast<float>(shortest) == value ? shortest : double{value};
}

}  // namespace kiln::runtime
