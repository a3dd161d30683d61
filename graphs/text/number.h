// Decimal numbers in text, read the same way in every locale.
#pragma once

#include <optional>
#include <string_view>

namespace kiln::graphs {

/// Gives nothing unless all of the text is one number that a double can hold. `inf` and `nan` count as numbers.
std::optional<double> parseDecimal(std::string_view text);

}  // namespace kiln::graphs
