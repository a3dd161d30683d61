// The cooker, for editors and for engines that cook while they run. Link `kiln::cooker`.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kiln/runtime/params.h"
#include "kiln/session/results.h"

namespace kiln {

class Session;

struct CookerOptions {
    std::filesystem::path cache;  ///< Default: KILN_CACHE, else `.kiln` in the package.
    std::string remote;           ///< The team cache, as for `--remote`. Default: KILN_REMOTE.
    bool remoteReadOnly = false;
    int threads = 0;  ///< The threads that each cook uses; 0 means one for each core.
};

struct CookResult {
    bool ok = false;
    std::string name;        ///< The loader finds the asset by this name and `params`.
    runtime::Params params;  ///< Every input's value, snapped to its step.
    std::string digest;
    std::vector<std::string> cookedNodes;  ///< Empty if the asset came from the cache.
    std::vector<CookMessage> messages;
};

/// Cooks the graphs of one folder. Each cook reads the sources anew. A `Cooker` is cheap to copy, is safe to use from
/// several threads, and reports every failure in its results. It runs on a `Session`, which its copies share.
class KILN_PUBLIC Cooker {
public:
    /// Graphs are named from `folder`, by path or by asset name.
    explicit Cooker(std::filesystem::path folder, CookerOptions options = {});

    /// The folder to open with `runtime::Library::open`. The constructor creates the folder if it can.
    const std::filesystem::path& cache() const { return cache_; }

    /// Cooks one variant. Setting `stop` makes an unfinished cook fail soon after.
    CookResult cook(const std::string& graph, const runtime::Params& params = {},
                    const std::atomic<bool>* stop = nullptr) const;
    /// Cooks several variants side by side, and cooks what they share only once.
    std::vector<CookResult> sweep(const std::string& graph, std::span<const runtime::Params> variants,
                                  const std::atomic<bool>* stop = nullptr) const;

    /// Returns a function for `GeneratorOptions::cook`. `onResult` is called on the cooking thread.
    std::function<bool(const std::string&, const runtime::Params&)> hook(
        std::function<void(const CookResult&)> onResult = {}) const;

private:
    std::filesystem::path cache_;
    std::shared_ptr<const Session> session_;
};

}  // namespace kiln
