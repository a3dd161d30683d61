#include "eval/cook.h"

#include <algorithm>
#include <deque>

#include "eval/planner.h"
#include "eval/summary.h"
#include "eval/variant.h"
#include "system/process.h"

namespace kiln {
namespace {

/// Record keys, by the root of the cache that they belong to.
using KeysByCache = std::map<std::filesystem::path, std::set<std::string>>;

/// Resets each result, and returns a variant for each request that can be planned.
std::deque<Variant> planVariants(Batch& batch, Sources& sources, std::span<const Request> requests,
                                 std::span<CookedAsset> results) {
    std::deque<Variant> variants;
    for (std::size_t index = 0; index < requests.size(); ++index) {
        const Request& request = requests[index];
        CookedAsset& result = results[index];
        result = CookedAsset{
            .name = request.graph->asset.name,
            .params = request.params,
            .cache = request.cache,
            .varied = request.varied,
        };

        result.outcome = outcomeOf(result.diagnostics, [&] {
            std::unique_ptr<const Plan> plan = makePlan(sources, request.graph, request.params);
            result.params = plan->params;
            variants.emplace_back(batch, std::move(plan), result);
        });
    }
    return variants;
}

/// Takes one lease on each cache, which all the results in that cache share.
void leaseCaches(const std::deque<Variant>& variants) {
    std::map<std::filesystem::path, std::shared_ptr<const Lease>> leases;
    for (const Variant& variant : variants) {
        std::shared_ptr<const Lease>& lease = leases[variant.store().root()];
        if (!lease) {
            lease = std::make_shared<const Lease>(variant.store());
        }
        variant.result().lease = lease;
    }
}

void lookUpInLocalCaches(std::deque<Variant>& variants) {
    parallelEach(variants.size(), [&](std::size_t index) { variants[index].lookUp(); });
}

void addKeysForCache(KeysByCache& keysByCache, const Store& store, const std::vector<std::string>& keys) {
    keysByCache[store.root()].insert(keys.begin(), keys.end());
}

/// Returns whether any record arrived.
bool pullKeysFromRemote(Remote& remote, const KeysByCache& keysByCache) {
    bool anyArrived = false;
    for (const auto& [root, keys] : keysByCache) {
        if (remote.pull(Store(root), keys)) {
            anyArrived = true;
        }
    }
    return anyArrived;
}

/// The remote is asked for outputs first, so that a hit there fetches nothing upstream.
void lookUpInRemoteCache(std::deque<Variant>& variants, Remote& remote) {
    KeysByCache outputKeys;
    for (const Variant& variant : variants) {
        addKeysForCache(outputKeys, variant.store(), variant.missedOutputKeys());
    }
    if (pullKeysFromRemote(remote, outputKeys)) {
        lookUpInLocalCaches(variants);
    }

    KeysByCache intermediateKeys;
    for (const Variant& variant : variants) {
        addKeysForCache(intermediateKeys, variant.store(), variant.missedIntermediateKeys());
    }
    if (pullKeysFromRemote(remote, intermediateKeys)) {
        lookUpInLocalCaches(variants);
    }
}

void pushVariantsToRemote(const std::deque<Variant>& variants, Remote& remote) {
    KeysByCache recordedKeys;
    for (const Variant& variant : variants) {
        addKeysForCache(recordedKeys, variant.store(), variant.recordedKeys());
    }
    for (const auto& [root, keys] : recordedKeys) {
        remote.push(Store(root), keys);
    }
}

void listNodesThatWouldRun(const Variant& variant) {
    std::set<std::string> names;
    for (const Product* product : variant.misses()) {
        for (const PlanNode* node : product->nodes) {
            names.insert(node->name);
        }
    }
    variant.result().cookedNodes.assign(names.begin(), names.end());
}

/// Removes the variants that `policy` does not allow to run, after filling in their results.
void applyMissPolicy(std::deque<Variant>& variants, CookOptions::Misses policy) {
    std::deque<Variant> remaining;
    for (Variant& variant : variants) {
        if (policy == CookOptions::Misses::Report) {
            listNodesThatWouldRun(variant);
        } else if (policy == CookOptions::Misses::Fail && !variant.misses().empty()) {
            CookedAsset& result = variant.result();
            result.outcome = CookedAsset::Outcome::BadInput;
            result.diagnostics.error({}, "`" + result.name + "` was not cooked");
        } else {
            remaining.push_back(std::move(variant));
        }
    }
    variants = std::move(remaining);
}

/// Tells the board which jobs the variants will want, and totals the steps. A shared job is counted once.
void announceVariantJobs(Batch& batch, const std::deque<Variant>& variants) {
    std::set<std::string> countedKeys;
    for (const Variant& variant : variants) {
        for (const auto& [key, steps] : variant.stepsByJobKey()) {
            batch.board.expect(key);
            const bool isNew = countedKeys.insert(key).second;
            if (isNew) {
                batch.totalSteps += steps;
            }
        }
    }
}

/// Starts the first variant that has not been started. When that one ends, it starts another in turn.
void startNextVariant(Batch& batch, std::deque<Variant>& variants, std::atomic<std::size_t>& nextIndex) {
    const std::size_t index = nextIndex.fetch_add(1);
    if (index >= variants.size()) {
        return;
    }

    variants[index].start([&batch, &variants, &nextIndex, index] {
        for (const auto& [key, steps] : variants[index].stepsByJobKey()) {
            batch.board.forget(key);
        }
        startNextVariant(batch, variants, nextIndex);
    });
}

/// Only one variant for each thread is under way at once, so memory does not grow with the size of the batch.
void runVariants(Batch& batch, std::deque<Variant>& variants) {
    announceVariantJobs(batch, variants);

    std::atomic<std::size_t> nextIndex = 0;
    for (std::size_t thread = 0; thread < threadCount(); ++thread) {
        batch.board.submit(/*key=*/"", /*needs=*/{}, [&](Job&) { startNextVariant(batch, variants, nextIndex); });
    }
    batch.board.wait();
}

void cookBatch(Sources& sources, std::span<const Request> requests, const CookOptions& options,
               std::span<CookedAsset> results) {
    const bool isDryRun = options.misses == CookOptions::Misses::Report;

    Batch batch(options);
    std::deque<Variant> variants = planVariants(batch, sources, requests, results);
    if (!isDryRun) {
        leaseCaches(variants);
    }

    lookUpInLocalCaches(variants);
    if (options.remote && !options.force && !isDryRun) {
        lookUpInRemoteCache(variants, *options.remote);
    }
    applyMissPolicy(variants, options.misses);

    runVariants(batch, variants);
    if (options.remote) {
        pushVariantsToRemote(variants, *options.remote);
    }

    summariseVariants(batch, variants);
    recordLastCooks(variants);
}

/// Cooks each request that failed once more, alone and without progress.
void retryFailedRequestsAlone(Sources& sources, std::span<const Request> requests, CookOptions options,
                              std::span<CookedAsset> results) {
    options.onProgress = nullptr;
    for (std::size_t index = 0; index < requests.size(); ++index) {
        if (results[index].outcome != CookedAsset::Outcome::Cooked) {
            cookBatch(sources, requests.subspan(index, 1), options, results.subspan(index, 1));
        }
    }
}

void cookSliceOfRequests(Sources& sources, std::span<const Request> requests, const CookOptions& options,
                         std::span<CookedAsset> results) {
    const std::size_t refusalsBefore = memoryRefusals();
    cookBatch(sources, requests, options, results);

    // Variants that do not fit into memory side by side may still fit one at a time.
    if (requests.size() > 1 && memoryRefusals() > refusalsBefore) {
        retryFailedRequestsAlone(sources, requests, options, results);
    }
}

}  // namespace

std::filesystem::path defaultCache(const std::filesystem::path& folder) {
    const std::string fromEnvironment = system::environment("KILN_CACHE");
    if (!fromEnvironment.empty()) {
        return fromEnvironment;
    }
    return (folder / ".kiln").lexically_normal();
}

CookedAsset::Outcome outcomeOf(graphs::Diagnostics& diagnostics, const std::function<void()>& work) {
    using Outcome = CookedAsset::Outcome;
    try {
        const bool finished = diagnostics.collect(work);
        return finished ? Outcome::Cooked : Outcome::BadInput;
    } catch (const CookError& error) {
        diagnostics.error({}, error.what(), error.suggestion);
        return Outcome::BadInput;
    } catch (const std::bad_alloc&) {
        diagnostics.error({}, "out of memory",
                          "lower the counts or -j; --max-memory makes Kiln refuse such work before it starts");
        return Outcome::MachineFailed;
    } catch (const std::exception& error) {
        diagnostics.error({}, error.what());
        return Outcome::MachineFailed;
    }
}

std::vector<CookedAsset> cook(Sources& sources, std::span<const Request> requests, const CookOptions& options) {
    // Plans take memory, so a very large batch is cooked in slices.
    constexpr std::size_t requestsPerSlice = 2048;

    std::vector<CookedAsset> results(requests.size());
    for (std::size_t first = 0; first < requests.size(); first += requestsPerSlice) {
        const std::size_t count = std::min(requestsPerSlice, requests.size() - first);

        CookOptions sliceOptions = options;
        if (options.onProgress) {
            // Each slice has a share of the whole progress that matches its share of the requests.
            sliceOptions.onProgress = [&](std::size_t done, std::size_t total) {
                options.onProgress(first * total + done * count, requests.size() * total);
            };
        }
        const std::span<CookedAsset> sliceResults = std::span(results).subspan(first, count);
        cookSliceOfRequests(sources, requests.subspan(first, count), sliceOptions, sliceResults);
    }

    if (options.remote && !results.empty()) {
        const std::optional<std::string> warning = options.remote->takeWarning();
        if (warning) {
            results.front().diagnostics.warning({}, *warning, "Kiln went on without it, and the results are the same");
        }
    }
    return results;
}

}  // namespace kiln
