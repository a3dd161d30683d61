#include "system/watcher.h"

#include <sys/stat.h>

#include <chrono>
#include <utility>

namespace kiln::system {

namespace fs = std::filesystem;

Watcher::Stamp Watcher::stampOf(const fs::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) {
        return {};
    }
    std::error_code ignored;
    const fs::file_time_type writeTime = fs::last_write_time(file, ignored);
    return {.writeTime = writeTime.time_since_epoch().count(),
            .bytes = status.st_size,
            .inode = static_cast<std::int64_t>(status.st_ino),
            .statusChangeTime = status.st_ctime};
}

Watcher::Stamps Watcher::currentStamps() const {
    Stamps stamps;
    for (const auto& [file, oldStamp] : whenRead_) {
        stamps[file] = stampOf(file);
    }
    return stamps;
}

void Watcher::beginWork() {
    // File times come from a coarse clock, which may lag behind the precise one by a tick.
    constexpr std::chrono::milliseconds clockTick(10);
    workStart_ = fs::file_time_type::clock::now() - clockTick;
    whenRead_ = currentStamps();
}

void Watcher::watch(const std::set<fs::path>& files) {
    std::erase_if(whenRead_, [&](const auto& entry) { return !files.contains(entry.first); });

    for (const fs::path& file : files) {
        if (whenRead_.contains(file)) {
            continue;
        }
        std::error_code ignored;
        if (fs::last_write_time(file, ignored) < workStart_) {
            whenRead_[file] = stampOf(file);
        } else {
            // The work may have read this file before its last write. A stamp that no file has marks it as changed.
            whenRead_[file] = {.writeTime = -1};
        }
    }
    atLastPoll_ = whenRead_;
}

bool Watcher::settledAfterChange() {
    Stamps current = currentStamps();
    const bool hasChanged = current != whenRead_;
    const bool hasSettled = current == atLastPoll_;
    atLastPoll_ = std::move(current);
    return hasChanged && hasSettled;
}

}  // namespace kiln::system
