// `Session::pack`: puts assets and their variants into one file that the loader opens.
#include "session/cooking.h"
#include "session/depfile.h"
#include "session/pack.h"
#include "session/run.h"

namespace kiln::session {

void runPack(const PackRequest& request, Call& call) {
    if (request.file.empty()) {
        throw UsageError("a pack needs a file name");
    }

    cookSelection(request.selection, CookOptions(), call);
    call.report.runStepIfOk([&] {
        const std::filesystem::path file = call.resolve(request.file);
        packAssets(call.report.assets, file);
        call.report.otherFiles.push_back(file.generic_string());
    });
    writeDepfile(request.depfile, call);
}

}  // namespace kiln::session
