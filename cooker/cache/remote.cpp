#include "cache/remote.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <map>
#include <thread>
#include <utility>

#include "cache/records.h"
#include "math/parallel.h"
#include "runtime/bytes.h"
#include "runtime/failure.h"
#include "system/process.h"

namespace kiln {
namespace {

constexpr std::size_t maxRemoteTransfers = 16;

std::string remoteRecordPath(const std::string& key) { return "ac/" + key; }
std::string remoteObjectPath(const Blob& blob) { return "cas/" + blob.digest; }

bool environmentMakesRemoteReadOnly() {
    const std::string value = system::environment("KILN_REMOTE_READ_ONLY");
    return !value.empty() && value != "0" && value != "false";
}

long remoteTimeoutSeconds() {
    constexpr long defaultSeconds = 5;
    const std::string value = system::environment("KILN_REMOTE_TIMEOUT");
    const long seconds = std::strtol(value.c_str(), nullptr, /*base=*/10);
    return seconds > 0 ? seconds : defaultSeconds;
}

/// Returns nothing if the remote has no such record. An oversized record is cut short, and so counts as damaged.
std::optional<std::string> downloadRecord(const RemoteBackend& backend, const std::string& key) {
    constexpr std::size_t maxRecordBytes = std::size_t{256} << 20U;

    std::string entry;
    const auto receive = [&](std::span<const std::byte> bytes) {
        entry.append(runtime::textOf(bytes));
        return entry.size() < maxRecordBytes;
    };
    if (!backend.get(remoteRecordPath(key), receive)) {
        return std::nullopt;
    }
    return entry;
}

enum class DownloadOutcome : std::uint8_t { Missing, Damaged, Stored };

DownloadOutcome downloadObject(const RemoteBackend& backend, const Store& store, const Blob& blob) {
    ObjectWriter writer(store);
    std::uint64_t receivedBytes = 0;

    // A sink must not throw, so a failed write is held until the transfer has ended.
    std::exception_ptr writeFailure;
    const auto receive = [&](std::span<const std::byte> bytes) {
        receivedBytes += bytes.size();
        if (receivedBytes > blob.bytes) {
            return false;
        }
        try {
            writer.write(bytes);
        } catch (...) {
            writeFailure = std::current_exception();
        }
        return !writeFailure;
    };
    const bool exists = backend.get(remoteObjectPath(blob), receive);
    if (writeFailure) {
        std::rethrow_exception(writeFailure);
    }

    if (!exists) {
        return DownloadOutcome::Missing;
    }
    if (receivedBytes != blob.bytes) {
        return DownloadOutcome::Damaged;
    }
    const bool isStored = writer.finishAs(blob);
    return isStored ? DownloadOutcome::Stored : DownloadOutcome::Damaged;
}

}  // namespace

std::shared_ptr<Remote> Remote::open(RemoteOptions options) {
    if (options.url.empty()) {
        options.url = system::environment("KILN_REMOTE");
    }
    if (options.url.empty()) {
        return nullptr;
    }
    if (environmentMakesRemoteReadOnly()) {
        options.readOnly = true;
    }
    return std::make_shared<Remote>(options, remoteTimeoutSeconds());
}

Remote::Remote(const RemoteOptions& options, long timeoutSeconds)
    : name_(withoutCredentials(options.url)),
      backend_(openBackend(options.url, timeoutSeconds)),
      canWrite_(!options.readOnly) {}

void Remote::warn(const std::string& problem) {
    const std::lock_guard lock(mutex_);
    if (!hasWarned_) {
        hasWarned_ = true;
        warning_ = fmt::format("the remote cache {} {}", name_, problem);
    }
}

std::optional<std::string> Remote::takeWarning() {
    const std::lock_guard lock(mutex_);
    return std::exchange(warning_, std::nullopt);
}

void Remote::markUnusable(const std::string& path) {
    const std::lock_guard lock(mutex_);
    unusablePaths_.insert(path);
}

bool Remote::clearUnusableMark(const std::string& path) {
    const std::lock_guard lock(mutex_);
    return unusablePaths_.erase(path) > 0;
}

bool Remote::allows(Access access) const {
    if (access == Access::Read) {
        return canRead_;
    }
    // A remote that cannot be read is not written either.
    return canWrite_ && canRead_;
}

bool Remote::tryRequest(Access access, const std::function<void()>& request) {
    constexpr int maxAttempts = 3;
    constexpr std::chrono::milliseconds firstDelay(100);

    for (int attempt = 1; allows(access); ++attempt) {
        try {
            request();
            return true;
        } catch (const RemoteError& error) {
            if (error.isTransient && attempt < maxAttempts) {
                std::this_thread::sleep_for(firstDelay * attempt * attempt);
            } else if (access == Access::Read) {
                warn(fmt::format("cannot be read: {}", error.what()));
                canRead_ = false;
            } else {
                warn(fmt::format("cannot be written: {}", error.what()));
                canWrite_ = false;
            }
        }
    }
    return false;
}

void Remote::transferObjects(std::vector<RecordTransfer>& records, const std::function<bool(const Blob&)>& transfer) {
    struct ObjectTransfer {
        Blob blob;
        bool succeeded = false;
    };

    std::vector<ObjectTransfer> objects;
    std::map<std::string, std::size_t> indexByDigest;
    for (const RecordTransfer& record : records) {
        for (const Blob& blob : record.objects) {
            if (!indexByDigest.contains(blob.digest)) {
                indexByDigest[blob.digest] = objects.size();
                objects.push_back({blob});
            }
        }
    }

    parallelWaiting(objects.size(), maxRemoteTransfers,
                    [&](std::size_t index) { objects[index].succeeded = transfer(objects[index].blob); });

    for (RecordTransfer& record : records) {
        record.hasAllObjects = true;
        for (const Blob& blob : record.objects) {
            const ObjectTransfer& object = objects[indexByDigest.at(blob.digest)];
            if (!object.succeeded) {
                record.hasAllObjects = false;
            }
        }
    }
}

Remote::RecordTransfer Remote::fetchRecord(const std::string& key) {
    std::optional<std::string> entry;
    tryRequest(Access::Read, [&] { entry = downloadRecord(*backend_, key); });
    if (!entry) {
        return {};
    }

    try {
        std::vector<Blob> objects = filesOfRecord(*entry, key);
        return {.key = key, .entry = std::move(*entry), .objects = std::move(objects)};
    } catch (const runtime::Failure&) {
        warn("sent a damaged record");
        markUnusable(remoteRecordPath(key));
        return {};
    }
}

bool Remote::fetchObject(const Store& store, const Blob& blob) {
    if (store.get(blob)) {
        return true;
    }

    DownloadOutcome outcome = DownloadOutcome::Missing;
    tryRequest(Access::Read, [&] { outcome = downloadObject(*backend_, store, blob); });
    if (outcome == DownloadOutcome::Damaged) {
        warn("sent a damaged file");
        markUnusable(remoteObjectPath(blob));
    }
    return outcome == DownloadOutcome::Stored;
}

bool Remote::pull(const Store& store, const std::set<std::string>& keys) {
    const std::vector<std::string> keyList(keys.begin(), keys.end());
    std::vector<RecordTransfer> records(keyList.size());
    parallelWaiting(records.size(), maxRemoteTransfers,
                    [&](std::size_t index) { records[index] = fetchRecord(keyList[index]); });
    std::erase_if(records, [](const RecordTransfer& record) { return record.entry.empty(); });

    transferObjects(records, [&](const Blob& blob) { return fetchObject(store, blob); });

    parallelEach(records.size(), [&](std::size_t index) {
        const RecordTransfer& record = records[index];
        if (record.hasAllObjects) {
            writeRecordEntry(store, record.key, record.entry);
        } else {
            // A server may drop objects and keep the records that name them.
            markUnusable(remoteRecordPath(record.key));
        }
    });
    return std::ranges::any_of(records, &RecordTransfer::hasAllObjects);
}

Remote::RecordTransfer Remote::prepareUpload(const Store& store, const std::string& key) {
    const std::optional<std::string> entry = readRecordEntry(store, key);
    if (!entry) {
        return {};
    }

    const std::string path = remoteRecordPath(key);
    const bool mustReplace = clearUnusableMark(path);
    bool remoteHasIt = false;
    if (!mustReplace) {
        tryRequest(Access::Read, [&] { remoteHasIt = backend_->has(path); });
    }
    if (remoteHasIt) {
        return {};
    }
    return {.key = key, .entry = *entry, .objects = filesOfRecord(*entry, key)};
}

bool Remote::sendObject(const Store& store, const Blob& blob) {
    const std::string path = remoteObjectPath(blob);
    const bool mustReplace = clearUnusableMark(path);
    bool remoteHasIt = false;
    if (!mustReplace) {
        tryRequest(Access::Read, [&] {
            // Once writing has failed, the answer would be of no use.
            if (canWrite_) {
                remoteHasIt = backend_->has(path);
            }
        });
    }
    if (remoteHasIt) {
        return true;
    }

    const auto file = store.get(blob);
    if (!file) {
        return false;
    }
    return tryRequest(Access::Write, [&] { backend_->put(path, file->bytes); });
}

void Remote::sendRecord(const RecordTransfer& record) {
    const std::string path = remoteRecordPath(record.key);
    tryRequest(Access::Write, [&] { backend_->put(path, runtime::bytesOf(record.entry)); });
}

void Remote::push(const Store& store, const std::set<std::string>& keys) {
    if (!allows(Access::Write)) {
        return;
    }

    const std::vector<std::string> keyList(keys.begin(), keys.end());
    std::vector<RecordTransfer> records(keyList.size());
    parallelWaiting(records.size(), maxRemoteTransfers,
                    [&](std::size_t index) { records[index] = prepareUpload(store, keyList[index]); });
    std::erase_if(records, [](const RecordTransfer& record) { return record.entry.empty(); });

    transferObjects(records, [&](const Blob& blob) { return sendObject(store, blob); });
    std::erase_if(records, [](const RecordTransfer& record) { return !record.hasAllObjects; });

    parallelWaiting(records.size(), maxRemoteTransfers, [&](std::size_t index) { sendRecord(records[index]); });
}

}  // namespace kiln
