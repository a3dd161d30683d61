// Turns the bytes of a text file into the one form that Kiln's parsers read: UTF-8 with LF line ends.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace kiln::graphs {

/// Converts UTF-16 to UTF-8, drops a byte-order mark and makes every line end LF. Other bytes stay as they are.
std::string toPlainText(std::string bytes);

/// The offset of the first byte that is NUL or starts no UTF-8 character.
std::optional<std::size_t> firstInvalidByte(std::string_view text);

}  // namespace kiln::graphs
