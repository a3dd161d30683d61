// OBJ and MTL files are lines of words.
#pragma once

#include <algorithm>
#include <string_view>

namespace kiln::formats {

inline std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

inline std::string_view takeWord(std::string_view& rest) {
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
    rest = trimmed(rest.substr(word.size()));
    return word;
}

/// Calls `visit(number, keyword, rest)` for each line.
template <class Visit>
void forEachLine(std::string_view text, const Visit& visit) {
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::size_t end = std::min(text.find('\n'), text.size());
        std::string_view rest = trimmed(text.substr(0, end));
        const std::string_view keyword = takeWord(rest);
        visit(number, keyword, rest);
        text.remove_prefix(std::min(end + 1, text.size()));
    }
}

}  // namespace kiln::formats
