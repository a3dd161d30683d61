#include "json/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "text/suggest.h"

namespace kiln::graphs {
namespace {

std::string describeKind(Json::Kind kind) {
    constexpr std::array names{"null", "a bool", "a number", "a string", "an array", "an object"};
    return names.at(static_cast<std::size_t>(kind));
}

}  // namespace

const Json* Json::find(std::string_view key) const {
    const auto found = std::ranges::find(items, key, &Json::name);
    return !is(Kind::Object) || found == items.end() ? nullptr : &*found;
}

Snippet Json::snippet() const {
    Snippet snippet{text, {location.file, location.offset + 1}, {}};
    const std::string_view raw = std::string_view(location.file->text).substr(snippet.start.offset);
    if (raw.substr(0, text.size()).find('\\') == std::string_view::npos) {
        return snippet;
    }
    std::uint32_t at = 0;
    while (snippet.offsets.size() < text.size()) {
        const auto lead = static_cast<unsigned char>(text[snippet.offsets.size()]);
        const std::size_t bytes = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        snippet.offsets.insert(snippet.offsets.end(), bytes, at);
        const std::size_t escaped = raw[at + 1] != 'u' ? 2 : bytes == 4 ? 12 : 6;
        at += static_cast<std::uint32_t>(raw[at] == '\\' ? escaped : bytes);
    }
    snippet.offsets.push_back(at);
    return snippet;
}

std::string Json::describe() const { return describeKind(kind); }

bool expectKind(const Json& value, Json::Kind kind, std::string_view what, Diagnostics& diagnostics) {
    if (!value.is(kind)) {
        diagnostics.error(value.location,
                          fmt::format("{} must be {}, not {}", what, describeKind(kind), value.describe()));
    }
    return value.is(kind);
}

void rejectUnknownKeys(const Json& object, const std::vector<std::string>& known, std::string_view noun,
                       std::string_view owner, Diagnostics& diagnostics) {
    for (const Json& member : object.items) {
        if (std::ranges::find(known, member.name) == known.end()) {
            diagnostics.error(member.nameLocation(), fmt::format("{} has no {} `{}`", owner, noun, member.name),
                              suggestFrom(member.name, known, std::string(noun) + "s"));
        }
    }
}

}  // namespace kiln::graphs
