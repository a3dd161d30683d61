#include "kiln/cooker.h"

#include "eval/cook.h"
#include "eval/inputs.h"
#include "math/parallel.h"
#include "procgraph/params.h"

namespace kiln {
namespace {

/// Checks and snaps a caller's parameters. Throws InputError.
graphs::Literals literalsFromParams(const graphs::Graph& graph, const runtime::Params& params) {
    graphs::Literals literals;
    for (const auto& [name, givenValue] : params) {
        const graphs::PortSpec& input = graphs::expectInput(graph, name, /*location=*/{});

        runtime::Params given;
        given[name] = givenValue;
        const runtime::Result<runtime::Params> resolved = runtime::resolveParams({toRuntime(input)}, given);
        if (!resolved) {
            throw graphs::InputError({}, resolved.error().message);
        }

        const runtime::Param& value = resolved->at(name);
        if (input.takesText()) {
            literals[name] = graphs::Constant::ofText(value.text);
        } else {
            literals[name] = graphs::Constant::of(input.number, value.numbers);
        }
    }
    return literals;
}

CookMessage toCookMessage(const graphs::Diagnostic& diagnostic) {
    CookMessage message{
        .isError = diagnostic.severity == graphs::Severity::Error,
        .message = diagnostic.message,
        .suggestion = diagnostic.suggestion,
        .node = diagnostic.node,
        .printed = render(diagnostic),
    };

    const graphs::Location& location = diagnostic.location;
    if (location.file) {
        message.file = location.file->path;
        message.line = location.line();
        message.column = location.column();
    }
    return message;
}

void addCookMessages(const graphs::Diagnostics& diagnostics, CookResult& result) {
    for (const graphs::Diagnostic& diagnostic : diagnostics.all()) {
        result.messages.push_back(toCookMessage(diagnostic));
    }
}

CookResult toCookResult(const CookedAsset& asset) {
    CookResult result{
        .ok = asset.outcome == CookedAsset::Outcome::Cooked,
        .name = asset.name,
        .params = toRuntime(asset.params),
        .digest = asset.manifest.digest,
        .cookedNodes = asset.cookedNodes,
    };
    addCookMessages(asset.diagnostics, result);
    return result;
}

/// Fills in one result for each variant. Throws whatever is wrong with all of them, such as an unreadable graph.
void cookVariantsOfGraph(const std::filesystem::path& graphFile, std::span<const runtime::Params> variants,
                         const CookerOptions& options, const std::atomic<bool>* stop, std::span<CookResult> results) {
    Sources sources;
    const graphs::GraphPtr graph = sources.workspace.graph(graphFile);

    // A variant with wrong parameters gets its messages now, and no request.
    std::vector<Request> requests;
    std::vector<CookResult*> resultOfRequest;
    for (std::size_t index = 0; index < variants.size(); ++index) {
        graphs::Diagnostics problems;
        problems.collect([&] {
            graphs::Literals params = literalsFromParams(*graph, variants[index]);
            requests.push_back({.graph = graph, .params = std::move(params), .cache = options.cache});
            resultOfRequest.push_back(&results[index]);
        });
        addCookMessages(problems, results[index]);
    }

    const RemoteOptions remoteOptions{.url = options.remote, .readOnly = options.remoteReadOnly};
    const CookOptions cookOptions{.stop = stop, .remote = Remote::open(remoteOptions)};
    withThreads(options.threads, [&] {
        const std::vector<CookedAsset> assets = cook(sources, requests, cookOptions);
        for (std::size_t index = 0; index < assets.size(); ++index) {
            *resultOfRequest[index] = toCookResult(assets[index]);
        }
    });
}

}  // namespace

Cooker::Cooker(std::filesystem::path folder, CookerOptions options)
    : folder_(std::move(folder)), options_(std::move(options)) {
    if (options_.cache.empty()) {
        const std::optional<std::filesystem::path> package = graphs::findPackage(folder_);
        options_.cache = defaultCache(package.value_or(folder_));
    }

    // A failure is ignored here, because each cook will report it.
    std::error_code ignored;
    std::filesystem::create_directories(options_.cache, ignored);
}

CookResult Cooker::cook(const std::string& graph, const runtime::Params& params, const std::atomic<bool>* stop) const {
    const std::span<const runtime::Params> oneVariant(&params, 1);
    return sweep(graph, oneVariant, stop).front();
}

std::vector<CookResult> Cooker::sweep(const std::string& graph, std::span<const runtime::Params> variants,
                                      const std::atomic<bool>* stop) const {
    std::vector<CookResult> results(variants.size());
    graphs::Diagnostics sharedProblems;
    outcomeOf(sharedProblems, [&] {
        const std::filesystem::path graphFile = graphs::findGraph(folder_, graph, /*namedAt=*/{});
        cookVariantsOfGraph(graphFile, variants, options_, stop, results);
    });

    for (CookResult& result : results) {
        addCookMessages(sharedProblems, result);
    }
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
