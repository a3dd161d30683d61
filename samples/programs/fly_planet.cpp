// Flies an autopilot across the `planet` sample at sixty updates a second, and has each chunk cooked when it first
// comes into range. It links nothing but the loader:
//
//   fly_planet KILN PLANET.procGraph CACHE [SECONDS]
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <thread>

#include "kiln/runtime.h"

namespace {

namespace runtime = kiln::runtime;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr int updatesPerSecond = 60;
constexpr std::chrono::microseconds updateInterval(16'667);

struct FlightCounts {
    std::atomic<int> cooks = 0;  ///< This count is atomic because the streamer's loading thread raises it.
    int loads = 0;
    int unloads = 0;
    int failures = 0;
};

void printError(const runtime::Error& error) { std::cerr << "fly_planet: " << error.message << "\n"; }

std::string quoteForShell(const std::string& word) {
    std::string quoted = "'";
    for (const char letter : word) {
        if (letter == '\'') {
            // This ends the quoted text, adds an escaped quote, and starts quoted text again.
            quoted += "'\\''";
        } else {
            quoted += letter;
        }
    }
    return quoted + "'";
}

/// Runs the `kiln` program for one chunk, and returns whether it succeeded.
bool cookChunk(const std::string& cookCommand, runtime::ChunkPlace place) {
    std::string command = cookCommand;
    command += " -p chunk_x=" + std::to_string(place.x);
    command += " -p chunk_z=" + std::to_string(place.z);
    return std::system(command.c_str()) == 0;
}

/// A game would upload a chunk's meshes in `onLoad` and free them in `onUnload`. This program only counts the calls.
runtime::ChunkOptions planetChunkOptions(const std::string& cookCommand, FlightCounts& counts) {
    runtime::ChunkOptions options{.asset = "planet", .chunkSize = 46, .radius = 3};
    options.onLoad = [&counts](const runtime::Chunk&) { ++counts.loads; };
    options.onUnload = [&counts](const runtime::Chunk&) { ++counts.unloads; };
    options.onError = [&counts](runtime::ChunkPlace, const runtime::Error& error) {
        printError(error);
        ++counts.failures;
    };

    // The streamer calls this on its loading thread, so a slow cook does not hold up the flight.
    options.onMissing = [&counts, cookCommand](runtime::ChunkPlace place, const runtime::Params&) {
        ++counts.cooks;
        return cookChunk(cookCommand, place);
    };
    return options;
}

/// The autopilot flies level along -Z, and weaves from side to side.
std::array<double, 3> autopilotPosition(double seconds) {
    constexpr double weaveWidth = 120;
    constexpr double weaveSecondsPerRadian = 5;
    constexpr double altitude = 45;
    constexpr double speed = 90;
    return {weaveWidth * std::sin(seconds / weaveSecondsPerRadian), altitude, -speed * seconds};
}

void printFilledSlots(const runtime::ChunkStreamer& streamer, int seconds) {
    int loadedChunks = 0;
    streamer.forEachChunk([&](const runtime::Chunk&) { ++loadedChunks; });
    std::cout << seconds << " s: " << loadedChunks << " of " << streamer.slotCount() << " slots filled\n";
}

/// Returns how long the slowest update took.
Milliseconds fly(runtime::ChunkStreamer& streamer, double flightSeconds) {
    // The first chunks are loaded before the flight starts, as they would be behind a loading screen.
    streamer.settle(autopilotPosition(0));

    Milliseconds slowestUpdate(0);
    for (int update = 1; update <= flightSeconds * updatesPerSecond; ++update) {
        const double seconds = static_cast<double>(update) / updatesPerSecond;
        const Clock::time_point startTime = Clock::now();
        streamer.update(autopilotPosition(seconds));
        const Milliseconds updateTime = Clock::now() - startTime;
        slowestUpdate = std::max(slowestUpdate, updateTime);

        if (update % updatesPerSecond == 0) {
            printFilledSlots(streamer, update / updatesPerSecond);
        }
        std::this_thread::sleep_until(startTime + updateInterval);
    }
    return slowestUpdate;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 4) {
        std::cerr << "usage: fly_planet KILN PLANET.procGraph CACHE [SECONDS]\n";
        return 2;
    }
    const std::string kilnProgram = argv[1];
    const std::string graphFile = argv[2];
    const std::string cacheFolder = argv[3];
    double flightSeconds = 10;
    if (argc > 4) {
        flightSeconds = std::strtod(argv[4], nullptr);
    }

    // The cache may be empty, but its folder must exist. If it cannot be made, opening the library reports that.
    std::error_code ignored;
    std::filesystem::create_directories(cacheFolder, ignored);
    const runtime::Result<runtime::Library> library = runtime::Library::open(cacheFolder);
    if (!library) {
        printError(library.error());
        return 1;
    }

    const std::string cookCommand = quoteForShell(kilnProgram) + " cook --quiet " + quoteForShell(graphFile) +
                                    " --cache " + quoteForShell(cacheFolder);
    FlightCounts counts;
    runtime::Result<runtime::ChunkStreamer> streamer =
        runtime::ChunkStreamer::create(*library, planetChunkOptions(cookCommand, counts));
    if (!streamer) {
        printError(streamer.error());
        return 1;
    }

    const Milliseconds slowestUpdate = fly(*streamer, flightSeconds);
    std::cout << counts.cooks << " chunks cooked, " << counts.loads << " loads, " << counts.unloads
              << " unloads; the slowest update took " << slowestUpdate.count() << " ms\n";
    return counts.failures == 0 ? 0 : 1;
}
