// The words on a command line that say which graphs and variants are meant.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "options.h"

namespace kiln::cli {

/// Whether a command needs a GRAPH, or takes the package's bake list without one.
enum class GraphArgument : std::uint8_t { Required, DefaultsToBakeList };

/// One of several parts into which the variants are split.
struct Shard {
    std::size_t index = 0;  ///< Counts from 0, although `--shard` counts from 1.
    std::size_t count = 1;
};

/// Reads `I/N`. Empty text means the one shard that holds everything. Throws UsageError.
Shard parseShard(const std::string& text);

struct Selection {
    std::vector<std::string> graphArguments;  ///< Each is a file, an asset name, a folder or a kiln.json.
    std::vector<std::string> params;          ///< Each has the form NAME=VALUE.
    std::string paramsFile;
    std::vector<std::string> variations;  ///< Each has the form NAME=VALUES.
    std::string table;
    std::optional<int> randomCount;
    std::optional<int> randomSeed;
    std::string shard;

    /// Adds GRAPH, -p and --params.
    void addGraphOptions(OptionList& options, GraphArgument graphArgument);
    void addVaryOption(OptionList& options);
    /// Adds --vary, --table, --random and --random-seed.
    void addSweepOptions(OptionList& options);
    void addShardOption(OptionList& options);

    /// Throws UsageError if an option is malformed or contradicts another.
    void validate() const;
    bool isBakeList() const;
    /// Whether any option sets or varies an input.
    bool choosesVariants() const;
    /// The words that would make the same selection again, apart from its shard.
    std::vector<std::string> toArguments() const;
};

}  // namespace kiln::cli
