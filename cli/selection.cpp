#include "selection.h"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>

#include "command.h"
#include "procgraph/package.h"

namespace kiln::cli {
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

void Selection::addGraphOptions(OptionList& options, GraphArgument graphArgument) {
    const std::string graphHelp = "A file, an asset name, a folder of graphs, or a kiln.json for its bake list";
    if (graphArgument == GraphArgument::Required) {
        options.addRequiredPositional("GRAPH", &graphArguments, graphHelp);
    } else {
        options.addPositional("GRAPH", &graphArguments, graphHelp + "; default this package's");
    }

    options.addValue("-p,--param", &params, "NAME=VALUE", "Sets an input; vectors are written size=[1,2,3]");
    options.addValue("--params", &paramsFile, "FILE.json", "Sets inputs from a JSON object; -p wins over it");
}

void Selection::addVaryOption(OptionList& options) {
    options.addValue("--vary", &variations, "NAME=VALUES",
                     "A list or range: count=100,400 or seed=1..8 or relief=0..120:10");
}

void Selection::addSweepOptions(OptionList& options) {
    addVaryOption(options);
    options.addValue("--table", &table, "FILE.csv", "A variant for each row; the header names inputs");
    options.addValue("--random", &randomCount, "N",
                     "N random variants: among the --vary values, else within the inputs' ranges");
    options.addValue("--random-seed", &randomSeed, "N", "Picks other random variants");
}

void Selection::addShardOption(OptionList& options) {
    options.addValue("--shard", &shard, "I/N", "Cook only part I of N, where I runs from 1");
}

void Selection::validate() const {
    expectNamedValues(params, "-p");
    expectNamedValues(variations, "--vary");

    for (const std::string& variation : variations) {
        const std::string name = splitNamedValue(variation).name;
        const std::size_t timesGiven = countValuesNamed(variations, name) + countValuesNamed(params, name);
        if (timesGiven > 1) {
            throw UsageError(fmt::format("`{}` is varied, so it cannot be given again", name));
        }
    }

    const bool hasBadCount = randomCount && *randomCount < 1;
    const bool hasSeedAlone = randomSeed && !randomCount;
    if (hasBadCount || hasSeedAlone) {
        throw UsageError("--random takes a count of at least 1, and --random-seed goes with it");
    }

    // The shard is parsed here only so that a malformed one throws.
    parseShard(shard);
}

bool Selection::isBakeList() const {
    if (graphArguments.size() == 1) {
        return std::filesystem::path(graphArguments.front()).filename() == graphs::packageFile;
    }
    return graphArguments.empty();
}

bool Selection::choosesVariants() const {
    const bool setsInputs = !params.empty() || !paramsFile.empty();
    const bool variesInputs = !variations.empty() || !table.empty() || randomCount.has_value();
    return setsInputs || variesInputs;
}

std::vector<std::string> Selection::toArguments() const {
    std::vector<std::string> words = graphArguments;
    for (const std::string& param : params) {
        words.push_back("--param=" + param);
    }
    for (const std::string& variation : variations) {
        words.push_back("--vary=" + variation);
    }

    if (!paramsFile.empty()) {
        words.push_back("--params=" + paramsFile);
    }
    if (!table.empty()) {
        words.push_back("--table=" + table);
    }
    if (randomCount) {
        words.push_back("--random=" + std::to_string(*randomCount));
    }
    if (randomSeed) {
        words.push_back("--random-seed=" + std::to_string(*randomSeed));
    }
    return words;
}

}  // namespace kiln::cli
