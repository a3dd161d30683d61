#include "system/locks.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace kiln::system {

FileLock::FileLock(const std::filesystem::path& file, Kind kind)
    : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0 && errno == EACCES) {
        descriptor_ = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    }
    const int operation = kind == Kind::Shared ? LOCK_SH : kind == Kind::Exclusive ? LOCK_EX : LOCK_EX | LOCK_NB;
    bool isHeld = false;
    do {
        isHeld = descriptor_ >= 0 && flock(descriptor_, operation) == 0;
    } while (!isHeld && descriptor_ >= 0 && errno == EINTR);
    isTaken_ = !isHeld && errno == EWOULDBLOCK;
}

FileLock::~FileLock() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
}

void touch(const std::filesystem::path& file) { utimensat(AT_FDCWD, file.c_str(), nullptr, 0); }

}  // namespace kiln::system
