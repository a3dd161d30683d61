#include "cache/upkeep.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <unordered_map>

#include "cache/lease.h"
#include "math/parallel.h"
#include "runtime/bytes.h"
#include "runtime/cache_layout.h"
#include "runtime/mapped_file.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;

void removeCacheFile(const fs::path& file) {
    std::error_code error;
    fs::remove(file, error);
    if (error) {
        throw std::system_error(error, "cannot remove " + file.string());
    }
}

/// An object that has vanished counts as intact.
bool isIntactObject(const fs::path& path) {
    const auto file = runtime::mapFile(path);
    return !file || sha256(runtime::textOf(file->bytes)) == path.filename().string();
}

/// Describes what is wrong with the file's own bytes, or returns an empty string.
std::string findOwnDamage(const CacheFile& file) {
    if (!file.isReadable) {
        return "it is damaged";
    }
    if (file.kind == CacheFile::Kind::Object && !isIntactObject(file.path)) {
        return "its bytes do not match its name";
    }
    return "";
}

/// Describes the last damaged or missing object that an entry names, or returns an empty string.
std::string findLostObject(const Store& store, const CacheFile& entry, const std::set<std::string>& damagedDigests) {
    std::string problem;
    for (const std::string& digest : entry.needs) {
        if (damagedDigests.contains(digest)) {
            problem = "it names the object " + digest + ", which is damaged";
            continue;
        }
        // A `gc` removes an entry before its objects, so an entry that is still there has really lost one.
        const fs::path object = store.root() / runtime::objectPath(digest);
        if (!fs::exists(object) && fs::exists(entry.path)) {
            problem = "it names the object " + digest + ", which is missing";
        }
    }
    return problem;
}

/// The file must be a head, a transcript or a reference.
fs::path assetFolderHolding(const CacheFile& file) {
    if (file.kind == CacheFile::Kind::Reference) {
        const fs::path revisionFolder = file.path.parent_path();
        return revisionFolder.parent_path();
    }
    return file.path.parent_path();
}

/// The set of files that survive a garbage collection.
class GcSurvivors {
public:
    /// The set starts empty. `files` must outlive it.
    explicit GcSurvivors(const std::vector<CacheFile>& files) {
        for (const CacheFile& file : files) {
            if (file.kind == CacheFile::Kind::Object) {
                objectsByDigest_[file.path.filename().string()] = &file;
            } else if (file.servesWholeAsset()) {
                filesByAssetFolder_[assetFolderHolding(file)].push_back(&file);
            }
        }
    }

    /// Adds a file with all that it needs. Returns false, and adds nothing, if the set would outgrow `maxBytes`.
    bool addIfFits(const CacheFile& file, std::uint64_t maxBytes) {
        std::set<const CacheFile*> group = withDependencies(file);
        std::uint64_t total = bytes_;
        for (const CacheFile* member : group) {
            if (!contains(*member)) {
                total += member->bytes;
            }
        }
        if (total > maxBytes) {
            return false;
        }

        survivors_.merge(group);
        bytes_ = total;
        return true;
    }

    void add(const CacheFile& file) { addIfFits(file, UINT64_MAX); }
    bool contains(const CacheFile& file) const { return survivors_.contains(&file); }
    std::uint64_t bytes() const { return bytes_; }

private:
    /// The file, the objects that it names and, for a reference, its asset's head and transcript.
    std::set<const CacheFile*> withDependencies(const CacheFile& file) const {
        std::set<const CacheFile*> group{&file};
        for (const std::string& digest : file.needs) {
            const auto object = objectsByDigest_.find(digest);
            if (object != objectsByDigest_.end()) {
                group.insert(object->second);
            }
        }
        if (file.kind == CacheFile::Kind::Reference) {
            const auto asset = filesByAssetFolder_.find(assetFolderHolding(file));
            if (asset != filesByAssetFolder_.end()) {
                group.insert(asset->second.begin(), asset->second.end());
            }
        }
        return group;
    }

    std::unordered_map<std::string, const CacheFile*> objectsByDigest_;
    std::map<fs::path, std::vector<const CacheFile*>> filesByAssetFolder_;  ///< Heads and transcripts.
    std::set<const CacheFile*> survivors_;
    std::uint64_t bytes_ = 0;
};

/// Adds candidates from the most recently used down, until one does not fit. Returns whether they all did.
bool keepMostRecentFiles(std::vector<const CacheFile*> candidates, std::uint64_t maxBytes, GcSurvivors& survivors) {
    const auto isMoreRecent = [](const CacheFile* first, const CacheFile* second) {
        return first->lastUsed > second->lastUsed;
    };
    std::stable_sort(candidates.begin(), candidates.end(), isMoreRecent);

    for (const CacheFile* file : candidates) {
        if (!survivors.addIfFits(*file, maxBytes)) {
            return false;
        }
    }
    return true;
}

GcSurvivors chooseGcSurvivors(const std::vector<CacheFile>& files, fs::file_time_type inUseSince,
                              std::uint64_t maxBytes) {
    GcSurvivors survivors(files);
    std::vector<const CacheFile*> referencesAndRecords;
    std::vector<const CacheFile*> otherFiles;
    for (const CacheFile& file : files) {
        if (file.lastUsed >= inUseSince) {
            survivors.add(file);
            continue;
        }
        if (!file.isReadable || file.kind == CacheFile::Kind::Scratch) {
            continue;
        }
        if (file.kind == CacheFile::Kind::Reference || file.kind == CacheFile::Kind::Record) {
            referencesAndRecords.push_back(&file);
        } else {
            otherFiles.push_back(&file);
        }
    }

    // Files that no entry names, such as a later Kiln's objects, stay only while there is room for every entry.
    const bool allEntriesFit = keepMostRecentFiles(std::move(referencesAndRecords), maxBytes, survivors);
    if (allEntriesFit) {
        keepMostRecentFiles(std::move(otherFiles), maxBytes, survivors);
    }
    return survivors;
}

