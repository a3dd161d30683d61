#include "decimal.h"

#include <array>
#include <charconv>
#include <cmath>

namespace kiln::runtime {

double shortestDecimal(float value) {
    std::array<char, 32> text{};
    const char* textEnd = std::to_chars(text.data(), text.data() + text.size(), value).ptr;

    double shortest = 0;
    std::from_chars(text.data(), textEnd, shortest);

    const bool roundTrips = static_cast<float>(shortest) == value;
    return roundTrips ? shortest : double{value};
}

bool printsAsInteger(double number) {
    constexpr double integerLimit = 1e15;
    return number == std::floor(number) && std::abs(number) < integerLimit;
}

}  // namespace kiln::runtime
