#include "session/selection.h"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>

#include "procgraph/package.h"
#include "session/draft_report.h"

namespace kiln::session {
namespace {

/// Returns 0 unless all of the text is a number. No part of a valid shard is 0.
std::size_t parseShardNumber(const std::string& text) {
    std::size_t number = 0;
    const char* const end = text.data() + text.size();
    const std::from_chars_result parsed = std::from_chars(text.data(), end, number);
    return parsed.ptr == end ? number : 0;
}

void expectNamedValues(const std::vector<std::string>& arguments, const char* optionName) {
    for (const std::string& argument : arguments) {
        const std::size_t equals = argument.find('=');
        if (equals == std::string::npos || equals == 0) {
            throw UsageError(fmt::format("{} takes NAME=VALUE, not `{}`", optionName, argument));
        }
    }
}

std::size_t countValuesNamed(const std::vector<std::string>& arguments, const std::string& name) {
    std::size_t count = 0;
    for (const std::string& argument : arguments) {
        if (splitNamedValue(argument).name == name) {
            ++count;
        }
    }
    return count;
}

}  // namespace

Shard parseShard(const std::string& text) {
    constexpr std::size_t longestShardText = 19;
    if (text.empty()) {
        return {};
    }

    const std::size_t slash = text.find('/');
    if (slash != std::string::npos && text.size() <= longestShardText) {
        const std::size_t number = parseShardNumber(text.substr(0, slash));
        const std::size_t count = parseShardNumber(text.substr(slash + 1));
        if (number >= 1 && number <= count) {
            return {.index = number - 1, .count = count};
        }
    }
    throw UsageError(fmt::format("--shard takes I/N, where I runs from 1 to N, not `{}`", text));
}

NamedValue splitNamedValue(const std::string& text) {
    const std::size_t equals = text.find('=');
    return {.name = text.substr(0, equals), .value = text.substr(equals + 1)};
}

void validateSelection(const Selection& selection) {
    expectNamedValues(selection.paramTexts, "-p");
    expectNamedValues(selection.variations, "--vary");

    for (const std::string& variation : selection.variations) {
        const std::string name = splitNamedValue(variation).name;
        const bool isSet = selection.params.contains(name) || countValuesNamed(selection.paramTexts, name) > 0;
        if (isSet || countValuesNamed(selection.variations, name) > 1) {
            throw UsageError(fmt::format("`{}` is varied, so it cannot be given again", name));
        }
    }

    const bool hasBadCount = selection.randomCount && *selection.randomCount < 1;
    const bool hasSeedAlone = selection.randomSeed && !selection.randomCount;
    if (hasBadCount || hasSeedAlone) {
        throw UsageError("--random takes a count of at least 1, and --random-seed goes with it");
    }

    // The shard is parsed here only so that a malformed one throws.
    parseShard(selection.shard);
}

bool isBakeList(const Selection& selection) {
    if (selection.graphs.size() == 1) {
        return std::filesystem::path(selection.graphs.front()).filename() == graphs::packageFile;
    }
    return selection.graphs.empty();
}

bool setsInputs(const Selection& selection) {
    return !selection.params.empty() || !selection.paramTexts.empty() || !selection.paramsFile.empty();
}

bool variesInputs(const Selection& selection) {
    return !selection.variations.empty() || !selection.table.empty() || selection.randomCount.has_value();
}

}  // namespace kiln::session
