#include "text/size.h"

#include <charconv>

#include "text/source.h"

namespace kiln::graphs {

std::optional<std::uint64_t> parseSize(const std::string& text) {
    constexpr double sizeLimit = 1e19;  // Any smaller size fits 64 bits.

    double bytes = -1;  // It stays negative if the text starts with no number.
    const char* const end = text.data() + text.size();
    const char* const unitStart = std::from_chars(text.data(), end, bytes).ptr;
    std::string unit = lowercase(std::string(unitStart, end));
    std::erase(unit, ' ');

    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
        const bool matchesUnit = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
        if (matchesUnit && bytes >= 0 && bytes < sizeLimit) {
            return static_cast<std::uint64_t>(bytes);
        }
        bytes *= 1024;
    }
    return std::nullopt;
}

}  // namespace kiln::graphs
