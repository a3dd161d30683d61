#include "text/size.h"

#include <charconv>

#include "text/source.h"

namespace kiln::graphs {

std::optional<std::uint64_t> parseSize(const std::string& text) {
    double number = -1;
    const char* const end = text.data() + text.size();
    std::string unit = lowercase(std::string(std::from_chars(text.data(), end, number).ptr, end));
    std::erase(unit, ' ');
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
        if (number >= 0 && number < 1e19 && (unit == prefix || unit == prefix + "b" || unit == prefix + "ib")) {
            return static_cast<std::uint64_t>(number);
        }
        number *= 1024;
    }
    return std::nullopt;
}

}  // namespace kiln::graphs
