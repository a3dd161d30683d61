#pragma once

#include <nlohmann/json.hpp>

#include "report.h"

namespace kiln::cli {

using Json = nlohmann::ordered_json;

/// The contract's object, to which a command may add.
Json toJson(const Report& report);
std::string printed(const Json& json);
/// The shortest decimal that reads back as the same float.
double decimal(float value);

}  // namespace kiln::cli
