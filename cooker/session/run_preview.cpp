// `Session::preview`: draws cooked assets, with no GPU or display.
#include <charconv>

#include "session/cooking.h"
#include "session/option_texts.h"
#include "session/pictures.h"
#include "session/run.h"

namespace kiln::session {
namespace {

preview::Form chosenPreviewForm(const PreviewRequest& request) {
    if (graphs::hasExtension(request.file, ".png")) {
        return request.sheet ? preview::Form::Sheet : preview::Form::Still;
    }
    if (graphs::hasExtension(request.file, ".webp") && !request.sheet) {
        return preview::Form::Animation;
    }
    throw UsageError("-o takes a .png file, or without --sheet a .webp file for an animation");
}

/// Text that is no frame number gives 0 here, and is reported once the settings are read.
std::uint32_t requestedPreviewFrame(const PreviewRequest& request) {
    const std::string text = textOfOption(request.settings, "frame");
    std::uint32_t frame = 0;
    std::from_chars(text.data(), text.data() + text.size(), frame);
    return frame;
}

bool isOneImage(const CookedAsset& asset) {
    return asset.outputs.size() == 1 && asset.outputs.front().output.kind == runtime::OutputKind::Image;
}

}  // namespace

void runPreview(const PreviewRequest& request, Call& call) {
    const preview::Form form = chosenPreviewForm(request);
    expectNodeOrOutput(request.node, textOfOption(request.settings, "output"));

    const Work work = cookSelectedNode(request.selection, {request.node, requestedPreviewFrame(request)}, call);
    call.report.runStepIfOk([&] {
        const PictureSubject subject = request.node.empty() ? PictureSubject::Outputs : PictureSubject::Node;
        preview::Settings settings = pictureSettings(request.settings, work.graphs, subject);
        if (subject == PictureSubject::Node && std::ranges::all_of(call.report.assets, isOneImage)) {
            // The cook has stored only the requested frame.
            settings.frame.reset();
        }
        writePicture(call.report.assets, settings, form, call.resolve(request.file), call);
    });
}

}  // namespace kiln::session
