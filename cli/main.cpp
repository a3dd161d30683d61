// The entry point of `kiln`: parses the command line with CLI11, and runs the chosen subcommand.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cstdio>

#include "command.h"
#include "math/parallel.h"
#include "math/simd.h"
#include "report.h"
#include "system/memory.h"
#include "system/process.h"
#include "text/size.h"
#include "text/suggest.h"

namespace kiln::cli {
namespace {

/// Always reads a decimal number, where CLI11 itself would read `010` as octal.
int parseIntegerOption(const std::string& optionNames, const std::string& text) {
    int number = 0;
    const char* const end = text.data() + text.size();
    const std::from_chars_result parsed = std::from_chars(text.data(), end, number);
    if (parsed.ec != std::errc() || parsed.ptr != end) {
        throw CLI::ValidationError(optionNames, "`" + text + "` is not a whole number");
    }
    return number;
}

CLI::Option* addOptionToParser(CLI::App& parser, const Option& option) {
    if (std::holds_alternative<bool*>(option.target)) {
        bool& flag = *std::get<bool*>(option.target);
        return parser.add_flag(option.names, flag, option.help);
    }

    if (std::holds_alternative<std::optional<int>*>(option.target)) {
        std::optional<int>* number = std::get<std::optional<int>*>(option.target);
        const auto setNumber = [number, names = option.names](const std::string& text) {
            *number = parseIntegerOption(names, text);
        };
        return parser.add_option_function<std::string>(option.names, setNumber, option.help);
    }

    if (std::holds_alternative<std::string*>(option.target)) {
        std::string& text = *std::get<std::string*>(option.target);
        return parser.add_option(option.names, text, option.help)->allow_extra_args(false);
    }

    // Only a positional argument takes several words. Each `-p` takes one value, and `[1,2,3]` is one value.
    std::vector<std::string>& texts = *std::get<std::vector<std::string>*>(option.target);
    const bool isPositional = !option.names.starts_with('-');
    return parser.add_option(option.names, texts, option.help)->allow_extra_args(isPositional);
}

void addOptionsToParser(CLI::App& parser, const OptionList& options) {
    for (const Option& option : options.all()) {
        CLI::Option* added = addOptionToParser(parser, option);
        added->required(option.required);
        added->type_name(option.valueName);
    }
}

OptionList listCommonOptions(CommonOptions& common) {
    OptionList options;
    options.addValue("--cache", &common.cache, "DIR",
                     "The cache; default KILN_CACHE, else .kiln in the package or the working folder");
    options.addValue("--remote", &common.remote.url, "URL",
                     "The team cache: a folder, or an http, https or s3 URL; default KILN_REMOTE");
    options.addFlag("--remote-read-only", &common.remote.readOnly, "Send nothing to it");
    options.addValue("-j,--jobs", &common.threads, "N", "Threads; default one for each core");
    options.addValue("--max-memory", &common.maxMemory, "SIZE", "Refuse work that needs more, such as 512M or 4G");
    options.addFlag("--json", &common.json, "Print the result as one JSON object");
    options.addFlag("-q,--quiet", &common.quiet, "Print no progress or summary");
    return options;
}

void applyMemoryLimit(const std::string& maxMemory) {
    const std::uint64_t bytes = graphs::parseSize(maxMemory).value_or(0);
    if (bytes == 0 && !maxMemory.empty()) {
        throw UsageError("`" + maxMemory + "` is not a size; write it as in 512M or 4G");
    }
    setMemoryLimit(bytes);
}

void applySimdLimitFromEnvironment() {
    const std::string wanted = system::environment("KILN_SIMD");
    if (wanted.empty()) {
        return;
    }

    // The names are in the order of `Simd`.
    const std::vector<std::string> names{"baseline", "sse4", "avx2", "avx512"};
    const auto found = std::find(names.begin(), names.end(), wanted);
    if (found == names.end()) {
        throw UsageError("KILN_SIMD is " + graphs::listOf(names, "or"));
    }
    limitSimd(static_cast<Simd>(found - names.begin()));
}

Status runCommandWithinLimits(const Command& command, const CommonOptions& common) {
    constexpr int mostThreads = 1024;
    if (common.threads && (*common.threads < 1 || *common.threads > mostThreads)) {
        throw UsageError("-j takes a number from 1 to 1024");
    }
    applyMemoryLimit(common.maxMemory);
    applySimdLimitFromEnvironment();

    Status status = Status::Done;
    withThreads(common.threads.value_or(0), [&] { status = command.run(common); });
    return status;
}

/// Returns null if no command has that name.
const Command* findCommand(const std::vector<Command>& commands, const std::string& name) {
    for (const Command& command : commands) {
        if (command.name == name) {
            return &command;
        }
    }
    return nullptr;
}

/// Points to the help of the command that the first word names, or else suggests a command.
void reportWrongUsage(Report& report, const std::string& message, const std::vector<Command>& commands,
                      const std::string& firstWord) {
    report.status = Status::WrongUsage;
    if (findCommand(commands, firstWord) != nullptr) {
        report.diagnostics.error({}, message, "see `kiln " + firstWord + " --help`");
    } else {
        report.diagnostics.error({}, message, graphs::suggestFrom(firstWord, graphs::namesIn(commands), "commands"));
    }
}

Status runCommandLine(int argc, char** argv) {
    const std::vector<Command> commands{cookCommand(),    sweepCommand(),  checkCommand(), inspectCommand(),
                                        previewCommand(), exportCommand(), packCommand(),  watchCommand(),
                                        cacheCommand(),   nodesCommand()};
    CommonOptions common;

    CLI::App parser("Kiln cooks procGraph files into glTF models, LOD chains and frame sequences.", "kiln");
    parser.set_version_flag("--version", "kiln " KILN_VERSION);
    parser.require_subcommand(1);
    for (const Command& command : commands) {
        CLI::App* subparser = parser.add_subcommand(command.name, command.help);
        addOptionsToParser(*subparser, command.options);
        addOptionsToParser(*subparser, listCommonOptions(common));
    }

    const std::vector<std::string> words(argv + 1, argv + argc);
    const std::string firstWord = words.empty() ? "" : words.front();

    // A command prints its own report. This one holds only what the command throws, or what is wrong with the words.
    Report report;
    try {
        parser.parse(argc, argv);
        const Command* command = findCommand(commands, parser.get_subcommands().front()->get_name());
        report.runStep([&] {
            try {
                report.status = runCommandWithinLimits(*command, common);
            } catch (const UsageError& error) {
                reportWrongUsage(report, error.what(), commands, firstWord);
            }
        });
    } catch (const CLI::Success& helpOrVersion) {
        return static_cast<Status>(parser.exit(helpOrVersion));
    } catch (const CLI::ParseError& error) {
        std::string message = error.what();
        if (!words.empty() && findCommand(commands, firstWord) == nullptr) {
            message = "there is no command `" + firstWord + "`";
        }
        reportWrongUsage(report, message, commands, firstWord);
    }

    if (!report.diagnostics.all().empty()) {
        // Parsing may have failed before it set `common.json`, so the words decide.
        common.json = std::find(words.begin(), words.end(), "--json") != words.end();
        report.print(common);
    }
    return report.status;
}

}  // namespace
}  // namespace kiln::cli

int main(int argc, char** argv) {
    using kiln::cli::Status;

    kiln::system::keepFreedMemory();
    kiln::system::surviveFileSizeLimit();

    Status status = Status::MachineFailed;
    try {
        status = kiln::cli::runCommandLine(argc, argv);
    } catch (const std::exception& error) {
        (void)std::fprintf(stderr, "kiln: error: %s\n", error.what());
    }

    const bool isFlushed = std::fflush(stdout) == 0;
    if (!isFlushed || std::ferror(stdout) != 0) {
        (void)std::fputs("kiln: error: cannot write to standard output\n", stderr);
        status = Status::MachineFailed;
    }
    return static_cast<int>(status);
}
