#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>

#include "kiln/runtime/asset.h"

namespace kiln::runtime {

/// The files of one cache, and the decoded frames that its assets share.
class ObjectSource {
public:
    ObjectSource(std::filesystem::path root, std::size_t budget) : root_(std::move(root)), budget_(budget) {}

    std::optional<FileBytes> entry(const std::filesystem::path& relative) const;
    std::vector<std::filesystem::path> entriesIn(const std::filesystem::path& relative) const;
    /// Checks only the size, for a format with checksums of its own. Throws a Damaged failure.
    FileBytes open(const Blob& blob) const;
    /// Checks every byte. Throws a Damaged failure.
    FileBytes openChecked(const Blob& blob) const;

    /// Returns the frame if it is kept, else decodes it and drops the least recently used ones to make room.
    FramePtr share(const Blob& blob, std::size_t frame, const std::function<Frame()>& decode);

private:
    using FrameKey = std::pair<std::string, std::size_t>;
    struct Kept {
        FrameKey key;
        FramePtr frame;
        std::size_t bytes;
    };

    std::filesystem::path root_;
    std::size_t budget_;
    std::mutex mutex_;
    std::list<Kept> recent_;
    std::map<FrameKey, std::list<Kept>::iterator> byKey_;
    std::size_t keptBytes_ = 0;
};

}  // namespace kiln::runtime
