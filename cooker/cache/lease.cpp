#include "cache/lease.h"

#include <fmt/core.h>

#include <random>

namespace kiln {

namespace fs = std::filesystem;
using Kind = system::FileLock::Kind;

Lease::Lease(const Store& store) {
    // Machines that share a cache may use the same process ids.
    std::random_device random;
    file_ = store.scratchFolder() / fmt::format("{:08x}{:08x}.lease", random(), random());
    std::error_code readOnly;
    fs::create_directories(store.scratchFolder(), readOnly);
    const system::FileLock awayFromGc(store.lockFile(), Kind::Shared);
    lock_.emplace(file_, Kind::Exclusive);
}

Lease::~Lease() {
    std::error_code absent;
    fs::remove(file_, absent);
}

std::vector<fs::file_time_type> Lease::heldIn(const Store& store) {
    std::vector<fs::file_time_type> held;
    std::error_code gone;
    for (const auto& item : fs::directory_iterator(store.scratchFolder(), gone)) {
        if (item.path().extension() != ".lease") {
            continue;
        }
        const auto began = item.last_write_time(gone);
        if (!gone && system::FileLock(item.path(), Kind::ExclusiveIfFree).isTaken()) {
            held.push_back(began);
        } else {
            fs::remove(item.path(), gone);
        }
    }
    return held;
}

}  // namespace kiln
