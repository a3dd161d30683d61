// Flies an autopilot across the `planet` sample at sixty updates a second, and has each chunk cooked when it first
// comes into range. It links nothing but the loader:
//
//   fly_planet KILN PLANET.procGraph CACHE [SECONDS]
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "kiln/runtime.h"

namespace {

namespace runtime = kiln::runtime;
using Clock = std::chrono::steady_clock;

std::string quoted(const std::string& word) {
    std::string text = "'";
    for (const char letter : word) {
        text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    }
    return text + "'";
}

std::array<double, 3> autopilot(double seconds) { return {120 * std::sin(seconds / 5), 45, -90 * seconds}; }

}  // namespace

int main(int count, char** arguments) {
    if (count < 4) {
        std::cerr << "usage: fly_planet KILN PLANET.procGraph CACHE [SECONDS]\n";
        return 2;
    }
    const std::string cook =
        quoted(arguments[1]) + " cook --quiet " + quoted(arguments[2]) + " --cache " + quoted(arguments[3]);
    const double duration = count > 4 ? std::strtod(arguments[4], nullptr) : 10;
    std::error_code ignored;
    std::filesystem::create_directories(arguments[3], ignored);
    const auto library = runtime::Library::open(arguments[3]);

    std::atomic<int> cooked = 0;
    int loads = 0;
    int unloads = 0;
    int failures = 0;
    const runtime::ChunkOptions options{
        .asset = "planet",
        .chunkSize = 46,
        .radius = 3,
        .onLoad = [&](const runtime::Chunk&) { ++loads; },
        .onUnload = [&](const runtime::Chunk&) { ++unloads; },
        .onError =
            [&](runtime::ChunkPlace, const runtime::Error& error) {
                std::cerr << "fly_planet: " << error.message << "\n";
                ++failures;
            },
        .onMissing =
            [&](runtime::ChunkPlace place, const runtime::Params&) {
                ++cooked;
                return std::system(
                           (cook + " -p chunk_x=" + std::to_string(place.x) + " -p chunk_z=" + std::to_string(place.z))
                               .c_str()) == 0;
            },
    };
    auto streamer = library ? runtime::ChunkStreamer::create(*library, options) : library.error();
    if (!streamer) {
        std::cerr << "fly_planet: " << streamer.error().message << "\n";
        return 1;
    }

    streamer->settle(autopilot(0));
    std::chrono::duration<double, std::milli> slowest{0};
    for (int frame = 1; frame <= duration * 60; ++frame) {
        const auto started = Clock::now();
        streamer->update(autopilot(frame / 60.0));
        slowest = std::max<decltype(slowest)>(slowest, Clock::now() - started);
        if (frame % 60 == 0) {
            int resident = 0;
            streamer->forEachChunk([&](const runtime::Chunk&) { ++resident; });
            std::cout << frame / 60 << " s: " << resident << " of " << streamer->slotCount() << " slots filled\n";
        }
        std::this_thread::sleep_until(started + std::chrono::microseconds(16'667));
    }
    std::cout << cooked << " chunks cooked, " << loads << " loads, " << unloads << " unloads; the slowest update took "
              << slowest.count() << " ms\n";
    return failures == 0 ? 0 : 1;
}
