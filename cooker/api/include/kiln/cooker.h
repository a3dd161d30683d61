// The cooker, for editors and for engines that cook while they run. Link `kiln::cooker`.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kiln/runtime/params.h"

namespace kiln {

struct CookerOptions {
    std::filesystem::path cache;  ///< Default: KILN_CACHE, else `.kiln` in the package.
    std::string remote;           ///< As `--remote`. Default: KILN_REMOTE.
    bool remoteReadOnly = false;
    int threads = 0;  ///< For each cook; 0 is one for each core.
};

struct CookMessage {
    bool isError = true;
    std::string message;
    std::string suggestion;
    std::filesystem::path file;  ///< Empty if it is about no file.
    int line = 0;
    int column = 0;
    std::string node;
    std::string printed;  ///< As the program would print it.
};

struct CookResult {
    bool ok = false;
    std::string name;        ///< With `params`, what the loader finds it by.
    runtime::Params params;  ///< Complete and snapped.
    std::string digest;
    std::vector<std::string> cookedNodes;  ///< Empty if it came from the cache.
    std::vector<CookMessage> messages;
};

/// Cooks the graphs of one folder. Each cook reads the sources anew. It is cheap to copy, safe to use from several
/// threads, and reports every failure in its results.
class __attribute__((visibility("default"))) Cooker {
public:
    /// Graphs are named from `folder`, by path or by asset name.
    explicit Cooker(std::filesystem::path folder, CookerOptions options = {});

    /// What to open with `runtime::Library::open`. The constructor creates it if it can.
    const std::filesystem::path& cache() const { return options_.cache; }

    /// Setting `stop` makes what is unfinished fail soon.
    CookResult cook(const std::string& graph, const runtime::Params& params = {},
                    const std::atomic<bool>* stop = nullptr) const;
    /// Side by side, and with what they share cooked once.
    std::vector<CookResult> sweep(const std::string& graph, std::span<const runtime::Params> variants,
                                  const std::atomic<bool>* stop = nullptr) const;

    /// For `GeneratorOptions::cook`. `onResult` is called on the cooking thread.
    std::function<bool(const std::string&, const runtime::Params&)> hook(
        std::function<void(const CookResult&)> onResult = {}) const;

private:
    std::filesystem::path folder_;
    CookerOptions options_;
};

}  // namespace kiln
