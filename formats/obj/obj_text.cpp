#include "obj/obj_text.h"

#include <algorithm>

#include "obj/lines.h"

namespace kiln::formats {
namespace {

void blankObjRange(std::string& text, std::size_t start, std::size_t end) {
    std::fill(text.data() + start, text.data() + end, ' ');
}

/// Blanks comments that have a line to themselves or follow a face. Elsewhere a `#` may be part of a name.
void blankObjComments(std::string& text) {
    std::size_t hash = text.find('#');
    while (hash != std::string::npos) {
        const std::size_t previousBreak = text.rfind('\n', hash);
        const std::size_t lineStart = previousBreak == std::string::npos ? 0 : previousBreak + 1;
        const std::size_t lineEnd = std::min(text.find('\n', hash), text.size());

        const std::size_t firstWord = text.find_first_not_of(objBlanks, lineStart);
        const std::string_view line = std::string_view(text).substr(firstWord);
        if (line.starts_with('#') || line.starts_with("f ") || line.starts_with("f\t")) {
            blankObjRange(text, hash, lineEnd);
        }
        hash = text.find('#', lineEnd);
    }
}

void joinContinuedObjLines(std::string& text) {
    constexpr std::string_view continuation = "\\\n";
    std::size_t start = text.find(continuation);
    while (start != std::string::npos) {
        blankObjRange(text, start, start + continuation.size());
        start = text.find(continuation, start);
    }
}

/// In `f 1// 2// 3//`, tinyobjloader would take the next corner's number for the one that a corner leaves out.
void blankTrailingSlashes(std::string& text) {
    std::string_view unread = text;
    while (!unread.empty()) {
        ObjLine line = takeLine(unread);
        if (line.keyword != "f") {
            continue;
        }
        while (!line.arguments.empty()) {
            std::string_view corner = takeWord(line.arguments);
            const auto cornerStart = static_cast<std::size_t>(corner.data() - text.data());
            while (corner.ends_with('/')) {
                corner.remove_suffix(1);
                text[cornerStart + corner.size()] = ' ';
            }
        }
    }
}

}  // namespace

std::string tidyObjText(std::string_view source) {
    std::string text(source);
    std::replace(text.begin(), text.end(), '\r', '\n');
    blankObjComments(text);
    joinContinuedObjLines(text);
    blankTrailingSlashes(text);
    return text;
}

}  // namespace kiln::formats
