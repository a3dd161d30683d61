// The phrases of messages that offer or list names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiln::graphs {

/// Gives "did you mean `radius`?", or nothing if no candidate is near.
std::string didYouMean(std::string_view wrong, const std::vector<std::string>& candidates);

/// As `didYouMean`, but gives `fallback` if no candidate is near.
std::string didYouMeanOr(std::string_view wrong, const std::vector<std::string>& candidates, std::string fallback);

/// As `didYouMean`, but falls back on "the ports are: `a`, `b` and `c`".
std::string suggestFrom(std::string_view wrong, const std::vector<std::string>& candidates, std::string_view plural);

/// Gives "`a`, `b` and `c`".
std::string listOf(const std::vector<std::string>& names, std::string_view conjunction = "and");

/// Gives "1 argument" or "2 arguments".
std::string countedNoun(std::size_t count, std::string_view noun);

bool containsName(const std::vector<std::string>& names, std::string_view name);
void appendNames(std::vector<std::string>& names, const std::vector<std::string>& more);

/// The `name` of each item, or the keys of a map.
template <class Range>
std::vector<std::string> namesIn(const Range& items) {
    std::vector<std::string> names;
    names.reserve(std::size(items));
    for (const auto& item : items) {
        if constexpr (requires { item.first; }) {
            names.emplace_back(item.first);
        } else {
            names.emplace_back(item.name);
        }
    }
    return names;
}

}  // namespace kiln::graphs
