#include <fmt/core.h>

#include <thread>

#include "copies.h"
#include "pictures.h"
#include "requests.h"
#include "system/process.h"
#include "system/watcher.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

struct WatchArguments {
    Selection selection;
    PictureFlags flags;
    std::string folder;
    bool sheet = false;
};

/// What the words on the command line mean just now: a folder may gain a graph, and an asset may appear.
std::vector<fs::path> graphsNamed(const Selection& selection) {
    std::vector<fs::path> files;
    graphs::Diagnostics ignored;
    for (const std::string& word : selection.graphs) {
        outcomeOf(ignored, [&] {
            std::ranges::move(
                fs::is_directory(word) ? graphs::graphsIn(word) : std::vector{graphs::findGraph("", word, {})},
                std::back_inserter(files));
        });
    }
    return files;
}

/// Returns the files that it read or looked for.
std::set<fs::path> cookAndDraw(const WatchArguments& arguments, const Common& common,
                               const std::atomic<bool>& abandoned) {
    Sources sources;
    Report report;
    const auto graphs = cookSelection(arguments.selection, common, {.stop = &abandoned}, sources, report).graphs;
    if (report.ok()) {
        writeCopies(arguments.folder, report);
    }
    for (const CookedAsset& asset : report.assets) {
        const auto graph =
            std::ranges::find(graphs, asset.name, [](const graphs::GraphPtr& other) { return other->asset.name; });
        const fs::path file = (arguments.folder.empty() ? asset.cache / "previews" : fs::path(arguments.folder)) /
                              asset.name / "preview.png";
        const auto form = arguments.sheet ? preview::Form::Sheet : preview::Form::Still;
        if (!abandoned) {
            report.runStep([&] {
                writePicture({&asset, 1}, arguments.flags.settingsFor({&*graph, 1}), form, file, common, report);
            });
        }
    }
    if (!abandoned) {
        report.print(common);
        (void)std::fflush(stdout);
    }
    return sources.workspace.dependencies();
}

Status run(const WatchArguments& arguments, const Common& common) {
    constexpr std::chrono::milliseconds interval(40);
    constexpr int ticksBetweenListings = 10;
    const std::atomic<bool>& stopping = system::catchInterrupts();
    system::Watcher watcher;
    while (!stopping) {
        watcher.beginWork();
        const std::vector<fs::path> named = graphsNamed(arguments.selection);
        // A newer save or Ctrl-C cuts a long cook short.
        std::atomic<bool> abandoned = false;
        std::jthread lookout([&](const std::stop_token& finished) {
            for (; !finished.stop_requested() && !abandoned; std::this_thread::sleep_for(interval)) {
                abandoned = stopping || watcher.settledAfterChange();
            }
        });
        const std::set<fs::path> files = cookAndDraw(arguments, common, abandoned);
        lookout = {};
        watcher.watch(files);
        if (abandoned) {
            continue;
        }
        printNote(common.quiet || stopping ? ""
                                           : fmt::format("watching {}; Ctrl-C stops\n", counted(files.size(), "path")));
        for (int tick = 1; !stopping && !watcher.settledAfterChange() &&
                           (tick % ticksBetweenListings != 0 || named == graphsNamed(arguments.selection));
             ++tick) {
            std::this_thread::sleep_for(interval);
        }
    }
    return Status::Done;
}

}  // namespace

Command watchCommand() {
    const auto arguments = std::make_shared<WatchArguments>();
    std::vector<Option> options = arguments->selection.options();
    options.insert(options.end(),
                   {{"-o,--out", &arguments->folder, "DIR",
                     "Where copies and preview.png go; without it, pictures go to previews/ in the cache"},
                    {"--sheet", &arguments->sheet, "", "Draw sheets"}});
    std::ranges::move(arguments->flags.options(), std::back_inserter(options));
    return {"watch", "Cook and draw again whenever a graph or anything that it reads is saved", options,
            [arguments](const Common& common) { return run(*arguments, common); }};
}

}  // namespace kiln::cli
