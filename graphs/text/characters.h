// Small questions about the characters of UTF-8 text.
#pragma once

#include <string_view>

namespace kiln::graphs {

/// False for the second and later bytes of a character.
bool startsCharacter(char byte);
/// How many bytes the character that starts with this byte has.
std::size_t characterLength(char firstByte);
bool isControlCharacter(char byte);
bool isOneOf(char letter, std::string_view letters);

std::size_t countCharacters(std::string_view text);
bool hasControlCharacter(std::string_view text);
bool hasAnyOf(std::string_view text, std::string_view letters);

/// The first position from `start` that holds one of `letters`, or the size of the text if there is none.
std::size_t skipUntil(std::string_view text, std::size_t start, std::string_view letters);
/// The first position from `start` that holds none of `letters`, or the size of the text if there is none.
std::size_t skipWhile(std::string_view text, std::size_t start, std::string_view letters);

}  // namespace kiln::graphs
