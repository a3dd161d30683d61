// The simple forms of `Session::cook` and `Session::sweep`: one graph, and a result for each set of parameters.
#include "session/cooking.h"
#include "session/public_results.h"
#include "session/run.h"

namespace kiln::session {

void runVariants(const std::string& graph, std::span<const runtime::Params> variants, Call& call,
                 std::span<CookedVariant> results) {
    const std::filesystem::path graphFile = call.sources.workspace.names.findGraph(call.folder, graph, /*namedAt=*/{});
    const graphs::GraphPtr loaded = call.sources.workspace.graph(graphFile);
    const std::filesystem::path cache = cacheFor(call.options, call.folder, loaded->asset.package);

    // A variant with wrong parameters gets its messages now, and no request.
    std::vector<Request> requests;
    std::vector<CookedVariant*> resultOfRequest;
    for (std::size_t index = 0; index < variants.size(); ++index) {
        graphs::Diagnostics problems;
        problems.collect([&] {
            Request request{.graph = loaded, .cache = cache};
            for (const auto& [name, value] : variants[index]) {
                request.params[name] = literalOfParam(*loaded, name, value);
            }
            requests.push_back(std::move(request));
            resultOfRequest.push_back(&results[index]);
        });
        addCookMessages(problems, results[index].messages);
    }

    std::vector<CookedAsset> assets = cookRequests(requests, CookOptions(), call);
    for (std::size_t index = 0; index < assets.size(); ++index) {
        *resultOfRequest[index] = toCookedVariant(std::move(assets[index]));
    }
}

}  // namespace kiln::session
