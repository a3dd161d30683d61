#include "system/watcher.h"

#include <sys/stat.h>

#include <utility>

namespace kiln::system {

namespace fs = std::filesystem;

Watcher::Stamp Watcher::stampOf(const fs::path& file) {
    struct stat status{};
    std::error_code absent;
    if (stat(file.c_str(), &status) != 0) {
        return {};
    }
    return {fs::last_write_time(file, absent).time_since_epoch().count(), status.st_size,
            static_cast<std::int64_t>(status.st_ino), status.st_ctime};
}

Watcher::Stamps Watcher::look() const {
    Stamps now;
    for (const auto& [file, stamp] : read_) {
        now[file] = stampOf(file);
    }
    return now;
}

void Watcher::beginWork() {
    constexpr std::chrono::milliseconds clockTick(10);
    began_ = fs::file_time_type::clock::now() - clockTick;
    read_ = look();
}

void Watcher::watch(const std::set<fs::path>& files) {
    std::erase_if(read_, [&](const auto& known) { return !files.contains(known.first); });
    for (const fs::path& file : files) {
        // A file that is new to us and was written meanwhile may have been read before that.
        std::error_code absent;
        read_.try_emplace(file, fs::last_write_time(file, absent) < began_ ? stampOf(file) : Stamp{-1});
    }
    lastSeen_ = read_;
}

bool Watcher::settledAfterChange() {
    const Stamps before = std::exchange(lastSeen_, look());
    return lastSeen_ != read_ && lastSeen_ == before;
}

}  // namespace kiln::system
