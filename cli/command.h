#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "cache/remote.h"

namespace kiln::cli {

enum class Status : std::uint8_t { Done = 0, BadInput = 1, WrongUsage = 2, MachineFailed = 3 };

class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// What every subcommand takes.
struct Common {
    std::string cache;
    RemoteOptions remote;
    std::optional<int> threads;
    std::string maxMemory;
    bool json = false;
    bool quiet = false;
};

/// A flag, an option or, if its name has no dash, the positional arguments.
struct Option {
    std::string names;
    std::variant<bool*, std::string*, std::optional<int>*, std::vector<std::string>*> target;
    std::string valueName;
    std::string help;
    bool required = false;
};

inline std::vector<Option> joined(std::initializer_list<std::vector<Option>> groups) {
    std::vector<Option> all;
    for (const std::vector<Option>& group : groups) {
        all.insert(all.end(), group.begin(), group.end());
    }
    return all;
}

struct Command {
    std::string name;
    std::string help;
    std::vector<Option> options;
    std::function<Status(const Common&)> run;  ///< It owns what the options point at.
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
