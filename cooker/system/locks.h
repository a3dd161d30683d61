// Advisory locks, which the system takes back when a process ends, however it ends.
#pragma once

#include <cstdint>
#include <filesystem>

namespace kiln::system {

class FileLock {
public:
    enum class Kind : std::uint8_t { Shared, Exclusive, ExclusiveIfFree };

    /// Creates the file if its folder exists. It never throws: where no lock can be had, it holds none.
    FileLock(const std::filesystem::path& file, Kind kind);
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock();

    /// Whether another holder has kept it from being had.
    bool isTaken() const { return isTaken_; }

private:
    int descriptor_;

    bool isTaken_ = false;
};

/// Sets a file's modification time by the file system's own clock, if that is allowed.
void touch(const std::filesystem::path& file);

}  // namespace kiln::system
