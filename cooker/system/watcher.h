#pragma once

#include <array>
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
    /// True once a change has happened and the files have stood still since the last call.
    bool settledAfterChange();

private:
    using Stamp = std::array<std::int64_t, 4>;
    using Stamps = std::map<std::filesystem::path, Stamp>;

    static Stamp stampOf(const std::filesystem::path& file);
    Stamps look() const;

    Stamps read_;
    Stamps lastSeen_;
    std::filesystem::file_time_type began_;
};

}  // namespace kiln::system
