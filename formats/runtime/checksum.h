#pragma once

#include <cstdint>
#include <string>

#include "bytes.h"

namespace kiln::runtime {

std::string toHex(ByteSpan bytes);
std::string toHex(std::uint64_t value);

/// XXH3-64: finds damage.
std::uint64_t checksum(ByteSpan bytes);
/// XXH3-128 in hex: tells contents apart.
std::string fingerprint(ByteSpan bytes);

}  // namespace kiln::runtime
