#include "eval/cook.h"

#include "eval/explain.h"
#include "eval/planner.h"
#include "eval/variant.h"
#include "system/process.h"

namespace kiln {
namespace {

using Outcome = CookedAsset::Outcome;

/// Only a few variants are under way at once, so memory does not grow with the size of the batch.
void runAll(Batch& batch, std::deque<Variant>& variants) {
    std::set<std::string> counted;
    for (const Variant& variant : variants) {
        for (const auto& [key, steps] : variant.jobKeys()) {
            batch.board.expect(key);
            batch.totalSteps += counted.insert(key).second ? steps : 0;
        }
    }
    std::atomic<std::size_t> next = 0;
    std::function<void()> startNext = [&] {
        if (const std::size_t index = next++; index < variants.size()) {
            variants[index].start([&, index] {
                std::ranges::for_each(variants[index].jobKeys(),
                                      [&](const auto& job) { batch.board.forget(job.first); });
                startNext();
            });
        }
    };
    for (std::size_t lane = 0; lane < threadCount(); ++lane) {
        batch.board.submit("", {}, [&](Job&) { startNext(); });
    }
    batch.board.wait();
}

/// Sorts a variant's nodes into cooked and reused. `claimed` holds the keys that earlier variants were credited with.
void account(const Batch& batch, const Variant& variant, std::set<std::string>& claimed) {
    CookedAsset& result = variant.result();
    const auto last = batch.options.explain ? findTranscripts(variant.store(), result.name) : std::nullopt;
    std::map<const PlanNode*, const Product*> cookedFor;
    for (const Product* product : variant.misses()) {
        for (const PlanNode* node : product->nodes) {
            if (batch.hasRun(*node) && !claimed.contains(node->key)) {
                cookedFor.emplace(node, product);
            }
        }
    }
    std::set<const PlanNode*> used;
    std::ranges::for_each(variant.plan().products,
                          [&](const Product& product) { used.insert(product.nodes.begin(), product.nodes.end()); });
    for (const PlanNode& node : variant.plan().nodes) {
        if (cookedFor.contains(&node)) {
            claimed.insert(node.key);
            result.cookedNodes.push_back(node.name);
            if (batch.options.explain) {
                result.reasons.emplace_back(
                    node.name, batch.options.force ? "--force was given" : whyCooked(node, *cookedFor.at(&node), last));
            }
        } else if (used.contains(&node) && result.outcome == Outcome::Cooked) {
            result.reusedNodes.push_back(node.name);
        }
    }
}

void listMissingMaterials(const Plan& plan, CookedAsset& result) {
    for (const auto& [name, file] : plan.missingMaterials) {
        const auto isGrey = [&, &wanted = name](const runtime::Material& material) {
            return material.standard && material.name == wanted;
        };
        if (std::ranges::any_of(result.outputs, [&](const auto& stored) {
                return std::ranges::any_of(stored.output.materials, isGrey);
            })) {
            result.missingMaterials.push_back(file);
        }
    }
}

/// Calls `use` once for each cache, with the keys that its variants give.
template <class KeysOf, class Use>
void withKeys(const std::deque<Variant>& variants, const KeysOf& keysOf, const Use& use) {
    std::map<std::filesystem::path, std::set<std::string>> keys;
    for (const Variant& variant : variants) {
        std::set<std::string>& own = keys[variant.store().root()];
        std::ranges::move(keysOf(variant), std::inserter(own, own.end()));
    }
    std::ranges::for_each(keys, [&](const auto& entry) { use(Store(entry.first), entry.second); });
}

/// The remote is asked for outputs first, so that a hit there fetches nothing upstream.
void lookUp(std::deque<Variant>& variants, const CookOptions& options) {
    const auto locally = [&] { parallelEach(variants.size(), [&](std::size_t index) { variants[index].lookUp(); }); };
    locally();
    for (const bool ofOutputs : {true, false}) {
        bool anyArrived = false;
        if (options.remote && !options.force && options.misses != CookOptions::Misses::Report) {
            withKeys(
                variants, [&](const Variant& variant) { return variant.missedKeys(ofOutputs); },
                [&](const Store& store, const auto& keys) {
                    anyArrived = options.remote->pull(store, keys) || anyArrived;
                });
        }
        anyArrived ? locally() : void();
    }
}

/// Leaves only the variants that are to go on.
void setMissesAside(std::deque<Variant>& variants, CookOptions::Misses misses) {
    std::deque<Variant> remaining;
    for (Variant& variant : variants) {
        CookedAsset& result = variant.result();
        if (misses == CookOptions::Misses::Report) {
            std::set<std::string> names;
            for (const Product* product : variant.misses()) {
                std::ranges::transform(product->nodes, std::inserter(names, names.end()), &PlanNode::name);
            }
            result.cookedNodes.assign(names.begin(), names.end());
        } else if (misses == CookOptions::Misses::Fail && !variant.misses().empty()) {
            result.outcome = Outcome::BadInput;
            result.diagnostics.error({}, "`" + result.name + "` was not cooked");
        } else {
            remaining.push_back(std::move(variant));
        }
    }
    variants = std::move(remaining);
}

void cookTogether(Sources& sources, std::span<const Request> requests, const CookOptions& options,
                  std::span<CookedAsset> results) {
    Batch batch(options);
    std::deque<Variant> variants;
    for (std::size_t index = 0; index < requests.size(); ++index) {
        const Request& request = requests[index];
        CookedAsset& result = results[index] = {Outcome::Cooked, request.graph->asset.name, request.params,
                                                request.cache, request.varied};
        result.outcome = outcomeOf(result.diagnostics, [&] {
            result.params =
                variants.emplace_back(batch, makePlan(sources, request.graph, request.params), result).plan().params;
        });
    }
    std::map<std::filesystem::path, std::shared_ptr<const Lease>> leases;
    for (const Variant& variant : variants) {
        auto& lease = leases[variant.store().root()];
        variant.result().lease = lease = lease || options.misses == CookOptions::Misses::Report
                                             ? lease
                                             : std::make_shared<const Lease>(variant.store());
    }
    lookUp(variants, options);
    setMissesAside(variants, options.misses);
    runAll(batch, variants);
    if (options.remote) {
        withKeys(variants, std::mem_fn(&Variant::recordedKeys),
                 [&](const Store& store, const auto& keys) { options.remote->push(store, keys); });
    }

    std::set<std::string> claimed;
    std::map<std::string, const Variant*> lastOfAsset;
    for (const Variant& variant : variants) {
        account(batch, variant, claimed);
        listMissingMaterials(variant.plan(), variant.result());
        if (variant.result().outcome == Outcome::Cooked) {
            lastOfAsset[variant.result().name] = &variant;
        }
    }
    for (const auto& [name, variant] : lastOfAsset) {
        graphs::Diagnostics ignored;  // Without it only --explain is the poorer, and a cache of hits may be read-only.
        outcomeOf(ignored, [&] { recordTranscripts(variant->store(), name, transcriptsOf(variant->plan())); });
    }
}

}  // namespace

std::filesystem::path defaultCache(const std::filesystem::path& folder) {
    const std::filesystem::path named = system::environment("KILN_CACHE");
    return named.empty() ? (folder / ".kiln").lexically_normal() : named;
}

Outcome outcomeOf(graphs::Diagnostics& diagnostics, const std::function<void()>& work) {
    try {
        return diagnostics.collect(work) ? Outcome::Cooked : Outcome::BadInput;
    } catch (const CookError& error) {
        diagnostics.error({}, error.what(), error.suggestion);
        return Outcome::BadInput;
    } catch (const std::bad_alloc&) {
        diagnostics.error({}, "out of memory",
                          "lower the counts or -j; --max-memory makes Kiln refuse such work before it starts");
    } catch (const std::exception& error) {
        diagnostics.error({}, error.what());
    }
    return Outcome::MachineFailed;
}

std::vector<CookedAsset> cook(Sources& sources, std::span<const Request> requests, const CookOptions& options) {
    // Plans take memory, so a very large batch is cooked in slices.
    constexpr std::size_t sliceSize = 2048;
    std::vector<CookedAsset> results(requests.size());
    for (std::size_t first = 0; first < requests.size(); first += sliceSize) {
        const std::size_t count = std::min(sliceSize, requests.size() - first);
        CookOptions ofSlice = options;
        if (options.onProgress) {
            ofSlice.onProgress = [&](std::size_t done, std::size_t total) {
                options.onProgress(first * total + done * count, requests.size() * total);
            };
        }
        const std::size_t refusals = memoryRefusals();
        cookTogether(sources, requests.subspan(first, count), ofSlice, std::span(results).subspan(first, count));
        // Variants that do not fit into memory side by side may still fit one at a time.
        ofSlice.onProgress = {};
        for (std::size_t at = first, end = count > 1 && memoryRefusals() > refusals ? first + count : first; at < end;
             ++at) {
            if (results[at].outcome != Outcome::Cooked) {
                cookTogether(sources, requests.subspan(at, 1), ofSlice, std::span(results).subspan(at, 1));
            }
        }
    }
    if (const auto warning = options.remote && !results.empty() ? options.remote->takeWarning() : std::nullopt) {
        results.front().diagnostics.warning({}, *warning, "Kiln went on without it, and the results are the same");
    }
    return results;
}

}  // namespace kiln
