#include "pictures.h"
#include "requests.h"

namespace kiln::cli {
namespace {

struct PreviewArguments {
    Selection selection;
    PictureFlags flags;
    std::string file;
    bool sheet = false;
};

preview::Form formOf(const PreviewArguments& arguments) {
    if (graphs::hasExtension(arguments.file, ".png")) {
        return arguments.sheet ? preview::Form::Sheet : preview::Form::Still;
    }
    if (!graphs::hasExtension(arguments.file, ".webp") || arguments.sheet) {
        throw UsageError("-o takes a .png file, or without --sheet a .webp file for an animation");
    }
    return preview::Form::Animation;
}

Status run(const PreviewArguments& arguments, const Common& common) {
    const preview::Form form = formOf(arguments);
    Sources sources;
    Report report;
    const auto graphs = cookSelection(arguments.selection, common, {}, sources, report).graphs;
    if (report.ok()) {
        report.runStep([&] {
            writePicture(report.assets, arguments.flags.settingsFor(graphs), form, arguments.file, common, report);
        });
    }
    report.print(common);
    return report.status;
}

}  // namespace

Command previewCommand() {
    const auto arguments = std::make_shared<PreviewArguments>();
    std::vector<Option> options = arguments->selection.options();
    options.insert(options.end(),
                   {{"-o,--out", &arguments->file, "FILE", "A .png, or a .webp for the timeline or a turntable", true},
                    {"--sheet", &arguments->sheet, "", "A labelled grid of frames, or of LOD levels"}});
    options.push_back(arguments->selection.varyOption());
    std::ranges::move(arguments->flags.options(), std::back_inserter(options));
    return {"preview", "Draw cooked assets, with no GPU or display", options,
            [arguments](const Common& common) { return run(*arguments, common); }};
}

}  // namespace kiln::cli
