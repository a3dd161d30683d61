#include "kiln/cooker.h"

#include "kiln/session.h"

namespace kiln {
namespace {

CookResult toCookResult(CookedVariant variant) {
    CookResult result{
        .ok = variant.ok,
        .name = std::move(variant.name),
        .params = std::move(variant.params),
        .digest = std::move(variant.digest),
        .messages = std::move(variant.messages),
    };
    for (CookedNode& node : variant.cookedNodes) {
        result.cookedNodes.push_back(std::move(node.name));
    }
    return result;
}

}  // namespace

Cooker::Cooker(std::filesystem::path folder, CookerOptions options) : cache_(std::move(options.cache)) {
    // Every graph goes into the one cache, even a graph of another package.
    if (cache_.empty()) {
        cache_ = Session(folder).cache();
    }
    SessionOptions sessionOptions{
        .cache = cache_,
        .remote = std::move(options.remote),
        .remoteReadOnly = options.remoteReadOnly,
        .threads = options.threads,
    };
    session_ = std::make_shared<const Session>(std::move(folder), std::move(sessionOptions));

    // A failure is ignored here, because each cook will report it.
    std::error_code ignored;
    std::filesystem::create_directories(cache_, ignored);
}

CookResult Cooker::cook(const std::string& graph, const runtime::Params& params, const std::atomic<bool>* stop) const {
    return toCookResult(session_->cook(graph, params, {.stop = stop}));
}

std::vector<CookResult> Cooker::sweep(const std::string& graph, std::span<const runtime::Params> variants,
                                      const std::atomic<bool>* stop) const {
    std::vector<CookResult> results;
    results.reserve(variants.size());
    for (CookedVariant& variant : session_->sweep(graph, variants, {.stop = stop})) {
        results.push_back(toCookResult(std::move(variant)));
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
