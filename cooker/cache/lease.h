// How cooks and `gc` keep out of each other's way. A cook holds a lease, and touches each file before it relies on it.
// `gc` spares whatever was touched since the oldest lease began, and holds the cache's lock while it checks and removes
// a file. Touching takes the same lock, shared.
#pragma once

#include "cache/store.h"
#include "system/locks.h"

namespace kiln {

class Lease {
public:
    /// In a read-only cache the lease holds nothing, which is safe because `gc` cannot run there either.
    explicit Lease(const Store& store);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    /// Returns the start time of each lease that is still held, and removes the files of all others.
    static std::vector<std::filesystem::file_time_type> heldIn(const Store& store);

private:
    std::filesystem::path file_;
    std::optional<system::FileLock> lock_;
};

}  // namespace kiln
