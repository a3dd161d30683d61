#include "cache/upkeep.h"

#include <algorithm>
#include <numeric>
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
using Kind = CacheFile::Kind;
using Lock = system::FileLock;

void discard(const fs::path& file) {
    if (std::error_code problem; !fs::remove(file, problem) && problem) {
        throw std::system_error(problem, "cannot remove " + file.string());
    }
}

fs::path assetFolderOf(const CacheFile& file) {
    return file.kind == Kind::Reference ? file.path.parent_path().parent_path() : file.path.parent_path();
}

/// The files that stay, chosen from the most recently used down.
class Keeper {
public:
    explicit Keeper(const std::vector<CacheFile>& files) {
        for (const CacheFile& file : files) {
            if (file.kind == Kind::Object) {
                objects_[file.path.filename().string()] = &file;
            } else if (file.kind == Kind::Head || file.kind == Kind::Transcript) {
                ofAsset_.emplace(assetFolderOf(file), &file);
            }
        }
    }

    /// Keeps a file with all that it needs, unless that would come to more than `mostBytes`.
    bool keep(const CacheFile& file, std::uint64_t mostBytes = UINT64_MAX) {
        std::set<const CacheFile*> added{&file};
        for (const std::string& digest : file.needs) {
            added.insert(objects_.contains(digest) ? objects_.at(digest) : &file);
        }
        if (file.kind == Kind::Reference) {
            const auto [first, last] = ofAsset_.equal_range(assetFolderOf(file));
            std::for_each(first, last, [&](const auto& entry) { added.insert(entry.second); });
        }
        std::erase_if(added, [&](const CacheFile* other) { return keeps(*other); });
        const std::uint64_t total =
            std::accumulate(added.begin(), added.end(), bytes_,
                            [](std::uint64_t sum, const CacheFile* other) { return sum + other->bytes; });
        if (total <= mostBytes) {
            kept_.merge(added);
            bytes_ = total;
        }
        return total <= mostBytes;
    }

    bool keeps(const CacheFile& file) const { return kept_.contains(&file); }
    std::uint64_t bytes() const { return bytes_; }

private:
    std::unordered_map<std::string, const CacheFile*> objects_;
    std::multimap<fs::path, const CacheFile*> ofAsset_;
    std::set<const CacheFile*> kept_;
    std::uint64_t bytes_ = 0;
};

void chooseSurvivors(const std::vector<CacheFile>& files, fs::file_time_type inUseSince, std::uint64_t mostBytes,
                     Keeper& keeper) {
    std::vector<const CacheFile*> entries;
    std::vector<const CacheFile*> objects;
    for (const CacheFile& file : files) {
        if (file.used >= inUseSince) {
            keeper.keep(file);
        } else if (file.kind <= Kind::Record && file.isReadable) {
            entries.push_back(&file);
        } else if (file.kind != Kind::Scratch && file.isReadable) {
            objects.push_back(&file);
        }
    }
    // What no entry names, such as a later Kiln's objects, stays only while there is room for every entry.
    for (auto* group : {&entries, &objects}) {
        std::ranges::stable_sort(*group, std::greater(), &CacheFile::used);
        if (!std::ranges::all_of(*group, [&](const CacheFile* file) { return keeper.keep(*file, mostBytes); })) {
            return;
        }
    }
}

void removeEmptyFolders(const fs::path& folder, int depth) {
    std::error_code inUse;
    for (const auto& item : fs::directory_iterator(folder, inUse)) {
        if (depth > 0 && item.is_directory(inUse) && !item.is_symlink(inUse)) {
            removeEmptyFolders(item.path(), depth - 1);
            fs::remove(item.path(), inUse);
        }
    }
}

bool isIntactObject(const fs::path& path) {
    const auto file = runtime::mapFile(path);
    return !file || sha256(runtime::textOf(file->bytes)) == path.filename().string();
}

}  // namespace

Verified verifyCache(const Store& store, bool repair) {
    const std::vector<CacheFile> files = listCache(store);
    std::vector<std::string> problems(files.size());
    parallelFor(
        files.size(),
        [&](std::size_t at) {
            const CacheFile& file = files[at];
            problems[at] = !file.isReadable                                          ? "it is damaged"
                           : file.kind == Kind::Object && !isIntactObject(file.path) ? "its bytes do not match its name"
                                                                                     : "";
        },
        8);
    std::set<std::string> broken;
    for (std::size_t at = 0; at < files.size(); ++at) {
        if (files[at].kind == Kind::Object && !problems[at].empty()) {
            broken.insert(files[at].path.filename().string());
        }
    }
    Verified verified{files.size(), {}};
    for (std::size_t at = 0; at < files.size(); ++at) {
        const CacheFile& file = files[at];
        for (const std::string& digest : file.needs) {
            // A `gc` removes an entry before its objects, so an entry that is still there has really lost one.
            if (broken.contains(digest) ||
                (!fs::exists(store.root() / runtime::objectPath(digest)) && fs::exists(file.path))) {
                problems[at] =
                    "it names the object " + digest + ", which is " + (broken.contains(digest) ? "damaged" : "missing");
            }
        }
        if (!problems[at].empty()) {
            verified.damage.push_back({file.path, problems[at]});
            repair ? discard(file.path) : void();
        }
    }
    return verified;
}

Collected collectGarbage(const Store& store, std::uint64_t mostBytes) {
    if (!fs::exists(store.root() / "objects") && !fs::exists(store.root() / "assets") &&
        !fs::exists(store.lockFile())) {
        return {};
    }
    const Lease own(store);
    const auto leases = [&] {
        const Lock lock(store.lockFile(), Lock::Kind::Exclusive);
        return Lease::heldIn(store);
    }();
    // Where the file system has no locks, only time can tell what is in use.
    const auto inUseSince =
        leases.empty() ? fs::file_time_type::clock::now() - std::chrono::hours(1) : std::ranges::min(leases);
    if (leases.empty()) {
        const system::PendingFile writable(store.scratchFolder());
    }
    const std::vector<CacheFile> files = listCache(store);
    Keeper keeper(files);
    chooseSurvivors(files, inUseSince, mostBytes, keeper);

    Collected collected;
    constexpr std::size_t filesUnderOneLock = 256;
    for (std::size_t first = 0; first < files.size(); first += filesUnderOneLock) {
        const Lock lock(store.lockFile(), Lock::Kind::Exclusive);
        for (const CacheFile& file :
             std::span(files).subspan(first, std::min(filesUnderOneLock, files.size() - first))) {
            if (std::error_code gone; keeper.keeps(file) || fs::last_write_time(file.path, gone) >= inUseSince) {
                keeper.keep(file);
                continue;
            }
            discard(file.path);
            ++collected.removedFiles;
            collected.removedBytes += file.bytes;
        }
    }
    if (const Lock lock(store.lockFile(), Lock::Kind::Exclusive); Lease::heldIn(store).size() == 1) {
        removeEmptyFolders(store.root() / "assets", 2);
        removeEmptyFolders(store.root() / "records", 1);
        removeEmptyFolders(store.root() / "objects", 1);
    }
    collected.keptBytes = keeper.bytes();
    return collected;
}

}  // namespace kiln
