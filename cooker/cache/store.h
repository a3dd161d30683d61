// The local cache. Beside the loader's part of it (runtime/cache_layout.h) it holds:
//
//   records/<ab>/<key>         what was made for a key
//   assets/<name>/transcript   the keys of the asset's last cook, for --explain
//   tmp/                       files that are still being written
//
// Every file is published by rename, and any of them may vanish or be damaged at any moment: that is a miss.
#pragma once

#include <filesystem>
#include <optional>

#include "cache/key.h"
#include "kiln/runtime/asset.h"
#include "system/files.h"

struct XXH3_state_s;

namespace kiln {

using runtime::Blob;

/// Safe to use from several threads and processes. A failed write throws std::system_error.
class Store {
public:
    explicit Store(std::filesystem::path root) : root_(std::move(root)) {}

    const std::filesystem::path& root() const { return root_; }
    std::filesystem::path scratchFolder() const { return root_ / "tmp"; }

    Blob put(std::span<const std::byte> bytes) const;
    /// Nothing unless every byte is as it was stored.
    std::optional<runtime::FileBytes> get(const Blob& blob) const;

    /// For an object that this cook has just stored or found. Throws if it has gone since.
    runtime::FileBytes require(const Blob& blob) const;

    void writeEntry(const std::filesystem::path& relative, std::string_view sealed) const;
    /// The body of an intact entry of that kind.
    std::optional<std::string> readEntry(const std::filesystem::path& relative, std::string_view kind) const;

private:
    std::filesystem::path root_;
};

/// Streams one object into a store, hashing and writing side by side.
class ObjectWriter {
public:
    explicit ObjectWriter(const Store& store);

    void write(std::span<const std::byte> bytes);
    Blob finish();

private:
    void flush(std::span<const std::byte> bytes);

    const Store* store_;
    std::string pending_;
    std::optional<system::PendingFile> file_;
    Sha256 digest_;
    std::shared_ptr<XXH3_state_s> checksum_;
    std::uint64_t size_ = 0;
};

}  // namespace kiln
