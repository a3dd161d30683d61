#include "checksum.h"

#include <xxhash.h>

namespace kiln::runtime {

std::string toHex(ByteSpan bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string hex;
    for (const std::byte byte : bytes) {
        const auto value = std::to_integer<std::size_t>(byte);
        hex += digits[value / digits.size()];
        hex += digits[value % digits.size()];
    }
    return hex;
}

std::string toHex(std::uint64_t value) {
    XXH64_canonical_t bigEndian;
    XXH64_canonicalFromHash(&bigEndian, value);
    return toHex(std::as_bytes(std::span(bigEndian.digest)));
}

std::uint64_t checksum(ByteSpan bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string fingerprint(ByteSpan bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return toHex(hash.high64) + toHex(hash.low64);
}

}  // namespace kiln::runtime
