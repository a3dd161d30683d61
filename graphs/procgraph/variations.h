// Sweeps, which cook a graph once for each combination of values.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "spec/literal.h"

namespace kiln::graphs {

constexpr std::size_t mostVariants = 1'000'000;

/// Reads the values of `--vary`: a list such as `100,400` or `[1,2],[3,4]`, whose items may be ranges such as `1..8`
/// and `0..120:10`, which include both ends. Throws InputError.
std::vector<Constant> parseVariation(const std::string& text, const PortSpec& input);

using ParamSets = std::vector<Literals>;

/// One set for each value, which gives that value to the input.
ParamSets setsOf(const std::string& input, std::span<const Constant> values);
/// Throws InputError if a sweep cannot have that many variants.
void expectVariants(double count, const Location& location);
/// Every combination of one set from each axis. The last axis changes fastest.
ParamSets combine(std::span<const ParamSets> axes, const Location& location);

}  // namespace kiln::graphs
