#include "kiln/runtime/params.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "decimal.h"
#include "failure.h"

namespace kiln::runtime {
namespace {

std::string print(double number) {
    std::array<char, 32> text{};
    const bool whole = number == std::floor(number) && std::abs(number) < 1e15;
    char* const last = text.data() + text.size();
    char* const end = whole ? std::to_chars(text.data(), last, static_cast<std::int64_t>(number)).ptr
                            : std::to_chars(text.data(), last, number).ptr;
    return {text.data(), end};
}

/// The shortest decimal that names the same float, so 0.04 and 0.04f are one variant.
double asFloat(double number) { return shortestDecimal(static_cast<float>(number)) + 0.0; }

[[noreturn]] void reject(const Input& input, const std::string& problem) {
    throw Failure(ErrorCode::BadArgument, "input `" + input.name + "` " + problem);
}

std::size_t widthOf(InputType type) {
    switch (type) {
        case InputType::Vec2: return 2;
        case InputType::Vec3: return 3;
        case InputType::Vec4:
        case InputType::Color: return 4;
        default: return 1;
    }
}

double resolveNumber(const Input& input, double number) {
    const bool whole = input.type == InputType::Int || input.type == InputType::Bool;
    const auto narrow = [whole](double value) { return whole ? std::round(value) + 0.0 : asFloat(value); };
    const double largest = whole ? std::numeric_limits<std::int32_t>::max() : double{std::numeric_limits<float>::max()};
    const double low = input.min ? narrow(*input.min) : -largest - 1;
    const double high = input.max ? narrow(*input.max) : largest;
    if (!(std::abs(number) <= largest + 1) || narrow(number) < low || narrow(number) > high) {
        reject(input, "is " + print(number) + ", outside " + print(low) + " to " + print(high));
    }
    number = narrow(number);
    if (input.type == InputType::Bool) {
        return number != 0 ? 1 : 0;
    }
    if (!input.step) {
        return number;
    }
    double multiple = std::round(number / *input.step);
    multiple += narrow(multiple * *input.step) < low ? 1 : 0;
    multiple -= narrow(multiple * *input.step) > high ? 1 : 0;
    return std::clamp(narrow(multiple * *input.step), low, high);
}

Param resolve(const Input& input, Param value) {
    if (input.type == InputType::String || input.type == InputType::Enum) {
        if (!value.numbers.empty()) {
            reject(input, "takes text");
        }
        if (input.type == InputType::Enum && std::ranges::find(input.choices, value.text) == input.choices.end()) {
            reject(input, "has no choice `" + value.text + "`");
        }
        return value;
    }
    const std::size_t width = widthOf(input.type);
    if (value.numbers.size() == 1) {
        value.numbers = std::vector<double>(width, value.numbers.front());
    } else if (input.type == InputType::Color && value.numbers.size() == 3) {
        value.numbers.push_back(1);
    }
    if (value.numbers.size() != width) {
        reject(input, width == 1 ? "takes a number" : "takes " + std::to_string(width) + " numbers");
    }
    for (double& number : value.numbers) {
        number = resolveNumber(input, number);
    }
    return value;
}

}  // namespace

Result<Params> resolveParams(const std::vector<Input>& inputs, const Params& given) {
    return guarded([&] {
        for (const auto& entry : given) {
            if (std::ranges::find(inputs, entry.first, &Input::name) == inputs.end()) {
                throw Failure(ErrorCode::BadArgument, "there is no input `" + entry.first + "`");
            }
        }
        Params resolved;
        for (const Input& input : inputs) {
            const auto found = given.find(input.name);
            if (found == given.end() && !input.defaultValue) {
                reject(input, "has no default and needs a value");
            }
            resolved[input.name] = resolve(input, found != given.end() ? found->second : *input.defaultValue);
        }
        return resolved;
    });
}

std::string describe(const Params& params) {
    std::string text;
    for (const auto& [name, value] : params) {
        std::string numbers;
        for (const double number : value.numbers) {
            numbers += (numbers.empty() ? "" : ",") + print(number);
        }
        text += (text.empty() ? "" : ",") + name + "=" + value.text;
        text += value.numbers.size() > 1 ? "[" + numbers + "]" : numbers;
    }
    return text;
}

}  // namespace kiln::runtime
