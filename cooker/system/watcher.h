// Polls files for changes, so that work can be done again when its inputs are edited.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>

namespace kiln::system {

/// Notices when files change, appear or go. It looks at paths rather than holding files open, so it follows an editor
/// that saves by rename, and works on network drives.
class Watcher {
public:
    /// Call before reading the files, so that an edit during the work is not missed.
    void beginWork();
    /// Says which files the work read, or looked for.
    void watch(const std::set<std::filesystem::path>& files);
    /// True once a change has happened and the files have not changed again since the last call.
    bool settledAfterChange();

private:
    /// What is compared to tell whether a file has changed. A missing file's stamp is all zeros.
    struct Stamp {
        std::int64_t writeTime = 0;
        std::int64_t bytes = 0;
        std::int64_t inode = 0;
        std::int64_t statusChangeTime = 0;

        bool operator==(const Stamp&) const = default;
    };
    using Stamps = std::map<std::filesystem::path, Stamp>;

    static Stamp stampOf(const std::filesystem::path& file);
    Stamps currentStamps() const;

    Stamps whenRead_;
    Stamps atLastPoll_;
    std::filesystem::file_time_type workStart_;
};

}  // namespace kiln::system
