#include "cache/inventory.h"

#include <algorithm>
#include <optional>

#include "cache/records.h"
#include "math/parallel.h"
#include "runtime/bytes.h"
#include "runtime/cache_layout.h"
#include "runtime/mapped_file.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;

bool looksLikeHash(const std::string& name) {
    constexpr std::size_t shortestHash = 16;
    return name.size() >= shortestHash && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::optional<CacheFile::Kind> kindOfAssetFile(const fs::path& path, int depth) {
    const std::string name = path.filename().string();
    if (depth == 2 && looksLikeHash(name)) {
        return CacheFile::Kind::Reference;
    }

    const std::string folderName = path.parent_path().filename().string();
    const bool isInAssetFolder = depth == 1 && looksLikeHash(folderName);
    if (isInAssetFolder && name == "head") {
        return CacheFile::Kind::Head;
    }
    if (isInAssetFolder && name.starts_with("source-")) {
        return CacheFile::Kind::NamedSource;
    }
    if (isInAssetFolder && name == "transcript") {
        return CacheFile::Kind::Transcript;
    }
    return std::nullopt;
}

/// Returns nothing for a file that is not Kiln's. `depth` counts the folders between `topFolder` and the file.
std::optional<CacheFile::Kind> kindOfCacheFile(std::string_view topFolder, const fs::path& path, int depth) {
    if (topFolder == "assets") {
        return kindOfAssetFile(path, depth);
    }

    const std::string name = path.filename().string();
    if (topFolder == "tmp" && name.starts_with(".kiln-")) {
        return CacheFile::Kind::Scratch;
    }

    const bool isNamedByHash = depth == 1 && looksLikeHash(name);
    if (topFolder == "records" && isNamedByHash) {
        return CacheFile::Kind::Record;
    }
    if (topFolder == "objects" && isNamedByHash) {
        return CacheFile::Kind::Object;
    }
    return std::nullopt;
}

/// A reference's manifest and, if that is intact, every file that the manifest names.
std::vector<Blob> filesOfReference(const Store& store, std::string_view entry) {
    const Blob manifestBlob = runtime::decodeReference(entry).manifest;
    std::vector<Blob> blobs{manifestBlob};

    const auto manifest = store.peek(manifestBlob);
    if (!manifest) {
        return blobs;
    }
    for (const runtime::StoredOutput& stored : runtime::decodeManifest(runtime::textOf(manifest->bytes))) {
        const std::vector<Blob> outputFiles = runtime::filesOf(stored.output);
        blobs.insert(blobs.end(), outputFiles.begin(), outputFiles.end());
    }
    return blobs;
}

/// Fills in what `file` learns from its entry. Throws a Damaged or TooNew failure if the entry cannot be decoded.
void decodeCacheEntry(const Store& store, std::string_view entry, CacheFile& file) {
    std::vector<Blob> needed;
    if (file.kind == CacheFile::Kind::Head) {
        file.asset = runtime::decodeHead(entry).name;
    } else if (file.kind == CacheFile::Kind::NamedSource) {
        runtime::decodeNamedSource(entry);
    } else if (file.kind == CacheFile::Kind::Transcript) {
        // A transcript names no objects, so only its seal is checked.
        runtime::unsealEntry("transcript", entry);
    } else if (file.kind == CacheFile::Kind::Record) {
        needed = filesOfRecord(entry, file.path.filename().string());
    } else {
        needed = filesOfReference(store, entry);
    }

    for (const Blob& blob : needed) {
        file.needs.push_back(blob.digest);
    }
}

void inspectCacheFile(const Store& store, CacheFile& file) {
    if (file.kind == CacheFile::Kind::Object || file.kind == CacheFile::Kind::Scratch) {
        return;
    }
    try {
        if (const auto entry = runtime::mapFile(file.path)) {
            decodeCacheEntry(store, runtime::textOf(entry->bytes), file);
        }
    } catch (const runtime::Failure& failure) {
        if (failure.code() == runtime::ErrorCode::System) {
            throw;
        }
        file.isReadable = failure.code() == runtime::ErrorCode::TooNew;
    }
}

/// Appends Kiln's files in `folder` and below. Files and folders that vanish meanwhile are skipped.
void listCacheFolder(std::string_view topFolder, const fs::path& folder, int depth, std::vector<CacheFile>& files) {
    constexpr int maxDepth = 2;

    std::error_code error;
    fs::directory_iterator items(folder, error);
    const bool isMissing = error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory;
    if (error && !isMissing) {
        throw std::system_error(error, "cannot read " + folder.string());
    }

    for (const fs::directory_entry& item : items) {
        if (item.is_directory(error) && depth < maxDepth) {
            listCacheFolder(topFolder, item.path(), depth + 1, files);
            continue;
        }
        const auto kind = kindOfCacheFile(topFolder, item.path(), depth);
        if (!kind || !item.is_regular_file(error)) {
            continue;
        }
        const fs::file_time_type lastUsed = item.last_write_time(error);
        const std::uintmax_t bytes = item.file_size(error);
        if (!error) {
            files.push_back({.kind = *kind, .path = item.path(), .bytes = bytes, .lastUsed = lastUsed});
        }
    }
}

bool isListedBefore(const CacheFile& first, const CacheFile& second) {
    if (first.kind != second.kind) {
        return first.kind < second.kind;
    }
    return first.path.native() < second.path.native();
}

}  // namespace

std::vector<CacheFile> listCache(const Store& store) {
    // Entries are listed before objects. An entry's objects were written before it, so they are sure to be listed too.
    std::vector<CacheFile> files;
    for (const char* topFolder : {"assets", "records", "objects", "tmp"}) {
        listCacheFolder(topFolder, store.root() / topFolder, /*depth=*/0, files);
    }
    std::sort(files.begin(), files.end(), isListedBefore);

    constexpr std::size_t filesPerTask = 64;
    parallelFor(files.size(), [&](std::size_t index) { inspectCacheFile(store, files[index]); }, filesPerTask);
    return files;
}

}  // namespace kiln
