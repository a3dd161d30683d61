#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "kiln/runtime/chunk_streamer.h"

namespace kiln::runtime {

using Viewer = std::array<double, 3>;

/// The level of an output for a viewer's distance from its bounds.
std::size_t levelFor(const Output& output, const Viewer& viewer);

/// Loads chunks on its own thread, in the order in which they are asked for.
class ChunkLoader {
public:
    struct Loaded {
        ChunkPlace place;
        Result<Chunk> chunk;
    };

    /// The options must outlive it.
    ChunkLoader(Library library, const ChunkOptions& options);
    ChunkLoader(const ChunkLoader&) = delete;
    ChunkLoader& operator=(const ChunkLoader&) = delete;
    /// Waits for the load that is under way, and drops the others.
    ~ChunkLoader();

    void request(ChunkPlace place, const Viewer& viewer);
    std::vector<Loaded> takeFinished();
    /// Something must have been requested and not yet taken.
    void waitForOne();

private:
    void run();
    Chunk load(ChunkPlace place, const Viewer& viewer) const;
    Result<Chunk> read(ChunkPlace place, const Params& params, const Viewer& viewer) const;

    Library library_;
    const ChunkOptions* options_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::pair<ChunkPlace, Viewer>> requests_;
    std::vector<Loaded> finished_;
    bool stopping_ = false;
    std::thread thread_;
};

}  // namespace kiln::runtime
