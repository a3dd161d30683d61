#include "chunk_loader.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "failure.h"

namespace kiln::runtime {

std::size_t levelFor(const Output& output, const Viewer& viewer) {
    double squared = 0;
    for (std::size_t axis = 0; output.bounds && axis < 3; ++axis) {
        const double local = viewer[axis] - output.origin[axis];
        const double outside = std::max({output.bounds->min[axis] - local, local - output.bounds->max[axis], 0.0});
        squared += outside * outside;
    }
    return output.levelAt(static_cast<float>(std::sqrt(squared)));
}

ChunkLoader::ChunkLoader(Library library, const ChunkOptions& options)
    : library_(std::move(library)), options_(&options), thread_([this] { run(); }) {}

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
    requests_.emplace_back(place, viewer);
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

void ChunkLoader::run() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [this] { return stopping_ || !requests_.empty(); });
        if (stopping_) {
            return;
        }
        const auto request = requests_.front();
        requests_.pop_front();
        lock.unlock();
        Result<Chunk> chunk = guarded([&] { return load(request.first, request.second); });
        lock.lock();
        finished_.push_back({request.first, std::move(chunk)});
        changed_.notify_all();
    }
}

Result<Chunk> ChunkLoader::read(ChunkPlace place, const Params& params, const Viewer& viewer) const {
    const Result<Asset> asset = library_.find(options_->asset, params);
    if (!asset) {
        return asset.error();
    }
    Chunk chunk{place, 0, *asset, {}};
    for (const Output& output : chunk.asset.outputs()) {
        if (output.kind == OutputKind::Image) {
            continue;
        }
        const std::size_t level = levelFor(output, viewer);
        const Result<FramePtr> frame = chunk.asset.frame(output.name, 0, level);
        if (!frame) {
            return frame.error();
        }
        chunk.layers.push_back({&output, level, *frame});
    }
    return chunk;
}

Chunk ChunkLoader::load(ChunkPlace place, const Viewer& viewer) const {
    Params params = options_->params;
    params["chunk_x"] = place.x;
    params["chunk_z"] = place.z;
    Result<Chunk> chunk = read(place, params, viewer);
    const bool cookingHelps =
        !chunk && (chunk.error().code == ErrorCode::NotFound || chunk.error().code == ErrorCode::Damaged);
    if (cookingHelps && options_->onMissing && options_->onMissing(place, params)) {
        chunk = read(place, params, viewer);
    }
    return unwrapped(std::move(chunk));
}

}  // namespace kiln::runtime
