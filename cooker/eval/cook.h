// The cooker's front door: requests go in, and published assets come out.
#pragma once

#include <atomic>
#include <functional>
#include <span>

#include "cache/lease.h"
#include "cache/remote.h"
#include "eval/sources.h"
#include "runtime/cache_layout.h"
#include "runtime/manifest.h"

namespace kiln {

class Trace;

/// One variant of one graph, and the cache to cook it into.
struct Request {
    graphs::GraphPtr graph;
    graphs::Literals params;
    std::filesystem::path cache;
    std::vector<std::string> varied;  ///< The inputs that tell this variant from the asset's others.
};

/// The folder that KILN_CACHE names, or else `.kiln` in `folder`.
std::filesystem::path defaultCache(const std::filesystem::path& folder);

struct CookOptions {
    /// What to do with a request that the cache cannot serve.
    enum class Misses : std::uint8_t {
        Cook,
        Fail,    ///< Report an error, because another machine should have cooked it.
        Report,  ///< List the nodes that would run, and publish nothing.
    };

    bool force = false;    ///< Ignore what the cache holds.
    bool explain = false;  ///< Say why each node ran.
    /// Progress counts nodes, bakes and frames. The calls come from any thread, one at a time.
    std::function<void(std::size_t done, std::size_t total)> onProgress;
    const std::atomic<bool>* stop = nullptr;  ///< Once the flag is set, unfinished requests fail.
    std::shared_ptr<Remote> remote;
    Misses misses = Misses::Cook;
    Trace* trace = nullptr;  ///< If set, receives the value of each node that runs.
};

/// The result of one request.
struct CookedAsset {
    /// The outcomes are in order from best to worst.
    enum class Outcome : std::uint8_t { Cooked, BadInput, MachineFailed };

    /// Why a node ran.
    struct Reason {
        std::string node;
        std::string explanation;
    };

    Outcome outcome = Outcome::Cooked;
    std::string name;
    graphs::Literals params;  ///< Every input's value, snapped to its step.
    std::filesystem::path cache;
    std::vector<std::string> varied;
    std::shared_ptr<const Lease> lease;  ///< Keeps `gc` from removing the asset's files.
    double seconds = 0;                  ///< Wall-clock time, during which other requests may have cooked too.
    std::optional<runtime::Head> head;   ///< Set once the asset is published.
    runtime::Blob manifest;
    std::vector<runtime::StoredOutput> outputs;
    std::vector<std::string> cookedNodes;  ///< A node that requests share is listed for the first of them.
    std::vector<std::string> reusedNodes;
    std::vector<Reason> reasons;                          ///< With `explain`, one for each of `cookedNodes`.
    std::vector<std::filesystem::path> missingMaterials;  ///< The files that would define the grey materials.
    graphs::Diagnostics diagnostics;
};

/// Cooks and publishes each request, sharing what they have in common. One that fails does not stop the others.
std::vector<CookedAsset> cook(Sources& sources, std::span<const Request> requests, const CookOptions& options = {});

/// Runs `work`, adds whatever it throws to `diagnostics`, and says whether the input or the machine was at fault.
CookedAsset::Outcome outcomeOf(graphs::Diagnostics& diagnostics, const std::function<void()>& work);

}  // namespace kiln
