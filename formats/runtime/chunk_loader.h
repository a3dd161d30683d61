// The loading thread of a ChunkStreamer.
#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "kiln/runtime/chunk_streamer.h"

namespace kiln::runtime {

/// The viewer's position in the world.
using Viewer = std::array<double, 3>;

/// The level of an output that suits the viewer's distance from the output's bounds.
std::size_t levelForViewer(const Output& output, const Viewer& viewer);

/// Loads chunks on its own thread, in the order in which they are asked for.
class ChunkLoader {
public:
    struct Loaded {
        ChunkPlace place;
        Result<Chunk> chunk;
    };

    /// The options must outlive the loader.
    ChunkLoader(Library library, const ChunkOptions& options);
    ChunkLoader(const ChunkLoader&) = delete;
    ChunkLoader& operator=(const ChunkLoader&) = delete;
    /// Waits for the load that is under way, and drops the other requests.
    ~ChunkLoader();

    void request(ChunkPlace place, const Viewer& viewer);
    std::vector<Loaded> takeFinished();
    /// Blocks until a load has finished. A chunk must have been requested and not yet taken.
    void waitForOne();

private:
    struct Request {
        ChunkPlace place;
        Viewer viewer;
    };

    void serveRequests();
    /// Reads a chunk. If it is missing or damaged, lets the host cook it and then reads it again.
    Chunk readOrCook(const Request& wanted) const;
    Result<Chunk> readChunk(const Request& wanted, const Params& params) const;

    Library library_;
    const ChunkOptions* options_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Request> requests_;
    std::vector<Loaded> finished_;
    bool stopping_ = false;
    std::thread thread_;  ///< The thread comes last, because it uses the other members as soon as it starts.
};

}  // namespace kiln::runtime
