#include "kiln/runtime/chunk_streamer.h"

#include <algorithm>
#include <cmath>

#include "chunk_loader.h"
#include "failure.h"

namespace kiln::runtime {

class ChunkStreamer::State {
public:
    State(Library library, ChunkOptions options)
        : options_(std::move(options)),
          side_(2 * options_.radius + 1),
          slots_(static_cast<std::size_t>(side_) * static_cast<std::size_t>(side_)),
          loader_(std::move(library), options_) {}

    /// Returns whether loads are under way.
    bool update(const Viewer& viewer) {
        moveTo({nearestChunk(viewer[0]), nearestChunk(viewer[2])});
        for (ChunkLoader::Loaded& loaded : loader_.takeFinished()) {
            --underWay_;
            deliver(loaded);
        }
        while (underWay_ < options_.loadsPerUpdate) {
            Slot* next = mostWanted(viewer);
            if (next == nullptr) {
                break;
            }
            next->loading = true;
            ++underWay_;
            loader_.request(*next->place, viewer);
        }
        return underWay_ > 0;
    }

    void waitForOne() { loader_.waitForOne(); }
    std::size_t slotCount() const { return slots_.size(); }

    void forEachChunk(const std::function<void(const Chunk&)>& visit) const {
        for (const Slot& slot : slots_) {
            if (slot.chunk) {
                visit(*slot.chunk);
            }
        }
    }

private:
    struct Slot {
        std::optional<ChunkPlace> place;
        std::optional<Chunk> chunk;
        bool loading = false;
        bool failed = false;
    };

    std::int32_t nearestChunk(double coordinate) const {
        const double chunk = std::floor(coordinate / options_.chunkSize + 0.5);
        return std::isnan(chunk) ? 0 : static_cast<std::int32_t>(std::clamp(chunk, -2e9, 2e9));
    }

    /// The pool wraps around, so the chunk that enters on one side takes the slot of the one that leaves on the other.
    std::size_t slotOf(ChunkPlace place) const {
        const auto wrapped = [this](std::int32_t chunk) {
            return static_cast<std::size_t>((chunk % side_ + side_) % side_);
        };
        return wrapped(place.z) * static_cast<std::size_t>(side_) + wrapped(place.x);
    }

    void moveTo(ChunkPlace centre) {
        for (std::int32_t z = centre.z - options_.radius; z <= centre.z + options_.radius; ++z) {
            for (std::int32_t x = centre.x - options_.radius; x <= centre.x + options_.radius; ++x) {
                Slot& slot = slots_[slotOf({x, z})];
                if (slot.place == ChunkPlace{x, z}) {
                    continue;
                }
                if (slot.chunk && options_.onUnload) {
                    options_.onUnload(*slot.chunk);
                }
                slot = {ChunkPlace{x, z}, std::nullopt};
            }
        }
    }

    void deliver(ChunkLoader::Loaded& loaded) {
        Slot& slot = slots_[slotOf(loaded.place)];
        if (slot.place != loaded.place || !slot.loading) {
            return;  // It left the range on the way.
        }
        slot.loading = false;
        slot.failed = !loaded.chunk;
        if (slot.failed && options_.onError) {
            options_.onError(loaded.place, loaded.chunk.error());
        }
        if (!slot.failed) {
            slot.chunk = std::move(*loaded.chunk);
            slot.chunk->slot = slotOf(loaded.place);
            if (options_.onLoad) {
                options_.onLoad(*slot.chunk);
            }
        }
    }

    /// The nearest slot that has no chunk, or has it at the wrong levels.
    Slot* mostWanted(const Viewer& viewer) {
        const auto isStale = [&](const Chunk::Layer& layer) { return layer.level != levelFor(*layer.output, viewer); };
        Slot* nearest = nullptr;
        double least = 0;
        for (Slot& slot : slots_) {
            const double across = slot.place->x * options_.chunkSize - viewer[0];
            const double along = slot.place->z * options_.chunkSize - viewer[2];
            const double distance = across * across + along * along;
            if ((nearest == nullptr || distance < least) && !slot.loading && !slot.failed &&
                (!slot.chunk || std::ranges::any_of(slot.chunk->layers, isStale))) {
                nearest = &slot;
                least = distance;
            }
        }
        return nearest;
    }

    ChunkOptions options_;
    std::int32_t side_;
    std::vector<Slot> slots_;
    std::size_t underWay_ = 0;
    ChunkLoader loader_;
};

Result<ChunkStreamer> ChunkStreamer::create(Library library, ChunkOptions options) {
    constexpr int largestRadius = 256;
    if (!std::isnormal(options.chunkSize) || options.chunkSize < 0 || options.radius < 0 ||
        options.radius > largestRadius || options.loadsPerUpdate == 0) {
        return Error{ErrorCode::BadArgument,
                     "a streamer needs a chunk size above 0, a radius from 0 to 256 and at least one load an update"};
    }
    return guarded([&] { return ChunkStreamer(std::make_shared<State>(std::move(library), std::move(options))); });
}

void ChunkStreamer::update(const Viewer& viewer) { state_->update(viewer); }

void ChunkStreamer::settle(const Viewer& viewer) {
    while (state_->update(viewer)) {
        state_->waitForOne();
    }
}

void ChunkStreamer::forEachChunk(const std::function<void(const Chunk&)>& visit) const { state_->forEachChunk(visit); }
std::size_t ChunkStreamer::slotCount() const { return state_->slotCount(); }

}  // namespace kiln::runtime
