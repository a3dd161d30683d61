#include "spec/constant.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace kiln::graphs {

Constant Constant::of(Type type, std::span<const double> numbers) {
    Constant constant{type};
    for (std::size_t component = 0; component < widthOf(type); ++component) {
        const double number = numbers[std::min(component, numbers.size() - 1)];
        constant.numbers.at(component) =
            (isFloating(type) ? double{static_cast<float>(number)} : std::round(number)) + 0.0;
    }
    return constant;
}

std::uint32_t Constant::word(std::size_t component) const {
    return type && isFloating(*type) ? std::bit_cast<std::uint32_t>(static_cast<float>(numbers.at(component)))
                                     : static_cast<std::uint32_t>(static_cast<std::int64_t>(numbers.at(component)));
}

double Constant::decimal(std::size_t component) const {
    double number = numbers.at(component);
    if (type && isFloating(*type)) {
        std::array<char, 32> digits{};
        const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), static_cast<float>(number)).ptr;
        std::from_chars(digits.data(), end, number);
    }
    return number;
}

std::string Constant::print() const {
    if (!type) {
        return text;
    }
    if (type == Type::Bool) {
        return numbers[0] != 0 ? "true" : "false";
    }
    std::string printed;
    for (std::size_t component = 0; component < widthOf(*type); ++component) {
        printed += fmt::format("{}{}", component > 0 ? ", " : "", decimal(component));
    }
    return widthOf(*type) > 1 ? "[" + printed + "]" : printed;
}

}  // namespace kiln::graphs
