// `kiln preview`: draws cooked assets, with no GPU or display.
#include "progress_bar.h"
#include "report.h"
#include "shared_options.h"

namespace kiln::cli {
namespace {

Status runPreview(const PreviewRequest& request, const CommonOptions& common) {
    ProgressBar bar(common);
    const Report report = sessionForOneCall(common).preview(request, bar.control());
    bar.clear();
    return printReport(report, common);
}

}  // namespace

Command previewCommand() {
    const auto request = std::make_shared<PreviewRequest>();
    Command command{.name = "preview", .help = "Draw cooked assets, with no GPU or display"};
    command.run = [request](const CommonOptions& common) { return runPreview(*request, common); };

    OptionList& options = command.options;
    addGraphOptions(options, request->selection, GraphArgument::Required);
    options.addRequiredValue("-o,--out", &request->file, "FILE", "A .png, or a .webp for the timeline or a turntable");
    options.addFlag("--sheet", &request->sheet, "A labelled grid of frames, or of LOD levels");
    options.addValue("--node", &request->node, "NAME", "Draw this node's value instead of the outputs");
    addVaryOption(options, request->selection);
    addPictureOptions(options, request->settings);
    return command;
}

}  // namespace kiln::cli
