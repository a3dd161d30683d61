#pragma once

#include <optional>
#include <string>
#include <vector>

#include "text/diagnostics.h"

namespace kiln::graphs {

/// A JSON value that remembers where it stands.
struct Json {
    enum class Kind : std::uint8_t { Null, Bool, Number, String, Array, Object };

    Kind kind = Kind::Null;
    Location location;
    double number = 0;  ///< A bool is 0 or 1.
    std::string text;
    std::vector<Json> items;  ///< Of an array, or the members of an object.
    std::string name;         ///< Of a member.
    std::size_t nameOffset = 0;

    bool is(Kind other) const { return kind == other; }
    Location nameLocation() const { return {location.file, nameOffset}; }
    const Json* find(std::string_view key) const;
    /// A string with the place of each character.
    Snippet snippet() const;
    /// "a number", "an array": for messages.
    std::string describe() const;
};

/// Reads JSON with comments and trailing commas. Throws InputError on a syntax error; duplicate keys are only reported.
Json parseJson(const SourcePtr& file, Diagnostics& diagnostics);

/// Reports an error unless `value` is of that kind. `what` is its role, such as "`nodes`".
bool expectKind(const Json& value, Json::Kind kind, std::string_view what, Diagnostics& diagnostics);
/// Reports each member of `object` that is not in `known`. `noun` is "key" or "port".
void rejectUnknownKeys(const Json& object, const std::vector<std::string>& known, std::string_view noun,
                       std::string_view owner, Diagnostics& diagnostics);

}  // namespace kiln::graphs
