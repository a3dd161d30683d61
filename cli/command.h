// The subcommands of `kiln`, and what they all have in common.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "cache/remote.h"
#include "options.h"

namespace kiln::cli {

/// The program's exit status. Of several statuses, the highest wins.
enum class Status : std::uint8_t { Done = 0, BadInput = 1, WrongUsage = 2, MachineFailed = 3 };

/// A mistake on the command line itself, rather than in a file that it names.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The options that every subcommand takes.
struct CommonOptions {
    std::string cache;
    RemoteOptions remote;
    std::optional<int> threads;
    std::string maxMemory;
    bool json = false;
    bool quiet = false;
};

struct Command {
    std::string name;
    std::string help;
    OptionList options;
    /// This function owns the variables that `options` point at.
    std::function<Status(const CommonOptions&)> run;
};

Command cookCommand();
Command sweepCommand();
Command checkCommand();
Command inspectCommand();
Command previewCommand();
Command exportCommand();
Command packCommand();
Command watchCommand();
Command cacheCommand();
Command nodesCommand();

}  // namespace kiln::cli
