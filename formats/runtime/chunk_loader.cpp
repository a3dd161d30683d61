#include "chunk_loader.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "failure.h"

namespace kiln::runtime {
namespace {

/// The distance is 0 inside the bounds, and for an output that has none.
double distanceToBounds(const Output& output, const Viewer& viewer) {
    if (!output.bounds) {
        return 0;
    }

    double squaredDistance = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double local = viewer[axis] - output.origin[axis];
        const double below = output.bounds->min[axis] - local;
        const double above = local - output.bounds->max[axis];
        const double outside = std::max({below, above, 0.0});
        squaredDistance += outside * outside;
    }
    return std::sqrt(squaredDistance);
}

bool cookingCanMend(const Error& error) {
    return error.code == ErrorCode::NotFound || error.code == ErrorCode::Damaged;
}

}  // namespace

std::size_t levelForViewer(const Output& output, const Viewer& viewer) {
    return output.levelAt(static_cast<float>(distanceToBounds(output, viewer)));
}

ChunkLoader::ChunkLoader(Library library, const ChunkOptions& options)
    : library_(std::move(library)), options_(&options), thread_([this] { serveRequests(); }) {}

ChunkLoader::~ChunkLoader() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void ChunkLoader::request(ChunkPlace place, const Viewer& viewer) {
    const std::lock_guard lock(mutex_);
    requests_.push_back({place, viewer});
    changed_.notify_all();
}

std::vector<ChunkLoader::Loaded> ChunkLoader::takeFinished() {
    const std::lock_guard lock(mutex_);
    return std::exchange(finished_, {});
}

void ChunkLoader::waitForOne() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !finished_.empty(); });
}

void ChunkLoader::serveRequests() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [this] { return stopping_ || !requests_.empty(); });
        if (stopping_) {
            return;
        }
        const Request wanted = requests_.front();
        requests_.pop_front();

        lock.unlock();
        Result<Chunk> chunk = guarded([&] { return readOrCook(wanted); });
        lock.lock();

        finished_.push_back({wanted.place, std::move(chunk)});
        changed_.notify_all();
    }
}

Chunk ChunkLoader::readOrCook(const Request& wanted) const {
    Params params = options_->params;
    params["chunk_x"] = wanted.place.x;
    params["chunk_z"] = wanted.place.z;

    Result<Chunk> chunk = readChunk(wanted, params);
    if (!chunk && cookingCanMend(chunk.error()) && options_->onMissing) {
        const bool wasCooked = options_->onMissing(wanted.place, params);
        if (wasCooked) {
            chunk = readChunk(wanted, params);
        }
    }
    return unwrapped(std::move(chunk));
}

Result<Chunk> ChunkLoader::readChunk(const Request& wanted, const Params& params) const {
    const Result<Asset> asset = library_.find(options_->asset, params);
    if (!asset) {
        return asset.error();
    }

    Chunk chunk{.place = wanted.place, .asset = *asset};
    for (const Output& output : chunk.asset.outputs()) {
        if (output.kind == OutputKind::Image) {
            continue;
        }
        const std::size_t level = levelForViewer(output, wanted.viewer);
        const Result<FramePtr> frame = chunk.asset.frame(output.name, /*frame=*/0, level);
        if (!frame) {
            return frame.error();
        }
        chunk.layers.push_back({.output = &output, .level = level, .frame = *frame});
    }
    return chunk;
}

}  // namespace kiln::runtime
