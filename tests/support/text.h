// Searches, checks and edits the texts that tests give to Kiln and get back.
#pragma once

#include <string>

namespace kiln::test {

bool contains(const std::string& text, const std::string& part);
std::string replaceAll(std::string text, const std::string& from, const std::string& to);
/// An ASCII text as little-endian UTF-16, with a byte order mark.
std::string asUtf16(const std::string& text);
/// A UTF-8 text behind a byte order mark.
std::string withByteOrderMark(const std::string& text);

/// Checks that the text contains the part, and prints both if it does not.
#define CHECK_SAYS(text, part) kiln::test::checkSays(text, part, __FILE__, __LINE__)
void checkSays(const std::string& text, const std::string& part, const std::string& file, int line);

/// An input that Kiln must refuse, and a part of the message that it must give.
struct Refusal {
    std::string input;
    std::string message;
};

}  // namespace kiln::test
