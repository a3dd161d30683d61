#include "cache/lease.h"

#include <fmt/core.h>

#include <random>

namespace kiln {
namespace {

namespace fs = std::filesystem;

bool isLeaseFileLocked(const fs::path& file) {
    const system::FileLock attempt(file, system::FileLock::Kind::ExclusiveIfFree);
    return attempt.isTaken();
}

}  // namespace

Lease::Lease(const Store& store) {
    // The name is random because machines that share a cache may use the same process ids.
    std::random_device device;
    file_ = store.scratchFolder() / fmt::format("{:08x}{:08x}.lease", device(), device());

    std::error_code ignored;
    fs::create_directories(store.scratchFolder(), ignored);

    // The cache's lock keeps `gc` from seeing the new file before it is locked, and removing it as abandoned.
    const system::FileLock cacheLock(store.lockFile(), system::FileLock::Kind::Shared);
    lock_.emplace(file_, system::FileLock::Kind::Exclusive);
}

Lease::~Lease() {
    std::error_code ignored;
    fs::remove(file_, ignored);
}

std::vector<fs::file_time_type> Lease::heldIn(const Store& store) {
    std::vector<fs::file_time_type> startTimes;
    std::error_code error;
    for (const fs::directory_entry& item : fs::directory_iterator(store.scratchFolder(), error)) {
        if (item.path().extension() != ".lease") {
            continue;
        }
        const fs::file_time_type startTime = item.last_write_time(error);
        if (!error && isLeaseFileLocked(item.path())) {
            startTimes.push_back(startTime);
        } else {
            fs::remove(item.path(), error);
        }
    }
    return startTimes;
}

}  // namespace kiln
