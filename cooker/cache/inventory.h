// Lists the files of a cache, and which objects each entry depends on.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "cache/store.h"

namespace kiln {

/// A file in a cache, at the moment when it was listed.
struct CacheFile {
    /// Listings are sorted in this order, so that `gc` removes an entry before its objects.
    enum class Kind : std::uint8_t { Reference, Record, Head, NamedSource, Transcript, Object, Scratch };

    Kind kind = Kind::Object;
    std::filesystem::path path;
    std::uint64_t bytes = 0;
    std::filesystem::file_time_type lastUsed;
    std::vector<std::string> needs;  ///< The digests of the objects that it names, also through its manifest.
    bool isReadable = true;          ///< False if damaged. A later Kiln's entry is readable, with `needs` left empty.
    std::string asset;               ///< For a head, the name of its asset.

    /// Such a file stays for as long as any variant of its asset does.
    bool servesWholeAsset() const {
        return kind == Kind::Head || kind == Kind::NamedSource || kind == Kind::Transcript;
    }
};

/// Lists Kiln's own files, by kind and then by path, and leaves out any others. Entries are read, objects are not.
std::vector<CacheFile> listCache(const Store& store);

}  // namespace kiln
