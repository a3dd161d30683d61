#include "text/number.h"

#include <charconv>

namespace kiln::graphs {

std::optional<double> parseDecimal(std::string_view text) {
    double number = 0;
    const auto [stop, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (problem != std::errc() || stop != text.data() + text.size()) {
        return std::nullopt;
    }
    return number;
}

}  // namespace kiln::graphs
