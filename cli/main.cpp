#include <CLI/CLI.hpp>
#include <charconv>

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

void addOption(CLI::App& app, const Option& option) {
    const auto add = [&]<class Target>(Target* target) -> CLI::Option* {
        if constexpr (std::is_same_v<Target, bool>) {
            return app.add_flag(option.names, *target, option.help);
        } else if constexpr (std::is_same_v<Target, std::optional<int>>) {
            // CLI11 would read `010` as octal.
            const auto read = [target, names = option.names](const std::string& text) {
                const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), target->emplace());
                if (problem != std::errc() || end != text.data() + text.size()) {
                    throw CLI::ValidationError(names, "`" + text + "` is not a whole number");
                }
            };
            return app.add_option_function<std::string>(option.names, read, option.help);
        } else {
            // Each `-p` takes one value, and `[1,2,3]` is one value.
            return app.add_option(option.names, *target, option.help)
                ->allow_extra_args(!option.names.starts_with('-') && !std::is_same_v<Target, std::string>);
        }
    };
    std::visit(add, option.target)->required(option.required)->type_name(option.valueName);
}

std::vector<Option> commonOptions(Common& common) {
    return {{"--cache", &common.cache, "DIR",
             "The cache; default KILN_CACHE, else .kiln in the package or the working folder"},
            {"--remote", &common.remote.url, "URL",
             "The team cache: a folder, or an http, https or s3 URL; default KILN_REMOTE"},
            {"--remote-read-only", &common.remote.readOnly, "", "Send nothing to it"},
            {"-j,--jobs", &common.threads, "N", "Threads; default one for each core"},
            {"--max-memory", &common.maxMemory, "SIZE", "Refuse work that needs more, such as 512M or 4G"},
            {"--json", &common.json, "", "Print the result as one JSON object"},
            {"-q,--quiet", &common.quiet, "", "Print no progress or summary"}};
}

Status runCommand(const Command& command, const Common& common) {
    constexpr int mostThreads = 1024;
    if (common.threads && (*common.threads < 1 || *common.threads > mostThreads)) {
        throw UsageError("-j takes a number from 1 to 1024");
    }
    const std::uint64_t memory = graphs::parseSize(common.maxMemory).value_or(0);
    if (memory == 0 && !common.maxMemory.empty()) {
        throw UsageError("`" + common.maxMemory + "` is not a size; write it as in 512M or 4G");
    }
    setMemoryLimit(memory);
    if (const std::string simd = system::environment("KILN_SIMD"); !simd.empty()) {
        const std::vector<std::string> kinds{"baseline", "sse4", "avx2", "avx512"};
        const auto kind = std::ranges::find(kinds, simd);
        limitSimd(kind != kinds.end() ? static_cast<Simd>(kind - kinds.begin())
                                      : throw UsageError("KILN_SIMD is " + graphs::listOf(kinds, "or")));
    }
    Status status = Status::Done;
    withThreads(common.threads.value_or(0), [&] { status = command.run(common); });
    return status;
}

Status run(int count, char** arguments) {
    const std::vector<Command> commands{cookCommand(),    sweepCommand(),  checkCommand(), inspectCommand(),
                                        previewCommand(), exportCommand(), packCommand(),  watchCommand(),
                                        cacheCommand(),   nodesCommand()};
    CLI::App app("Kiln cooks procGraph files into glTF models, LOD chains and frame sequences.", "kiln");
    app.set_version_flag("--version", "kiln " KILN_VERSION);
    app.require_subcommand(1);
    Common common;
    for (const Command& command : commands) {
        CLI::App& subcommand = *app.add_subcommand(command.name, command.help);
        for (const auto& options : {command.options, commonOptions(common)}) {
            std::ranges::for_each(options, [&](const Option& option) { addOption(subcommand, option); });
        }
    }
    const std::vector<std::string> words(arguments + 1, arguments + count);
    const auto chosen = words.empty() ? commands.end() : std::ranges::find(commands, words[0], &Command::name);
    Report report;
    std::string wrongUsage;
    try {
        app.parse(count, arguments);
        report.runStep([&] {
            try {
                report.status = runCommand(
                    *std::ranges::find(commands, app.get_subcommands().front()->get_name(), &Command::name), common);
            } catch (const UsageError& error) {
                wrongUsage = error.what();
            }
        });
    } catch (const CLI::Success& request) {
        return static_cast<Status>(app.exit(request));
    } catch (const CLI::ParseError& error) {
        wrongUsage =
            chosen != commands.end() || words.empty() ? error.what() : "there is no command `" + words[0] + "`";
    }
    if (!wrongUsage.empty()) {
        report.status = Status::WrongUsage;
        report.diagnostics.error({}, wrongUsage,
                                 chosen != commands.end() ? "see `kiln " + chosen->name + " --help`"
                                                          : graphs::suggestFrom(words.empty() ? "" : words[0],
                                                                                graphs::namesIn(commands), "commands"));
    }
    if (!report.diagnostics.all().empty()) {
        common.json = std::ranges::find(words, "--json") != words.end();
        report.print(common);
    }
    return report.status;
}

}  // namespace
}  // namespace kiln::cli

int main(int count, char** arguments) {
    kiln::system::keepFreedMemory();
    kiln::system::surviveFileSizeLimit();
    auto status = kiln::cli::Status::MachineFailed;
    try {
        status = kiln::cli::run(count, arguments);
    } catch (const std::exception& error) {
        (void)std::fprintf(stderr, "kiln: error: %s\n", error.what());
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
        (void)std::fputs("kiln: error: cannot write to standard output\n", stderr);
        status = kiln::cli::Status::MachineFailed;
    }
    return static_cast<int>(status);
}
