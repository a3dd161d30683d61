// Reads the JSON that Kiln writes: the reports of `--json`, and the first chunk of a GLB.
#pragma once

#include <nlohmann/json.hpp>

#include "support/project.h"

namespace kiln::test {

using Json = nlohmann::json;

/// What the program prints with `--json`. The command must succeed.
Json report(const Project& project, const std::string& arguments);
/// The digest of each asset in a report.
std::vector<std::string> digestsIn(const Json& result);
/// Whether every asset in a report was a cache hit.
bool isAllCached(const Json& result);

/// The JSON chunk of the GLB of an asset's first output.
Json glbJson(const runtime::Asset& asset, std::size_t level = 0);

/// A graph in tests/examples, as one word of a shell command.
std::string example(const std::string& name);

}  // namespace kiln::test
