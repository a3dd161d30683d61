// Checking a cache and keeping it small. Both are safe while cooks run.
#pragma once

#include "cache/inventory.h"

namespace kiln {

struct Damage {
    std::filesystem::path file;
    std::string problem;
};

struct Verified {
    std::size_t files = 0;
    std::vector<Damage> damage;
};

/// Reads every byte. With `repair` it removes damaged files and the entries that name them, so that the next cook
/// makes them again.
Verified verifyCache(const Store& store, bool repair);

struct Collected {
    std::size_t removedFiles = 0;
    std::uint64_t removedBytes = 0;
    std::uint64_t keptBytes = 0;
};

/// Removes the least recently used variants and records until the rest fits, and always removes the half-written
/// files of dead cooks. Files that a running cook uses stay, even if they exceed `maxBytes`.
Collected collectGarbage(const Store& store, std::uint64_t maxBytes);

}  // namespace kiln
