// Amounts of memory or disk space as users write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace kiln::graphs {

/// Reads a number of bytes, as in `4096`, `512M` or `1.5 GiB`. A K is 1024.
std::optional<std::uint64_t> parseSize(const std::string& text);

}  // namespace kiln::graphs
