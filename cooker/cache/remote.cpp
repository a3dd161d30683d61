#include "cache/remote.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "cache/records.h"
#include "math/parallel.h"
#include "runtime/bytes.h"
#include "runtime/failure.h"
#include "system/process.h"

namespace kiln {
namespace {

constexpr std::size_t transfersAtOnce = 16;
constexpr std::size_t largestRecord = std::size_t{256} << 20U;

std::string recordPath(const std::string& key) { return "ac/" + key; }
std::string objectPath(const Blob& blob) { return "cas/" + blob.digest; }

}  // namespace

std::shared_ptr<Remote> Remote::open(RemoteOptions options) {
    options.url = options.url.empty() ? system::environment("KILN_REMOTE") : options.url;
    const std::string readOnly = system::environment("KILN_REMOTE_READ_ONLY");
    options.readOnly = options.readOnly || (!readOnly.empty() && readOnly != "0" && readOnly != "false");
    const long patience = std::strtol(system::environment("KILN_REMOTE_TIMEOUT").c_str(), nullptr, 10);
    return options.url.empty() ? nullptr : std::make_shared<Remote>(options, patience > 0 ? patience : 5);
}

Remote::Remote(const RemoteOptions& options, long patience)
    : name_(printable(options.url)), backend_(openBackend(options.url, patience)), writes_(!options.readOnly) {}

void Remote::warn(const std::string& problem) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(hasWarned_, true)) {
        warning_ = fmt::format("the remote cache {} {}", name_, problem);
    }
}

std::optional<std::string> Remote::takeWarning() {
    const std::lock_guard lock(mutex_);
    return std::exchange(warning_, std::nullopt);
}

void Remote::noteWrong(const std::string& path) {
    const std::lock_guard lock(mutex_);
    wrong_.insert(path);
}

bool Remote::isWrong(const std::string& path) {
    const std::lock_guard lock(mutex_);
    return wrong_.erase(path) > 0;
}

bool Remote::tryExchange(std::atomic<bool>& works, const std::function<void()>& exchange) {
    constexpr int mostTries = 3;
    for (int tries = 1; works && reads_; ++tries) {
        try {
            exchange();
            return true;
        } catch (const RemoteError& error) {
            if (!error.isPassing || tries == mostTries) {
                warn(fmt::format("cannot be {}: {}", &works == &reads_ ? "read" : "written", error.what()));
                works = false;
            } else {
                std::this_thread::sleep_for(std::chrono::milliseconds(100 * tries * tries));
            }
        }
    }
    return false;
}

void Remote::fetchRecord(Parcel& parcel) {
    bool isThere = false;
    std::string entry;
    const auto append = [&](std::span<const std::byte> bytes) {
        return entry.append(runtime::textOf(bytes)).size() < largestRecord;
    };
    if (!tryExchange(reads_, [&] { entry.clear(), isThere = backend_->get(recordPath(parcel.key), append); }) ||
        !isThere) {
        return;
    }
    try {
        parcel.blobs = filesOfRecord(entry, parcel.key);
        parcel.entry = std::move(entry);
    } catch (const runtime::Failure&) {
        warn("sent a damaged record");
        noteWrong(recordPath(parcel.key));
    }
}

bool Remote::fetchObject(const Store& store, const Blob& blob) {
    bool isThere = false;
    bool isRight = store.get(blob).has_value();
    const auto fetch = [&] {
        ObjectWriter writer(store);
        std::uint64_t size = 0;
        std::exception_ptr failure;
        isThere = backend_->get(objectPath(blob), [&](std::span<const std::byte> bytes) {
            try {
                (size += bytes.size()) <= blob.bytes ? writer.write(bytes) : void();
            } catch (...) {
                failure = std::current_exception();
            }
            return size <= blob.bytes && !failure;
        });
        failure ? std::rethrow_exception(failure) : void();
        isRight = isThere && size == blob.bytes && writer.finishAs(blob);
    };
    if (!isRight && tryExchange(reads_, fetch) && isThere && !isRight) {
        warn("sent a damaged file");
        noteWrong(objectPath(blob));
    }
    return isRight;
}

void Remote::moveObjects(std::vector<Parcel>& parcels, const std::function<bool(const Blob&)>& move) {
    std::map<std::string, std::size_t> places;
    std::vector<std::pair<Blob, bool>> moved;
    for (const Parcel& parcel : parcels) {
        for (const Blob& blob : parcel.blobs) {
            if (places.try_emplace(blob.digest, moved.size()).second) {
                moved.emplace_back(blob, false);
            }
        }
    }
    parallelWaiting(moved.size(), transfersAtOnce, [&](std::size_t at) { moved[at].second = move(moved[at].first); });
    for (Parcel& parcel : parcels) {
        if (!std::ranges::all_of(parcel.blobs,
                                 [&](const Blob& blob) { return moved[places.at(blob.digest)].second; })) {
            parcel.entry.clear();
        }
    }
}

bool Remote::pull(const Store& store, const std::set<std::string>& keys) {
    std::vector<Parcel> parcels;
    std::ranges::transform(keys, std::back_inserter(parcels), [](const std::string& key) { return Parcel{key}; });
    parallelWaiting(parcels.size(), transfersAtOnce, [&](std::size_t at) { fetchRecord(parcels[at]); });
    std::erase_if(parcels, [](const Parcel& parcel) { return parcel.entry.empty(); });
    moveObjects(parcels, [&](const Blob& blob) { return fetchObject(store, blob); });
    // A server may drop objects and keep the records that name them.
    parallelEach(parcels.size(), [&](std::size_t at) {
        parcels[at].entry.empty() ? noteWrong(recordPath(parcels[at].key))
                                  : writeRecordEntry(store, parcels[at].key, parcels[at].entry);
    });
    return std::ranges::any_of(parcels, [](const Parcel& parcel) { return !parcel.entry.empty(); });
}

bool Remote::sendObject(const Store& store, const Blob& blob) {
    bool isThere = false;
    if (!isWrong(objectPath(blob))) {
        tryExchange(reads_, [&] { isThere = writes_ && backend_->has(objectPath(blob)); });
    }
    const auto file = isThere ? std::nullopt : store.get(blob);
    return isThere || (file && tryExchange(writes_, [&] { backend_->put(objectPath(blob), file->bytes); }));
}

void Remote::push(const Store& store, const std::set<std::string>& keys) {
    if (!writes_ || !reads_) {
        return;
    }
    std::vector<Parcel> parcels;
    std::ranges::transform(keys, std::back_inserter(parcels), [](const std::string& key) { return Parcel{key}; });
    parallelWaiting(parcels.size(), transfersAtOnce, [&](std::size_t at) {
        Parcel& parcel = parcels[at];
        const auto entry = readRecordEntry(store, parcel.key);
        bool isThere = !entry;
        if (entry && !isWrong(recordPath(parcel.key))) {
            tryExchange(reads_, [&] { isThere = backend_->has(recordPath(parcel.key)); });
        }
        if (!isThere) {
            parcel = {parcel.key, *entry, filesOfRecord(*entry, parcel.key)};
        }
    });
    moveObjects(parcels, [&](const Blob& blob) { return sendObject(store, blob); });
    std::erase_if(parcels, [](const Parcel& parcel) { return parcel.entry.empty(); });
    parallelWaiting(parcels.size(), transfersAtOnce, [&](std::size_t at) {
        tryExchange(writes_, [&] { backend_->put(recordPath(parcels[at].key), runtime::bytesOf(parcels[at].entry)); });
    });
}

}  // namespace kiln
