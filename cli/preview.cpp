// `kiln preview`: draws cooked assets, with no GPU or display.
#include "pictures.h"
#include "requests.h"

namespace kiln::cli {
namespace {

struct PreviewArguments {
    Selection selection;
    PictureOptions picture;
    std::string file;
    bool sheet = false;
};

preview::Form chosenPreviewForm(const PreviewArguments& arguments) {
    if (graphs::hasExtension(arguments.file, ".png")) {
        return arguments.sheet ? preview::Form::Sheet : preview::Form::Still;
    }
    if (graphs::hasExtension(arguments.file, ".webp") && !arguments.sheet) {
        return preview::Form::Animation;
    }
    throw UsageError("-o takes a .png file, or without --sheet a .webp file for an animation");
}

Status runPreview(const PreviewArguments& arguments, const CommonOptions& common) {
    const preview::Form form = chosenPreviewForm(arguments);

    Sources sources;
    Report report;
    const Work work = cookSelection(arguments.selection, common, CookOptions(), sources, report);
    report.runStepIfOk([&] {
        const preview::Settings settings = arguments.picture.settingsFor(work.graphs);
        writePicture(report.assets, settings, form, arguments.file, common, report);
    });

    report.print(common);
    return report.status;
}

}  // namespace

Command previewCommand() {
    const auto arguments = std::make_shared<PreviewArguments>();
    Command command{.name = "preview", .help = "Draw cooked assets, with no GPU or display"};
    command.run = [arguments](const CommonOptions& common) { return runPreview(*arguments, common); };

    OptionList& options = command.options;
    arguments->selection.addGraphOptions(options, GraphArgument::Required);
    options.addRequiredValue("-o,--out", &arguments->file, "FILE",
                             "A .png, or a .webp for the timeline or a turntable");
    options.addFlag("--sheet", &arguments->sheet, "A labelled grid of frames, or of LOD levels");
    arguments->selection.addVaryOption(options);
    arguments->picture.addOptions(options);
    return command;
}

}  // namespace kiln::cli
