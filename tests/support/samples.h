// The samples are expensive to cook, so tests share one cache of them.
#pragma once

#include "support/report.h"

namespace kiln::test {

const std::filesystem::path& samplesCache();
/// The report of cooking all samples with their defaults.
const Json& cookedSamples();

/// Cooks and opens the sample with that asset name.
runtime::Asset sample(const std::string& name);
/// Runs `kiln` in the samples' package with the shared cache, and returns its report. The command must succeed.
Json onSamples(const std::string& arguments);

/// Library versions are part of every key, so the keys and digests that tests know hold for certain versions only.
std::string versionsOfAllLibraries();

}  // namespace kiln::test
