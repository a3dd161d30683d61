// The loader's hashes, and their spelling in hex.
#pragma once

#include <cstdint>
#include <string>

#include "bytes.h"

namespace kiln::runtime {

std::string toHex(ByteSpan bytes);
/// Gives 16 digits, the most significant first.
std::string toHex(std::uint64_t value);

/// The XXH3-64 hash, which is enough to find damage.
std::uint64_t checksum(ByteSpan bytes);
/// The XXH3-128 hash in hex, which is wide enough to tell contents apart.
std::string fingerprint(ByteSpan bytes);

}  // namespace kiln::runtime
