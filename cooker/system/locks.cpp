#include "system/locks.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace kiln::system {
namespace {

/// Falls back to reading, because a file that belongs to another user can still be locked.
int openLockFile(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == EACCES) {
        return open(file.c_str(), O_RDONLY | O_CLOEXEC);
    }
    return descriptor;
}

int flockOperationFor(FileLock::Kind kind) {
    if (kind == FileLock::Kind::Shared) {
        return LOCK_SH;
    }
    if (kind == FileLock::Kind::Exclusive) {
        return LOCK_EX;
    }
    return LOCK_EX | LOCK_NB;
}

/// Tries again when a signal interrupts the wait. Returns false, with `errno` set, if locking fails.
bool acquireFileLock(int descriptor, FileLock::Kind kind) {
    while (flock(descriptor, flockOperationFor(kind)) != 0) {
        if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

}  // namespace

FileLock::FileLock(const std::filesystem::path& file, Kind kind) : descriptor_(openLockFile(file)) {
    if (descriptor_ < 0 || !acquireFileLock(descriptor_, kind)) {
        isTaken_ = errno == EWOULDBLOCK;
    }
}

FileLock::~FileLock() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
}

void touch(const std::filesystem::path& file) { utimensat(AT_FDCWD, file.c_str(), nullptr, 0); }

}  // namespace kiln::system
