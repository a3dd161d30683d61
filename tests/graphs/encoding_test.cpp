// Every form of text file that a release has read must keep opening.
#include <string>
#include <vector>

#include "support/project.h"

namespace kiln::test {
namespace {

enum class ByteOrder : std::uint8_t { Little, Big };

std::string utf16Bytes(const std::u16string& text, ByteOrder order) {
    std::string bytes;
    for (const char16_t unit : text) {
        const auto low = static_cast<char>(unit & 0xFFU);
        const auto high = static_cast<char>(unit >> 8U);
        bytes += order == ByteOrder::Little ? std::string{low, high} : std::string{high, low};
    }
    return bytes;
}

struct SavedForm {
    std::string name;
    std::string bytes;
};

/// A graph whose input's default has characters of one, two, three and four bytes in UTF-8.
constexpr const char* accentedGraph = R"({ "procGraph": 1, // remark
  "inputs": { "label": { "type": "string", "default": "aè部😀" } },
  "nodes": { "out": { "op": "mesh.cube" } },
  "outputs": { "out": { "from": "@out" } } }
)";
constexpr const char16_t* accentedGraphInUtf16 =
    uR"({ "procGraph": 1, // remark
  "inputs": { "label": { "type": "string", "default": "aè部😀" } },
  "nodes": { "out": { "op": "mesh.cube" } },
  "outputs": { "out": { "from": "@out" } } }
)";

std::string withLineEnds(const std::string& text, const std::vector<std::string>& ends) {
    std::string changed;
    std::size_t line = 0;
    for (const char letter : text) {
        if (letter == '\n') {
            changed += ends[line % ends.size()];
            ++line;
        } else {
            changed += letter;
        }
    }
    return changed;
}

std::vector<SavedForm> savedForms() {
    const std::string narrow = accentedGraph;
    const std::u16string wide = accentedGraphInUtf16;
    const std::u16string marked = u"\uFEFF" + wide;
    const std::u16string halfEmoji(1, char16_t{0xD83D});
    return {{"UTF-8", narrow},
            {"UTF-8 with a byte-order mark", "\xEF\xBB\xBF" + narrow},
            {"CR LF", withLineEnds(narrow, {"\r\n"})},
            {"CR", withLineEnds(narrow, {"\r"})},
            {"mixed line ends", withLineEnds(narrow, {"\r", "\r\r\n", "\n"})},
            {"UTF-16LE with a byte-order mark", utf16Bytes(marked, ByteOrder::Little)},
            {"UTF-16BE with a byte-order mark", utf16Bytes(marked, ByteOrder::Big)},
            {"UTF-16LE", utf16Bytes(wide, ByteOrder::Little)},
            {"UTF-16BE", utf16Bytes(wide, ByteOrder::Big)},
            {"UTF-16 with a byte appended", utf16Bytes(marked, ByteOrder::Little) + "\n"},
            {"UTF-16 with half a character in a comment", utf16Bytes(marked + u"// " + halfEmoji, ByteOrder::Little)}};
}

}  // namespace

TEST_CASE("a graph reads the same in every encoding and with every line end") {
    for (const SavedForm& form : savedForms()) {
        CAPTURE(form.name);
        const Project project;
        project.write("g.procGraph", form.bytes);
        const Run run = project.kiln("cook g --json");
        CHECK_MESSAGE(run.status == 0, run.out);
        CHECK_SAYS(run.out, "\"aè部😀\"");
    }
}

TEST_CASE("bytes that are not text are refused at their line and column") {
    const std::vector<SavedForm> forms{{"Latin-1", "\xE8 "},
                                       {"a character cut short", "\xE9\x83"},
                                       {"a stray second byte", "\x83"},
                                       {"NUL", std::string(1, '\0')}};
    for (const SavedForm& form : forms) {
        CAPTURE(form.name);
        const Project project;
        project.write("g.procGraph", "{\n// 部" + form.bytes);
        const Run run = project.kiln("cook g");
        CHECK(run.status == 1);
        CHECK_SAYS(run.err, "g.procGraph:2:5: error: this is not UTF-8 or UTF-16 text");
    }
}

}  // namespace kiln::test
