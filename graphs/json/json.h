// JSON whose values know their place in the file, so that messages can point at them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "text/diagnostics.h"

namespace kiln::graphs {

struct Json {
    enum class Kind : std::uint8_t { Null, Bool, Number, String, Array, Object };

    Kind kind = Kind::Null;
    Location location;
    double number = 0;  ///< A bool is 0 or 1.
    std::string text;
    std::vector<Json> items;  ///< The items of an array, or the members of an object.
    std::string name;         ///< The key, if this value is a member of an object.
    std::size_t nameOffset = 0;

    bool is(Kind other) const { return kind == other; }
    Location nameLocation() const;
    /// Null unless this is an object with such a member.
    const Json* find(std::string_view key) const;
    /// The items of an array. Any other value counts as a list of one.
    std::span<const Json> asList() const;
    /// A string's text, with the place of each character.
    Snippet snippet() const;
    /// Names the kind for a message, as in "a number" or "an array".
    std::string describe() const;
};

/// Reads JSON with comments and trailing commas. Throws InputError on a syntax error; duplicate keys are only reported.
Json parseJson(const SourcePtr& file, Diagnostics& diagnostics);

/// Reports an error unless `value` is of that kind. `what` is its role, such as "`nodes`".
bool expectKind(const Json& value, Json::Kind kind, std::string_view what, Diagnostics& diagnostics);
/// Finds an optional member. One of another kind is reported, and gives null as a missing one does.
const Json* findMemberOfKind(const Json& object, std::string_view key, Json::Kind kind, Diagnostics& diagnostics);
/// Reports each member of `object` that is not in `known`. `noun` is "key" or "port".
void rejectUnknownKeys(const Json& object, const std::vector<std::string>& known, std::string_view noun,
                       std::string_view owner, Diagnostics& diagnostics);

}  // namespace kiln::graphs
