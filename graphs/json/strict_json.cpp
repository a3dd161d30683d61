#include "json/strict_json.h"

#include <algorithm>
#include <optional>

#include "text/characters.h"
#include "text/diagnostics.h"

namespace kiln::graphs {
namespace {

/// Gives `start` if no comment starts there.
std::size_t endOfJsonComment(const SourcePtr& file, std::size_t start) {
    const std::string_view text = file->text;
    const std::string_view rest = text.substr(start);
    if (rest.starts_with("//")) {
        return skipUntil(text, start, "\n");
    }
    if (!rest.starts_with("/*")) {
        return start;
    }

    const std::size_t close = text.find("*/", start + 2);
    if (close == std::string_view::npos) {
        throw InputError({file, start}, "this comment is never closed", "end it with `*/`");
    }
    return close + 2;
}

/// A string that is not closed ends with its line.
std::size_t endOfJsonString(std::string_view text, std::size_t openingQuote) {
    std::size_t position = openingQuote + 1;
    while (position < text.size() && text[position] != '"' && text[position] != '\n') {
        if (text[position] == '\\') {
            ++position;
        }
        ++position;
    }
    return std::min(position + 1, text.size());
}

std::size_t endOfJsonToken(std::string_view text, std::size_t start) {
    if (text[start] == '"') {
        return endOfJsonString(text, start);
    }
    if (isOneOf(text[start], "[]{}:,")) {
        return start + 1;
    }
    return skipUntil(text, start + 1, "[]{}:,\"/ \n");
}

}  // namespace

StrictJson toStrictJson(const SourcePtr& file) {
    StrictJson strict{.text = file->text};
    std::string& text = strict.text;
    // JSON allows no tab in a string, but editors put them there.
    std::replace(text.begin(), text.end(), '\t', ' ');

    std::optional<std::size_t> pendingComma;  // Set while the last token is a comma that follows a value.
    bool followsOpeningBracket = true;
    std::size_t position = 0;
    while (position < text.size()) {
        const char letter = text[position];
        if (letter == ' ' || letter == '\n') {
            ++position;
            continue;
        }

        const std::size_t commentLength = endOfJsonComment(file, position) - position;
        if (commentLength > 0) {
            text.replace(position, commentLength, commentLength, ' ');
            position += commentLength;
            continue;
        }

        if (pendingComma && isOneOf(letter, "]}")) {
            text[*pendingComma] = ' ';
        }
        pendingComma.reset();
        if (letter == ',' && !followsOpeningBracket) {
            pendingComma = position;
        }
        followsOpeningBracket = isOneOf(letter, "[{");

        const bool startsKeyOrValue = !isOneOf(letter, "]}:,");
        if (startsKeyOrValue) {
            strict.tokenOffsets.push_back(position);
        }
        position = endOfJsonToken(text, position);
    }
    return strict;
}

}  // namespace kiln::graphs
