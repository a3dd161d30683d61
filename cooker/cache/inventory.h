#pragma once

#include <map>

#include "cache/store.h"

namespace kiln {

/// A file in a cache, at the moment when it was listed.
struct CacheFile {
    enum class Kind : std::uint8_t { Reference, Record, Head, Transcript, Object, Scratch };

    Kind kind = Kind::Object;
    std::filesystem::path path;
    std::uint64_t bytes = 0;
    std::filesystem::file_time_type used;
    std::vector<std::string> needs;  ///< The digests of the objects that it names, also through its manifest.
    bool isReadable = true;          ///< Also if a later Kiln wrote it, so that what it needs is unknown.
    std::string asset;               ///< A head's name for its asset.
};

/// Kiln's own files, by kind and then by path; any others are left out. Entries are read, objects are not.
std::vector<CacheFile> listCache(const Store& store);

}  // namespace kiln
