#include <malloc.h>

#include <set>
#include <thread>

#include "support/report.h"

namespace kiln::test {
namespace {

using runtime::Chunk;
using runtime::ChunkPlace;

void writeWorld(const Project& project) {
    project.write(
        "world.procGraph",
        graphOf(
            R"x("sheet": { "op": "mesh.grid", "size": 10, "cells": 8 }, "out": { "op": "geo.set", "in": "@sheet", "code": "position.y = 0.1 * rand(index, $chunk_z)" })x",
            R"("origin": ["$chunk_x * 10", 0, "$chunk_z * 10"], "lods": [{ "distance": 8, "auto": 0.5 }])",
            R"("inputs": { "chunk_x": { "type": "int", "default": 0 }, "chunk_z": { "type": "int", "default": 0 } })"));
}

}  // namespace

TEST_CASE("a flight of a thousand chunks loads only the leading edge, and holds its memory flat") {
    const Project project;
    writeWorld(project);
    REQUIRE(project.kiln("sweep -q world.procGraph --vary chunk_x=-1..1 --vary chunk_z=-1001..1").status == 0);
    std::vector<std::optional<ChunkPlace>> slots(9);
    std::size_t arrivals = 0;
    std::size_t departures = 0;
    int viewerChunk = 0;
    bool orderly = true;
    const auto onLoad = [&](const Chunk& chunk) {
        if (slots.at(chunk.slot) != chunk.place) {
            orderly = orderly && !slots.at(chunk.slot) && (viewerChunk == 0 || chunk.place.z == viewerChunk - 1);
            slots.at(chunk.slot) = chunk.place;
            ++arrivals;
        }
    };
    const auto onUnload = [&](const Chunk& chunk) {
        orderly = orderly && chunk.place.z == viewerChunk + 2;
        slots.at(chunk.slot).reset();
        ++departures;
    };
    auto streamer = runtime::ChunkStreamer::create(
        *runtime::Library::open(project.path(".kiln"), {.decodedBytes = 100'000}),
        {.asset = "world", .chunkSize = 10, .radius = 1, .onLoad = onLoad, .onUnload = onUnload});
    std::size_t earlyBytes = 0;
    for (viewerChunk = 0; viewerChunk >= -1000; --viewerChunk) {
        streamer->settle({0, 1, viewerChunk * 10.0});
        earlyBytes = viewerChunk == -100 ? mallinfo2().uordblks : earlyBytes;
    }
    CHECK(orderly);
    CHECK(arrivals == 9 + 3000);
    CHECK(departures == 3000);
    CHECK(mallinfo2().uordblks < earlyBytes + 100'000);
}

TEST_CASE(
    "chunks come nearest first, within the budget, at the level for their distance, and are cooked off the caller's "
    "thread") {
    const Project project;
    writeWorld(project);
    project.cookFile("world.procGraph");
    std::vector<ChunkPlace> order;
    std::vector<ChunkPlace> failed;
    std::set<std::thread::id> cooks;
    const auto cook = [&](ChunkPlace place, const runtime::Params&) {
        cooks.insert(std::this_thread::get_id());
        return place != ChunkPlace{2, 2} && project.kiln("cook world.procGraph -p chunk_x=" + std::to_string(place.x) +
                                                         " -p chunk_z=" + std::to_string(place.z))
                                                    .status == 0;
    };
    const auto library = runtime::Library::open(project.path(".kiln"));
    auto streamer = runtime::ChunkStreamer::create(
        *library, {.asset = "world",
                   .chunkSize = 10,
                   .radius = 2,
                   .loadsPerUpdate = 2,
                   .onLoad = [&](const Chunk& chunk) { order.push_back(chunk.place); },
                   .onError = [&](ChunkPlace place, const runtime::Error&) { failed.push_back(place); },
                   .onMissing = cook});
    for (int update = 0; update < 20'000 && order.size() + failed.size() < 25; ++update) {
        const std::size_t before = order.size();
        streamer->update({0, 1, 0});
        REQUIRE(order.size() - before <= 2);
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    CHECK(order.size() == 24);
    CHECK(std::ranges::is_sorted(order, {}, [](ChunkPlace place) { return place.x * place.x + place.z * place.z; }));
    CHECK(failed == std::vector<ChunkPlace>{{2, 2}});
    CHECK(cooks.size() == 1);
    CHECK(!cooks.contains(std::this_thread::get_id()));
    const auto levelAt = [&](ChunkPlace place) {
        std::size_t level = 9;
        streamer->forEachChunk(
            [&](const Chunk& chunk) { level = chunk.place == place ? chunk.layers.at(0).level : level; });
        return level;
    };
    CHECK(levelAt({1, 0}) == 0);
    CHECK(levelAt({2, 0}) == 1);
    streamer->settle({-4, 1, 0});
    CHECK(levelAt({1, 0}) == 1);
    CHECK(runtime::ChunkStreamer::create(*library, {.asset = "world"}).error().code == runtime::ErrorCode::BadArgument);
}

}  // namespace kiln::test
