// How cooks and `gc` keep out of each other's way. A cook holds a lease, and touches each file before it relies on it.
// `gc` spares whatever was touched since the oldest lease began, and looks and removes under a lock that touching
// shares.
#pragma once

#include "cache/store.h"
#include "system/locks.h"

namespace kiln {

class Lease {
public:
    /// In a cache that cannot be written it is no lease, and no `gc` can run there either.
    explicit Lease(const Store& store);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    /// When each lease that is still held began.
    static std::vector<std::filesystem::file_time_type> heldIn(const Store& store);

private:
    std::filesystem::path file_;
    std::optional<system::FileLock> lock_;
};

}  // namespace kiln
