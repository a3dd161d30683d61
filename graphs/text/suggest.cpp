#include "text/suggest.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "text/source.h"

namespace kiln::graphs {
namespace {

/// Insertions, deletions, changes and swaps of neighbours each count one.
std::size_t editDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> older(to.size() + 1);
    std::vector<std::size_t> previous(to.size() + 1);
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (std::size_t down = 1; down <= from.size(); ++down) {
        older.swap(previous);
        previous.swap(row);
        row[0] = down;
        for (std::size_t across = 1; across <= to.size(); ++across) {
            const std::size_t change = from[down - 1] == to[across - 1] ? 0 : 1;
            row[across] = std::min({previous[across] + 1, row[across - 1] + 1, previous[across - 1] + change});
            if (down > 1 && across > 1 && from[down - 1] == to[across - 2] && from[down - 2] == to[across - 1]) {
                row[across] = std::min(row[across], older[across - 2] + 1);
            }
        }
    }
    return row.back();
}

}  // namespace

std::string didYouMean(std::string_view wrong, const std::vector<std::string>& candidates) {
    constexpr std::size_t longestName = 80;
    const std::string typed = lowercase(std::string(wrong.substr(0, longestName)));
    const std::size_t allowed = std::clamp<std::size_t>((typed.size() + 1) / 3, 1, 3);
    std::size_t best = allowed + 1;
    const std::string* nearest = nullptr;
    for (const std::string& candidate : candidates) {
        const std::string name = lowercase(candidate.substr(0, longestName));
        const bool isPart = typed.size() > 2 && (name.starts_with(typed) || name.ends_with("." + typed));
        const std::size_t distance = std::min(editDistance(typed, name), isPart ? allowed : allowed + 1);
        if (distance < best && distance < std::max(typed.size(), name.size()) && candidate != wrong) {
            best = distance;
            nearest = &candidate;
        }
    }
    return nearest != nullptr ? fmt::format("did you mean `{}`?", *nearest) : "";
}

std::string suggestFrom(std::string_view wrong, const std::vector<std::string>& candidates, std::string_view plural) {
    constexpr std::size_t longestList = 24;
    if (std::string near = didYouMean(wrong, candidates); !near.empty() || candidates.size() > longestList) {
        return near;
    }
    return candidates.empty() ? fmt::format("there are no {}", plural)
                              : fmt::format("the {} are: {}", plural, listOf(candidates));
}

std::string listOf(const std::vector<std::string>& names, std::string_view conjunction) {
    std::string text;
    for (std::size_t at = 0; at < names.size(); ++at) {
        text += at == 0 ? "" : at + 1 == names.size() ? fmt::format(" {} ", conjunction) : ", ";
        text += "`" + names[at] + "`";
    }
    return text;
}

}  // namespace kiln::graphs
