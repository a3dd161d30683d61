// Checks a selection, and reads its parts that are text.
#pragma once

#include <string>
#include <vector>

#include "kiln/session/requests.h"

namespace kiln::session {

/// One of several parts into which the variants are split.
struct Shard {
    std::size_t index = 0;  ///< Counts from 0, although `--shard` counts from 1.
    std::size_t count = 1;
};

/// Reads `I/N`. Empty text means the one shard that holds everything. Throws UsageError.
Shard parseShard(const std::string& text);

/// The two halves of text of the form NAME=VALUE.
struct NamedValue {
    std::string name;
    std::string value;
};

/// Splits text at its first `=`, which it must have.
NamedValue splitNamedValue(const std::string& text);

/// Throws UsageError if a member is malformed or contradicts another.
void validateSelection(const Selection& selection);
bool isBakeList(const Selection& selection);
bool setsInputs(const Selection& selection);
bool variesInputs(const Selection& selection);

}  // namespace kiln::session
