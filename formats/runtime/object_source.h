#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>

#include "kiln/runtime/library.h"
#include "pack_format.h"

namespace kiln::runtime {

/// The files of one cache or pack, and the decoded frames that its assets share.
class ObjectSource {
public:
    ObjectSource(std::filesystem::path root, const LibraryOptions& options)
        : root_(std::move(root)), options_(options) {}

    /// Throws a Damaged or TooNew failure.
    ObjectSource(const FileBytes& pack, const LibraryOptions& options)
        : packed_(pack::readIndex(pack.bytes)), packStorage_(pack.storage), options_(options) {}

    const LibraryOptions& options() const { return options_; }
    std::optional<FileBytes> entry(const std::filesystem::path& relative) const;
    std::vector<std::filesystem::path> entriesIn(const std::filesystem::path& relative) const;
    /// Files that stay readable whatever becomes of the cache.
    using Pinned = std::map<std::string, FileBytes>;
    /// A file that is missing is left out, and is an error only once it is read.
    void pin(const Blob& blob, Pinned& pinned) const;

    /// Checks only the size, for a format with checksums of its own. Throws a Damaged failure.
    FileBytes open(const Blob& blob, const Pinned& pinned = {}) const;
    /// Checks every byte. Throws a Damaged failure.
    FileBytes openChecked(const Blob& blob, const Pinned& pinned = {}) const;

    /// Returns the frame if it is kept, else decodes it and drops the least recently used ones to make room.
    FramePtr share(const std::string& digest, std::size_t frame, const std::function<Frame()>& decode);

private:
    using FrameKey =
        std::pair<std::string_view, std::size_t>;  ///< A view, so that looking a frame up allocates nothing.
    struct Kept {
        std::string digest;
        std::size_t index;
        FramePtr frame;
        std::size_t bytes;
    };

    std::filesystem::path root_;  ///< Empty for a pack.
    pack::Index packed_;
    std::shared_ptr<const void> packStorage_;
    LibraryOptions options_;
    std::mutex mutex_;
    std::list<Kept> recent_;
    std::map<FrameKey, std::list<Kept>::iterator> byKey_;
    std::size_t keptBytes_ = 0;
};

}  // namespace kiln::runtime
