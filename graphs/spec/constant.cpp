#include "spec/constant.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace kiln::graphs {
namespace {

double roundedToType(double number, Type type) {
    if (isFloating(type)) {
        return static_cast<float>(number);
    }
    return std::round(number);
}

}  // namespace

Constant Constant::of(Type type, std::span<const double> numbers) {
    Constant constant{type};
    for (std::size_t component = 0; component < widthOf(type); ++component) {
        const double number = numbers[std::min(component, numbers.size() - 1)];
        // Adding zero turns -0 into 0, so that equal values print alike.
        constant.numbers.at(component) = roundedToType(number, type) + 0.0;
    }
    return constant;
}

Constant Constant::ofText(std::string text) { return {.text = std::move(text)}; }

std::uint32_t Constant::word(std::size_t component) const {
    const double number = numbers.at(component);
    if (type && isFloating(*type)) {
        return std::bit_cast<std::uint32_t>(static_cast<float>(number));
    }
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(number));
}

double Constant::decimal(std::size_t component) const {
    double number = numbers.at(component);
    if (!type || !isFloating(*type)) {
        return number;
    }

    // `to_chars` writes the shortest digits that name the float, and those are read back as a double.
    std::array<char, 32> digits{};
    const auto written = std::to_chars(digits.data(), digits.data() + digits.size(), static_cast<float>(number));
    std::from_chars(digits.data(), written.ptr, number);
    return number;
}

std::string Constant::print() const {
    if (!type) {
        return text;
    }
    if (type == Type::Bool) {
        return numbers[0] != 0 ? "true" : "false";
    }

    std::string printed = fmt::format("{}", decimal(0));
    if (widthOf(*type) == 1) {
        return printed;
    }
    for (std::size_t component = 1; component < widthOf(*type); ++component) {
        printed += fmt::format(", {}", decimal(component));
    }
    return "[" + printed + "]";
}

}  // namespace kiln::graphs
