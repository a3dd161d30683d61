// Advisory locks, which the system takes back when a process ends, however it ends.
#pragma once

#include <cstdint>
#include <filesystem>

namespace kiln::system {

class FileLock {
public:
    enum class Kind : std::uint8_t { Shared, Exclusive, ExclusiveIfFree };

    /// Creates the file if its folder exists. It never throws: if locking fails, the object holds no lock.
    FileLock(const std::filesystem::path& file, Kind kind);
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock();

    /// Whether locking failed because someone else holds the lock.
    bool isTaken() const { return isTaken_; }

private:
    int descriptor_;
    bool isTaken_ = false;
};

/// Sets a file's modification time by the file system's own clock, if that is allowed.
void touch(const std::filesystem::path& file);

}  // namespace kiln::system
