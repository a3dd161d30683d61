// The samples are expensive to cook, so tests share one cache of them.
#pragma once

#include "support/report.h"

namespace kiln::test {

const std::filesystem::path& samplesCache();
/// The report of cooking them all with their defaults.
const Json& cookedSamples();

/// By asset name.
runtime::Asset sample(const std::string& name);
/// Runs a command in the samples' package with that cache. It must succeed.
Json onSamples(const std::string& arguments);

}  // namespace kiln::test
