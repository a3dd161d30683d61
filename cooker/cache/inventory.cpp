#include "cache/inventory.h"

#include <algorithm>

#include "cache/records.h"
#include "math/parallel.h"
#include "runtime/bytes.h"
#include "runtime/cache_layout.h"
#include "runtime/mapped_file.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;
using Kind = CacheFile::Kind;

bool isHex(const std::string& name) {
    return name.size() >= 16 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::optional<Kind> kindOf(std::string_view top, const fs::path& path, int depth) {
    const std::string name = path.filename().string();
    if (top == "tmp") {
        return name.starts_with(".kiln-") ? std::optional(Kind::Scratch) : std::nullopt;
    }
    if (top == "assets" && depth == 1 && isHex(path.parent_path().filename().string()) &&
        (name == "head" || name == "transcript")) {
        return name == "head" ? Kind::Head : Kind::Transcript;
    }
    if (!isHex(name) || depth != (top == "assets" ? 2 : 1)) {
        return std::nullopt;
    }
    return top == "assets" ? Kind::Reference : top == "records" ? Kind::Record : Kind::Object;
}

std::vector<Blob> needsOfReference(const Store& store, std::string_view entry) {
    std::vector<Blob> blobs{runtime::decodeReference(entry).manifest};
    if (const auto manifest = store.peek(blobs[0])) {
        for (const runtime::StoredOutput& stored : runtime::decodeManifest(runtime::textOf(manifest->bytes))) {
            std::ranges::move(runtime::filesOf(stored.output), std::back_inserter(blobs));
        }
    }
    return blobs;
}

void readEntry(const Store& store, CacheFile& file) {
    try {
        const auto bytes = runtime::mapFile(file.path);
        if (!bytes) {
            return;
        }
        const std::string_view entry = runtime::textOf(bytes->bytes);
        if (file.kind == Kind::Head) {
            file.asset = runtime::decodeHead(entry).name;
        } else if (file.kind == Kind::Transcript) {
            runtime::unsealEntry("transcript", entry);
        } else {
            const auto blobs = file.kind == Kind::Record ? filesOfRecord(entry, file.path.filename().string())
                                                         : needsOfReference(store, entry);
            std::ranges::transform(blobs, std::back_inserter(file.needs), &Blob::digest);
        }
    } catch (const runtime::Failure& failure) {
        if (failure.code() == runtime::ErrorCode::System) {
            throw;
        }
        file.isReadable = failure.code() == runtime::ErrorCode::TooNew;
    }
}

/// Files and folders may vanish under it.
void listFolder(std::string_view top, const fs::path& folder, int depth, std::vector<CacheFile>& files) {
    std::error_code problem;
    fs::directory_iterator items(folder, problem);
    if (problem && problem != std::errc::no_such_file_or_directory && problem != std::errc::not_a_directory) {
        throw std::system_error(problem, "cannot read " + folder.string());
    }
    for (const auto& item : items) {
        if (item.is_directory(problem) && depth < 2) {
            listFolder(top, item.path(), depth + 1, files);
        } else if (const auto kind = kindOf(top, item.path(), depth); kind && item.is_regular_file(problem)) {
            const auto used = item.last_write_time(problem);
            if (const std::uintmax_t bytes = item.file_size(problem); !problem) {
                files.push_back({*kind, item.path(), bytes, used});
            }
        }
    }
}

}  // namespace

std::vector<CacheFile> listCache(const Store& store) {
    std::vector<CacheFile> files;
    // Entries first: whatever they name was written before them, so it is listed too.
    for (const char* top : {"assets", "records", "objects", "tmp"}) {
        listFolder(top, store.root() / top, 0, files);
    }
    std::ranges::sort(files, {}, [](const CacheFile& file) { return std::tie(file.kind, file.path.native()); });
    parallelFor(
        files.size(), [&](std::size_t at) { files[at].kind < Kind::Object ? readEntry(store, files[at]) : void(); },
        64);
    return files;
}

}  // namespace kiln
