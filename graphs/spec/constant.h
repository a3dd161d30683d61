// The value of an input or a port: numbers of some type, or text.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "expression/types.h"

namespace kiln::graphs {

struct Constant {
    std::optional<Type> type;         ///< Text has no type.
    std::array<double, 4> numbers{};  ///< Each holds an int or a float exactly.
    std::string text;

    /// Rounds the numbers to the type. One number fills a vector.
    static Constant of(Type type, std::span<const double> numbers);
    static Constant ofText(std::string text);

    /// A component's bits, as the tape holds them.
    std::uint32_t word(std::size_t component) const;
    /// A float as the decimal that names it: 0.1, not 0.100000001. Times and rates need that to land on whole frames.
    double decimal(std::size_t component = 0) const;
    /// Prints the value as JSON would have it, except that text has no quotes.
    std::string print() const;

    bool operator==(const Constant&) const = default;
};

}  // namespace kiln::graphs
