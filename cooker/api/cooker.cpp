#include "kiln/cooker.h"

#include <fmt/core.h>

#include "eval/cook.h"
#include "eval/inputs.h"
#include "math/parallel.h"
#include "procgraph/params.h"

namespace kiln {
namespace {

graphs::Literals literalsFor(const graphs::Graph& graph, const runtime::Params& params) {
    graphs::Literals literals;
    for (const auto& [name, given] : params) {
        const graphs::PortSpec& input = graphs::expectInput(graph, name, {});
        const auto resolved = runtime::resolveParams({toRuntime(input)}, {{name, given}});
        if (!resolved) {
            throw graphs::InputError({}, resolved.error().message);
        }
        const runtime::Param& value = resolved->at(name);
        literals[name] = input.takesText() ? graphs::Constant::ofText(value.text)
                                           : graphs::Constant::of(input.number, value.numbers);
    }
    return literals;
}

void addMessages(const graphs::Diagnostics& diagnostics, CookResult& result) {
    for (const graphs::Diagnostic& diagnostic : diagnostics.all()) {
        const graphs::Location& place = diagnostic.location;
        result.messages.push_back({diagnostic.severity == graphs::Severity::Error, diagnostic.message,
                                   diagnostic.suggestion, place.file ? place.file->path : "",
                                   place.file ? place.line() : 0, place.file ? place.column() : 0, diagnostic.node,
                                   render(diagnostic)});
    }
}

}  // namespace

Cooker::Cooker(std::filesystem::path folder, CookerOptions options)
    : folder_(std::move(folder)), options_(std::move(options)) {
    if (options_.cache.empty()) {
        options_.cache = defaultCache(graphs::findPackage(folder_).value_or(folder_));
    }
    std::error_code reportedByCooks;
    std::filesystem::create_directories(options_.cache, reportedByCooks);
}

CookResult Cooker::cook(const std::string& graph, const runtime::Params& params, const std::atomic<bool>* stop) const {
    return sweep(graph, {&params, 1}, stop).front();
}

std::vector<CookResult> Cooker::sweep(const std::string& graph, std::span<const runtime::Params> variants,
                                      const std::atomic<bool>* stop) const {
    std::vector<CookResult> results(variants.size());
    graphs::Diagnostics common;
    outcomeOf(common, [&] {
        Sources sources;
        const graphs::GraphPtr read = sources.workspace.graph(graphs::findGraph(folder_, graph, {}));
        std::vector<Request> requests;
        std::vector<CookResult*> wanted;
        for (std::size_t at = 0; at < variants.size(); ++at) {
            graphs::Diagnostics own;
            if (own.collect([&] { requests.push_back({read, literalsFor(*read, variants[at]), options_.cache}); })) {
                wanted.push_back(&results[at]);
            }
            addMessages(own, results[at]);
        }
        const CookOptions options{.stop = stop, .remote = Remote::open({options_.remote, options_.remoteReadOnly})};
        withThreads(options_.threads, [&] {
            for (auto result = wanted.begin(); const CookedAsset& asset : kiln::cook(sources, requests, options)) {
                **result = {asset.outcome == CookedAsset::Outcome::Cooked,
                            asset.name,
                            toRuntime(asset.params),
                            asset.manifest.digest,
                            asset.cookedNodes,
                            {}};
                addMessages(asset.diagnostics, **result++);
            }
        });
    });
    std::ranges::for_each(results, [&](CookResult& result) { addMessages(common, result); });
    return results;
}

std::function<bool(const std::string&, const runtime::Params&)> Cooker::hook(
    std::function<void(const CookResult&)> onResult) const {
    return [cooker = *this, onResult = std::move(onResult)](const std::string& asset, const runtime::Params& params) {
        const CookResult result = cooker.cook(asset, params);
        if (onResult) {
            onResult(result);
        }
        return result.ok;
    };
}

}  // namespace kiln
