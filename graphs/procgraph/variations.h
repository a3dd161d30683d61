#pragma once

#include "spec/literal.h"

namespace kiln::graphs {

constexpr std::size_t mostVariants = 1'000'000;

/// Reads the values of `--vary`: a list such as `100,400` or `[1,2],[3,4]`, whose items may be ranges such as `1..8`
/// and `0..120:10`, which include both ends. Throws InputError.
std::vector<Constant> parseVariation(const std::string& text, const PortSpec& input);

}  // namespace kiln::graphs
