#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "cache/remote_backend.h"
#include "cache/store.h"

namespace kiln {

struct RemoteOptions {
    std::string url;  ///< Default: KILN_REMOTE.
    bool readOnly = false;
};

/// A team cache. It only ever saves work: whatever goes wrong with it comes to one warning and a miss.
class Remote {
public:
    /// Null if neither the options nor the environment name one. Throws std::invalid_argument for a URL of no known
    /// kind.
    static std::shared_ptr<Remote> open(RemoteOptions options);
    Remote(const RemoteOptions& options, long patience);

    /// Copies the records for these keys into the store, each after its objects. Returns whether any arrived.
    bool pull(const Store& store, const std::set<std::string>& keys);
    /// Sends those of the store's records that the remote lacks, each after its objects.
    void push(const Store& store, const std::set<std::string>& keys);

    /// The first thing that went wrong, once.
    std::optional<std::string> takeWarning();

private:
    /// A record and the objects that it names.
    struct Parcel {
        std::string key;
        std::string entry;
        std::vector<Blob> blobs;
    };

    /// Tries a few times. Failing that it warns, clears `works` so that no more time is lost, and returns false.
    bool tryExchange(std::atomic<bool>& works, const std::function<void()>& exchange);
    void warn(const std::string& problem);
    void noteWrong(const std::string& path);
    bool isWrong(const std::string& path);
    void fetchRecord(Parcel& parcel);
    bool fetchObject(const Store& store, const Blob& blob);
    bool sendObject(const Store& store, const Blob& blob);
    /// Runs `move` once on each distinct object, and drops the parcels for which it failed.
    static void moveObjects(std::vector<Parcel>& parcels, const std::function<bool(const Blob&)>& move);

    std::string name_;
    std::unique_ptr<const RemoteBackend> backend_;
    std::atomic<bool> reads_ = true;
    std::atomic<bool> writes_;
    std::mutex mutex_;
    std::optional<std::string> warning_;
    bool hasWarned_ = false;
    std::set<std::string> wrong_;  ///< Files that are there but are of no use, so that `push` replaces them.
};

}  // namespace kiln
