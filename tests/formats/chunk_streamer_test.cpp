// Tests the loader's streaming of a world's chunks around a viewer.
#include <fmt/core.h>
#include <malloc.h>

#include <optional>
#include <set>
#include <thread>

#include "support/report.h"

namespace kiln::test {
namespace {

using runtime::Chunk;
using runtime::ChunkPlace;

/// A world of chunks that are 10 m wide, and that have a coarser level from 8 m away.
void writeChunkedWorld(const Project& project) {
    const std::string nodes = R"x(
        "sheet": { "op": "mesh.grid", "size": 10, "cells": 8 },
        "out": { "op": "geo.set", "in": "@sheet", "code": "position.y = 0.1 * rand(index, $chunk_z)" })x";
    const std::string outputKeys = R"(
        "origin": ["$chunk_x * 10", 0, "$chunk_z * 10"],
        "lods": [{ "distance": 8, "auto": 0.5 }])";
    const std::string inputs = R"("inputs": {
        "chunk_x": { "type": "int", "default": 0 },
        "chunk_z": { "type": "int", "default": 0 } })";
    project.write("world.procGraph", graphOf(nodes, outputKeys, inputs));
}

/// Follows the chunks that come and go while a viewer flies along -Z, with a radius of one chunk.
struct FlightLog {
    void onLoad(const Chunk& chunk) {
        std::optional<ChunkPlace>& slot = slots.at(chunk.slot);
        const bool onlyChangedLevel = slot == chunk.place;
        if (onlyChangedLevel) {
            return;
        }

        const bool isExpected = viewerChunk == 0 || chunk.place.z == viewerChunk - 1;
        if (slot.has_value() || !isExpected) {
            isOrderly = false;
        }
        slot = chunk.place;
        ++arrivals;
    }

    void onUnload(const Chunk& chunk) {
        if (chunk.place.z != viewerChunk + 2) {
            isOrderly = false;
        }
        slots.at(chunk.slot).reset();
        ++departures;
    }

    int viewerChunk = 0;
    std::array<std::optional<ChunkPlace>, 9> slots;
    std::size_t arrivals = 0;
    std::size_t departures = 0;
    /// Chunks have arrived only in free slots at the leading edge, and have left only at the trailing edge.
    bool isOrderly = true;
};

std::size_t heapBytesInUse() { return mallinfo2().uordblks; }

int squaredChunkDistance(ChunkPlace place) { return place.x * place.x + place.z * place.z; }

/// The level at which a chunk is loaded, if it is loaded.
std::optional<std::size_t> levelOfChunk(const runtime::ChunkStreamer& streamer, ChunkPlace place) {
    std::optional<std::size_t> level;
    streamer.forEachChunk([&](const Chunk& chunk) {
        if (chunk.place == place) {
            level = chunk.layers.at(0).level;
        }
    });
    return level;
}

}  // namespace

TEST_CASE("a flight of a thousand chunks loads only the leading edge, and holds its memory flat") {
    const Project project;
    writeChunkedWorld(project);
    REQUIRE(project.kiln("sweep -q world.procGraph --vary chunk_x=-1..1 --vary chunk_z=-1001..1").status == 0);

    FlightLog flight;
    const auto library = runtime::Library::open(project.path(".kiln"), {.decodedBytes = 100'000});
    const runtime::ChunkOptions options{.asset = "world",
                                        .chunkSize = 10,
                                        .radius = 1,
                                        .onLoad = [&](const Chunk& chunk) { flight.onLoad(chunk); },
                                        .onUnload = [&](const Chunk& chunk) { flight.onUnload(chunk); }};
    auto streamer = runtime::ChunkStreamer::create(*library, options);

    std::size_t earlyBytes = 0;
    for (int z = 0; z >= -1000; --z) {
        flight.viewerChunk = z;
        streamer->settle({0, 1, z * 10.0});
        if (z == -100) {
            earlyBytes = heapBytesInUse();
        }
    }
    CHECK(flight.isOrderly);
    CHECK(flight.arrivals == 9 + 3000);
    CHECK(flight.departures == 3000);
    CHECK(heapBytesInUse() < earlyBytes + 100'000);
}

TEST_CASE(
    "chunks come nearest first, within the budget, at the level for their distance, and are cooked off the caller's "
    "thread") {
    const Project project;
    writeChunkedWorld(project);
    project.cookFile("world.procGraph");
    std::vector<ChunkPlace> order;
    std::vector<ChunkPlace> failed;
    std::set<std::thread::id> cookingThreads;

    // Every chunk can be cooked but the one at (2, 2).
    const auto cookChunk = [&](ChunkPlace place, const runtime::Params&) {
        cookingThreads.insert(std::this_thread::get_id());
        if (place == ChunkPlace{2, 2}) {
            return false;
        }

        const Run run = project.kiln(fmt::format("cook world.procGraph -p chunk_x={} -p chunk_z={}", place.x, place.z));
        return run.status == 0;
    };
    const runtime::ChunkOptions options{
        .asset = "world",
        .chunkSize = 10,
        .radius = 2,
        .loadsPerUpdate = 2,
        .onLoad = [&](const Chunk& chunk) { order.push_back(chunk.place); },
        .onError = [&](ChunkPlace place, const runtime::Error&) { failed.push_back(place); },
        .onMissing = cookChunk};
    const runtime::Library library = project.library();
    auto streamer = runtime::ChunkStreamer::create(library, options);

    for (int update = 0; update < 20'000 && order.size() + failed.size() < 25; ++update) {
        const std::size_t before = order.size();
        streamer->update({0, 1, 0});
        REQUIRE(order.size() - before <= 2);

        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    CHECK(order.size() == 24);
    CHECK(std::ranges::is_sorted(order, {}, squaredChunkDistance));
    CHECK(failed == std::vector<ChunkPlace>{{2, 2}});
    CHECK(cookingThreads.size() == 1);
    CHECK(!cookingThreads.contains(std::this_thread::get_id()));
    CHECK(levelOfChunk(*streamer, {1, 0}) == 0U);
    CHECK(levelOfChunk(*streamer, {2, 0}) == 1U);

    streamer->settle({-4, 1, 0});
    CHECK(levelOfChunk(*streamer, {1, 0}) == 1U);

    const auto withoutChunkSize = runtime::ChunkStreamer::create(library, {.asset = "world"});
    CHECK(withoutChunkSize.error().code == runtime::ErrorCode::BadArgument);
}

}  // namespace kiln::test
