// `kiln watch`: cooks and draws again whenever a graph, or anything that it reads, is saved.
#include <fmt/core.h>

#include <atomic>
#include <cstdio>
#include <thread>

#include "copies.h"
#include "pictures.h"
#include "requests.h"
#include "system/process.h"
#include "system/watcher.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds watchPollInterval(40);

struct WatchArguments {
    Selection selection;
    PictureOptions picture;
    std::string folder;
    bool sheet = false;
};

/// The graph files that the command line means just now. A folder may gain a graph, and an asset may appear.
std::vector<fs::path> currentGraphFiles(const Selection& selection) {
    std::vector<fs::path> files;
    graphs::Diagnostics ignored;
    for (const std::string& argument : selection.graphArguments) {
        outcomeOf(ignored, [&] {
            if (fs::is_directory(argument)) {
                const std::vector<fs::path> filesInFolder = graphs::graphsIn(argument);
                files.insert(files.end(), filesInFolder.begin(), filesInFolder.end());
            } else {
                files.push_back(graphs::findGraph(/*folder=*/"", argument, {}));
            }
        });
    }
    return files;
}

void drawWatchedAsset(const CookedAsset& asset, const Work& work, const WatchArguments& arguments,
                      const CommonOptions& common, Report& report) {
    fs::path root = arguments.folder;
    if (root.empty()) {
        root = asset.cache / "previews";
    }
    const fs::path file = root / asset.name / "preview.png";

    const graphs::GraphPtr graph = findGraphOfAsset(work.graphs, asset.name);
    const preview::Settings settings = arguments.picture.settingsFor(std::span(&graph, 1));
    const preview::Form form = arguments.sheet ? preview::Form::Sheet : preview::Form::Still;
    writePicture(std::span(&asset, 1), settings, form, file, common, report);
}

/// Returns the files that the cook read or looked for.
std::set<fs::path> cookAndDraw(const WatchArguments& arguments, const CommonOptions& common,
                               const std::atomic<bool>& abandoned) {
    Sources sources;
    Report report;
    const Work work = cookSelection(arguments.selection, common, {.stop = &abandoned}, sources, report);
    if (report.ok() && !arguments.folder.empty()) {
        writeCopies(arguments.folder, report);
    }

    for (const CookedAsset& asset : report.assets) {
        if (!abandoned) {
            report.runStep([&] { drawWatchedAsset(asset, work, arguments, common, report); });
        }
    }

    if (!abandoned) {
        report.print(common);
        (void)std::fflush(stdout);
    }
    return sources.workspace.dependencies();
}

/// Runs beside a cook until that has finished. A newer save or Ctrl-C sets `abandoned`, which cuts the cook short.
void abandonCookOnChange(system::Watcher& watcher, const std::atomic<bool>& interrupted,
                         const std::stop_token& cookFinished, std::atomic<bool>& abandoned) {
    while (!cookFinished.stop_requested() && !abandoned) {
        if (interrupted || watcher.settledAfterChange()) {
            abandoned = true;
        }
        std::this_thread::sleep_for(watchPollInterval);
    }
}

/// Returns after Ctrl-C, after a watched file has changed, or once the selection means other files than `graphFiles`.
void waitForChange(system::Watcher& watcher, const std::atomic<bool>& interrupted, const Selection& selection,
                   const std::vector<fs::path>& graphFiles) {
    constexpr int pollsBetweenListings = 10;

    int polls = 0;
    while (!interrupted && !watcher.settledAfterChange()) {
        ++polls;
        const bool isTimeToList = polls % pollsBetweenListings == 0;
        if (isTimeToList && currentGraphFiles(selection) != graphFiles) {
            return;
        }
        std::this_thread::sleep_for(watchPollInterval);
    }
}

Status runWatch(const WatchArguments& arguments, const CommonOptions& common) {
    const std::atomic<bool>& interrupted = system::catchInterrupts();
    system::Watcher watcher;
    while (!interrupted) {
        watcher.beginWork();
        const std::vector<fs::path> graphFiles = currentGraphFiles(arguments.selection);

        std::atomic<bool> abandoned = false;
        std::jthread monitor([&](const std::stop_token& cookFinished) {
            abandonCookOnChange(watcher, interrupted, cookFinished, abandoned);
        });
        const std::set<fs::path> dependencies = cookAndDraw(arguments, common, abandoned);
        monitor.request_stop();
        monitor.join();

        watcher.watch(dependencies);
        if (abandoned) {
            continue;
        }

        if (!common.quiet && !interrupted) {
            printNote(fmt::format("watching {}; Ctrl-C stops\n", counted(dependencies.size(), "path")));
        }
        waitForChange(watcher, interrupted, arguments.selection, graphFiles);
    }
    return Status::Done;
}

}  // namespace

Command watchCommand() {
    const auto arguments = std::make_shared<WatchArguments>();
    Command command{.name = "watch", .help = "Cook and draw again whenever a graph or anything that it reads is saved"};
    command.run = [arguments](const CommonOptions& common) { return runWatch(*arguments, common); };

    OptionList& options = command.options;
    arguments->selection.addGraphOptions(options, GraphArgument::Required);
    options.addValue("-o,--out", &arguments->folder, "DIR",
                     "Where copies and preview.png go; without it, pictures go to previews/ in the cache");
    options.addFlag("--sheet", &arguments->sheet, "Draw sheets");
    arguments->picture.addOptions(options);
    return command;
}

}  // namespace kiln::cli
