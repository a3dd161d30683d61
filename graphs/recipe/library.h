// The types that recipes can name, and the modules that they import by name.
#pragma once

#include "recipe/program.h"
#include "recipe/scope.h"

namespace kiln::graphs::recipe {

const std::vector<std::string>& moduleNames();
/// The symbols of a module. The empty name gives those that need no import.
SymbolsPtr builtinModule(std::string_view name);
/// The index in `builtins()` of the function with that name, in whichever module.
std::optional<std::size_t> findBuiltinIndex(std::string_view name);

/// In a signature, these letters stand for one type that each call chooses: N for a number, R for a float, and V for a
/// vector.
constexpr std::string_view genericLetters = "NRV";
/// The type of any other letter in a signature. `-` is void.
Type typeOfLetter(char letter);

std::optional<Type> typeNamed(std::string_view name);
std::vector<std::string> typeNames();

}  // namespace kiln::graphs::recipe
