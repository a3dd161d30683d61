#include "text/characters.h"

#include <unicode/utf8.h>

#include <algorithm>

namespace kiln::graphs {

bool startsCharacter(char byte) { return !U8_IS_TRAIL(byte); }

std::size_t characterLength(char firstByte) { return 1 + static_cast<std::size_t>(U8_COUNT_TRAIL_BYTES(firstByte)); }

bool isControlCharacter(char byte) { return static_cast<unsigned char>(byte) < ' '; }

bool isOneOf(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

std::size_t countCharacters(std::string_view text) {
    return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), startsCharacter));
}

bool hasControlCharacter(std::string_view text) { return std::any_of(text.begin(), text.end(), isControlCharacter); }

bool hasAnyOf(std::string_view text, std::string_view letters) {
    return text.find_first_of(letters) != std::string_view::npos;
}

std::size_t skipUntil(std::string_view text, std::size_t start, std::string_view letters) {
    return std::min(text.find_first_of(letters, start), text.size());
}

std::size_t skipWhile(std::string_view text, std::size_t start, std::string_view letters) {
    return std::min(text.find_first_not_of(letters, start), text.size());
}

}  // namespace kiln::graphs