bool looksLikeCache(const Store& store) {
    return fs::exists(store.root() / "objects") || fs::exists(store.root() / "assets") || fs::exists(store.lockFile());
}

std::vector<fs::file_time_type> heldLeaseStartTimes(const Store& store) {
    const system::FileLock cacheLock(store.lockFile(), system::FileLock::Kind::Exclusive);
    return Lease::heldIn(store);
}

/// A running cook may rely on any file that was touched since the returned time. The caller must hold a lease.
fs::file_time_type startOfOldestCook(const Store& store) {
    const std::vector<fs::file_time_type> startTimes = heldLeaseStartTimes(store);
    if (!startTimes.empty()) {
        return *std::min_element(startTimes.begin(), startTimes.end());
    }

    // Even the caller's lease is not held. Either the cache is read-only, which makes this probe throw, or its file
    // system has no locks, and only a file's age can tell whether it is in use.
    const fs::file_time_type anHourAgo = fs::file_time_type::clock::now() - std::chrono::hours(1);
    const system::PendingFile writeProbe(store.scratchFolder());
    return anHourAgo;
}

/// Removes the files that are not survivors. A file that a cook has touched since it was listed survives after all.
Collected sweepCache(const Store& store, const std::vector<CacheFile>& files, fs::file_time_type inUseSince,
                     GcSurvivors& survivors) {
    // The lock is released between batches, so that running cooks can go on.
    constexpr std::size_t filesPerBatch = 256;

    Collected collected;
    for (std::size_t first = 0; first < files.size(); first += filesPerBatch) {
        const system::FileLock cacheLock(store.lockFile(), system::FileLock::Kind::Exclusive);
        const std::size_t end = std::min(first + filesPerBatch, files.size());
        for (std::size_t index = first; index < end; ++index) {
            const CacheFile& file = files[index];
            std::error_code ignored;
            if (survivors.contains(file) || fs::last_write_time(file.path, ignored) >= inUseSince) {
                survivors.add(file);
                continue;
            }
            removeCacheFile(file.path);
            ++collected.removedFiles;
            collected.removedBytes += file.bytes;
        }
    }
    collected.keptBytes = survivors.bytes();
    return collected;
}

void removeEmptySubfolders(const fs::path& folder, int depth) {
    if (depth == 0) {
        return;
    }
    std::error_code ignored;
    for (const fs::directory_entry& item : fs::directory_iterator(folder, ignored)) {
        if (item.is_directory(ignored) && !item.is_symlink(ignored)) {
            removeEmptySubfolders(item.path(), depth - 1);
            // `remove` fails on a folder that is not empty.
            fs::remove(item.path(), ignored);
        }
    }
}

/// Does nothing while any lease but the caller's is held, since a cook may be about to write into an empty folder.
void removeEmptyCacheFolders(const Store& store) {
    const system::FileLock cacheLock(store.lockFile(), system::FileLock::Kind::Exclusive);
    if (Lease::heldIn(store).size() != 1) {
        return;
    }
    removeEmptySubfolders(store.root() / "assets", /*depth=*/2);
    removeEmptySubfolders(store.root() / "records", /*depth=*/1);
    removeEmptySubfolders(store.root() / "objects", /*depth=*/1);
}

}  // namespace

Verified verifyCache(const Store& store, bool repair) {
    const std::vector<CacheFile> files = listCache(store);

    constexpr std::size_t filesPerTask = 8;
    std::vector<std::string> ownDamage(files.size());
    parallelFor(files.size(), [&](std::size_t index) { ownDamage[index] = findOwnDamage(files[index]); }, filesPerTask);

    std::set<std::string> damagedDigests;
    for (std::size_t index = 0; index < files.size(); ++index) {
        if (files[index].kind == CacheFile::Kind::Object && !ownDamage[index].empty()) {
            damagedDigests.insert(files[index].path.filename().string());
        }
    }

    Verified verified{.files = files.size()};
    for (std::size_t index = 0; index < files.size(); ++index) {
        const CacheFile& file = files[index];
        const std::string lostObject = findLostObject(store, file, damagedDigests);
        const std::string& problem = lostObject.empty() ? ownDamage[index] : lostObject;
        if (problem.empty()) {
            continue;
        }
        verified.damage.push_back({file.path, problem});
        if (repair) {
            removeCacheFile(file.path);
        }
    }
    return verified;
}

Collected collectGarbage(const Store& store, std::uint64_t maxBytes) {
    if (!looksLikeCache(store)) {
        return {};
    }
    const Lease ownLease(store);
    const fs::file_time_type inUseSince = startOfOldestCook(store);

    const std::vector<CacheFile> files = listCache(store);
    GcSurvivors survivors = chooseGcSurvivors(files, inUseSince, maxBytes);
    const Collected collected = sweepCache(store, files, inUseSince, survivors);
    removeEmptyCacheFolders(store);
    return collected;
}

}  // namespace kiln
