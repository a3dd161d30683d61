#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace kiln::graphs {

/// Bytes, as in `4096`, `512M` or `1.5 GiB`. A K is 1024.
std::optional<std::uint64_t> parseSize(const std::string& text);

}  // namespace kiln::graphs
