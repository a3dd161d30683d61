// The inputs of a graph, and the parameter values that pick one of its variants.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kiln/runtime/result.h"

namespace kiln::runtime {

/// The value of one graph input: numbers (a bool is 0 or 1), or text.
struct Param {
    std::vector<double> numbers;
    std::string text;

    Param() = default;
    Param(double number) : numbers{number} {}
    Param(int number) : numbers{static_cast<double>(number)} {}
    Param(std::initializer_list<double> components) : numbers(components) {}
    Param(const char* characters) : text(characters) {}
    Param(std::string characters) : text(std::move(characters)) {}

    bool operator==(const Param&) const = default;
};

using Params = std::map<std::string, Param>;

enum class InputType : std::uint8_t { Int, Float, Bool, Vec2, Vec3, Vec4, Color, String, Enum };

/// An input as its graph declares it.
struct Input {
    std::string name;
    InputType type = InputType::Float;
    std::optional<Param> defaultValue;
    std::optional<double> min;
    std::optional<double> max;
    std::optional<double> step;
    std::vector<std::string> choices;
};

/// Fills in defaults, rounds to each input's type and snaps to its step, exactly as the cooker does.
/// Fails on an unknown name, a missing value, a wrong type or a value out of range.
Result<Params> resolveParams(const std::vector<Input>& inputs, const Params& given);

/// Prints the parameters in name order, as in `count=160,size=[1,2,3]`.
std::string describe(const Params& params);

}  // namespace kiln::runtime
