// The team cache: copies records and their objects between the local store and a shared folder or server.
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

/// A team cache. It only ever saves work: any problem with it results in one warning and a cache miss.
class Remote {
public:
    /// Returns null if neither the options nor the environment name a remote. Throws std::invalid_argument for a URL
    /// of no known kind.
    static std::shared_ptr<Remote> open(RemoteOptions options);
    Remote(const RemoteOptions& options, long timeoutSeconds);

    /// Copies the records for these keys into the store, each after its objects. Returns whether any arrived.
    bool pull(const Store& store, const std::set<std::string>& keys);
    /// Sends those of the store's records that the remote lacks, each after its objects.
    void push(const Store& store, const std::set<std::string>& keys);

    /// Returns the first problem that occurred. Later calls return nothing.
    std::optional<std::string> takeWarning();

private:
    enum class Access : std::uint8_t { Read, Write };

    /// A record on its way to or from the remote.
    struct RecordTransfer {
        std::string key;
        std::string entry;  ///< Empty if there is nothing to transfer.
        std::vector<Blob> objects;
        bool hasAllObjects = false;  ///< Whether all of `objects` have reached the destination.
    };

    bool allows(Access access) const;
    /// Runs `request`, a few times if need be. On failure it warns, gives up this kind of access so that no more time
    /// is lost, and returns false.
    bool tryRequest(Access access, const std::function<void()>& request);
    void warn(const std::string& problem);

    void markUnusable(const std::string& path);
    /// Returns whether the path was marked.
    bool clearUnusableMark(const std::string& path);

    RecordTransfer fetchRecord(const std::string& key);
    /// Returns whether the store has the object afterwards.
    bool fetchObject(const Store& store, const Blob& blob);
    RecordTransfer prepareUpload(const Store& store, const std::string& key);
    /// Returns whether the remote has the object afterwards.
    bool sendObject(const Store& store, const Blob& blob);
    void sendRecord(const RecordTransfer& record);
    /// Calls `transfer` once for each distinct object, and sets each record's `hasAllObjects`.
    static void transferObjects(std::vector<RecordTransfer>& records, const std::function<bool(const Blob&)>& transfer);

    std::string name_;
    std::unique_ptr<const RemoteBackend> backend_;
    std::atomic<bool> canRead_ = true;
    std::atomic<bool> canWrite_;

    std::mutex mutex_;  ///< Guards the members below.
    std::optional<std::string> warning_;
    bool hasWarned_ = false;
    std::set<std::string> unusablePaths_;  ///< Remote files that exist but are of no use, and that `push` replaces.
};

}  // namespace kiln
