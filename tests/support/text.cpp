#include "support/text.h"

#include <doctest/doctest.h>

#include <ostream>

namespace kiln::test {

bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

std::string replaceAll(std::string text, const std::string& from, const std::string& to) {
    std::size_t found = text.find(from);
    while (found != std::string::npos) {
        text.replace(found, from.size(), to);
        found = text.find(from, found + to.size());
    }
    return text;
}

std::string asUtf16(const std::string& text) {
    std::string wide = "\xFF\xFE";
    for (const char letter : text) {
        wide.push_back(letter);
        wide.push_back('\0');
    }
    return wide;
}

std::string withByteOrderMark(const std::string& text) { return "\xEF\xBB\xBF" + text; }

void checkSays(const std::string& text, const std::string& part, const std::string& file, int line) {
    INFO("checked at ", file, ":", line);
    CHECK_MESSAGE(contains(text, part), text, "\nlacks: ", part);
}

}  // namespace kiln::test
