// The modules that recipes import by name.
#pragma once

#include "recipe/program.h"

namespace kiln::graphs::recipe {

const std::vector<std::string>& moduleNames();
/// The type of a letter in a signature. The generic ones give Void.
Type typeOfLetter(char letter);
std::optional<Type> typeNamed(std::string_view name);
std::vector<std::string> typeNames();

}  // namespace kiln::graphs::recipe
