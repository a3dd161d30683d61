#include "text/encoding.h"

#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <cstdint>
#include <limits>
#include <stdexcept>

namespace kiln::graphs {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// ICU's name for the byte order of UTF-16 text, or null for other text. Every language that Kiln reads opens with an
/// ASCII character, so a file without a byte-order mark shows its order by the zero in its first two bytes.
const char* utf16OrderOf(std::string_view bytes) {
    if (bytes.size() < 2) {
        return nullptr;
    }
    if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) {
        return "UTF-16LE";
    }
    if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) {
        return "UTF-16BE";
    }
    return nullptr;
}

std::string fromUtf16(const std::string& bytes, const char* order) {
    if (bytes.size() > std::numeric_limits<std::int32_t>::max()) {
        throw std::length_error("UTF-16 text is limited to 2 GiB; save the file as UTF-8");
    }
    // A tool that appends a line end without knowing the encoding leaves half a unit, which is dropped.
    const auto wholeUnits = static_cast<std::int32_t>(bytes.size() - bytes.size() % 2);
    std::string text;
    icu::UnicodeString(bytes.data(), wholeUnits, order).toUTF8String(text);
    return text;
}

void unifyLineEnds(std::string& text) {
    std::size_t length = 0;
    bool followsReturn = false;
    for (const char letter : text) {
        const bool completesLineEnd = followsReturn && letter == '\n';
        followsReturn = letter == '\r';
        if (!completesLineEnd) {
            text[length] = followsReturn ? '\n' : letter;
            ++length;
        }
    }
    text.resize(length);
}

}  // namespace

std::string toPlainText(std::string bytes) {
    const char* order = utf16OrderOf(bytes);
    std::string text = order != nullptr ? fromUtf16(bytes, order) : std::move(bytes);
    if (text.starts_with(byteOrderMark)) {
        text.erase(0, byteOrderMark.size());
    }
    if (text.find('\r') != std::string::npos) {
        unifyLineEnds(text);
    }
    return text;
}

std::optional<std::size_t> firstInvalidByte(std::string_view text) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    std::size_t next = 0;
    while (next < text.size()) {
        const std::size_t start = next;
        UChar32 character = 0;
        // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): the increments are inside ICU's macro.
        U8_NEXT(bytes, next, text.size(), character);
        if (character <= 0) {
            return start;
        }
    }
    return std::nullopt;
}

}  // namespace kiln::graphs
