// A game's worst minute at sixty updates a second: eight guns on full auto, while a rock field and a valley are edited
// and cooked again in the background. SPEED runs the scene's clock that many times as fast.
//
//   bench_mixed SAMPLES CACHE [SECONDS] [SPEED]
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "bench_scene.h"
#include "kiln/cooker.h"

namespace {

namespace runtime = kiln::runtime;
using Clock = std::chrono::steady_clock;

constexpr double updatesPerSecond = 60;
constexpr std::chrono::microseconds updateInterval(16'667);

/// Cooks one thing at a time, so that eight guns that ask for one effect together do not all cook it.
class SerialCooker {
public:
    SerialCooker(const char* samplesFolder, const char* cacheFolder)
        : cooker_(samplesFolder, {.cache = cacheFolder, .threads = 1}) {}

    const std::filesystem::path& cache() const { return cooker_.cache(); }

    bool cook(const std::string& asset, const runtime::Params& params) {
        const std::lock_guard lock(mutex_);
        const kiln::CookResult result = cooker_.cook(asset, params);

        Counts& counts = countsByAsset_[asset];
        if (result.cookedNodes.empty()) {
            ++counts.hits;
        } else {
            ++counts.cooks;
        }

        for (const kiln::CookMessage& message : result.messages) {
            std::cerr << message.printed;
        }
        return result.ok;
    }

    void printCounts() {
        const std::lock_guard lock(mutex_);
        for (const auto& [asset, counts] : countsByAsset_) {
            std::cout << asset << ": cooks " << counts.cooks << ", cache hits " << counts.hits << "\n";
        }
    }

private:
    struct Counts {
        int cooks = 0;
        int hits = 0;
    };

    kiln::Cooker cooker_;
    std::mutex mutex_;
    std::map<std::string, Counts> countsByAsset_;
};

template <class T>
T valueOrThrow(runtime::Result<T> result) {
    if (!result) {
        throw std::runtime_error(result.error().message);
    }
    return std::move(*result);
}

/// With these options, a generator has a missing variant cooked in the background and keeps playing meanwhile.
runtime::GeneratorOptions cookOnDemandOptions(SerialCooker& cooker, int& failures) {
    runtime::GeneratorOptions options{.unbaked = runtime::Unbaked::Cook};
    options.cook = [&cooker](const std::string& asset, const runtime::Params& params) {
        return cooker.cook(asset, params);
    };
    options.onError = [&failures](const runtime::Error& error) {
        std::cerr << "bench_mixed: " << error.message << "\n";
        ++failures;
    };
    return options;
}

/// The guns stand in a row along X, centred on the origin.
std::vector<bench::BenchGunner> createGuns(const runtime::Library& library, const runtime::GeneratorOptions& options) {
    constexpr int gunCount = 8;
    constexpr float firstX = -7;
    constexpr float spacing = 2;
    constexpr float height = 1.5F;

    std::vector<bench::BenchGunner> guns;
    for (int index = 0; index < gunCount; ++index) {
        const float x = firstX + spacing * static_cast<float>(index);
        const bench::BenchGunner::Settings settings{.position = {x, height, 0}};
        guns.push_back(valueOrThrow(bench::BenchGunner::create(library, settings, options)));
    }
    return guns;
}

void printRefusal(double value, const runtime::Error& error) {
    std::cout << value << " was refused, and the last bake plays on: " << error.message << "\n";
}

void printUpdateTimes(std::vector<double> milliseconds, std::size_t updatesDuringCooks) {
    std::sort(milliseconds.begin(), milliseconds.end());
    const std::size_t count = milliseconds.size();
    const double median = milliseconds.at(count / 2);
    const double percentile99 = milliseconds.at(count * 99 / 100);
    const double slowest = milliseconds.back();

    std::cout << count << " updates, " << updatesDuringCooks << " of them during a cook: median " << median
              << " ms, 99th percentile " << percentile99 << " ms, slowest " << slowest << " ms\n";
}

/// Plays the scene and prints how long its updates took. Returns false if any generator reported an error.
bool playScene(SerialCooker& cooker, double sceneSeconds, double speed) {
    const runtime::Library library = valueOrThrow(runtime::Library::open(cooker.cache()));
    int failures = 0;
    const runtime::GeneratorOptions options = cookOnDemandOptions(cooker, failures);

    std::vector<bench::BenchGunner> guns = createGuns(library, options);
    runtime::Generator rocks = valueOrThrow(runtime::Generator::create(library, "rock_field", options));
    runtime::Generator valley = valueOrThrow(runtime::Generator::create(library, "valley", options));
    bench::BenchRegenerator rocksEditor(rocks, {.input = "seed", .values = {1}, .every = 2, .stepping = true},
                                        printRefusal);
    bench::BenchRegenerator valleyEditor(valley, {.input = "cut", .values = {-60}, .every = 5, .stepping = true},
                                         printRefusal);

    const double dt = speed / updatesPerSecond;
    const auto wholeUpdates = static_cast<std::size_t>(sceneSeconds / dt);
    const std::size_t updateCount = std::max<std::size_t>(wholeUpdates, 1);

    std::vector<double> updateMilliseconds(updateCount);
    std::size_t updatesDuringCooks = 0;
    for (std::size_t update = 0; update < updateCount; ++update) {
        const Clock::time_point startTime = Clock::now();
        for (bench::BenchGunner& gun : guns) {
            gun.update(dt);
        }
        rocksEditor.update(dt);
        valleyEditor.update(dt);
        rocks.update(dt);
        valley.update(dt);
        const std::chrono::duration<double, std::milli> updateTime = Clock::now() - startTime;

        updateMilliseconds[update] = updateTime.count();
        if (rocks.isCooking() || valley.isCooking()) {
            ++updatesDuringCooks;
        }
        std::this_thread::sleep_until(startTime + updateInterval);
    }

    printUpdateTimes(updateMilliseconds, updatesDuringCooks);
    // All the guns fire at the same rate.
    std::cout << guns.size() * guns.front().shots << " shots\n";
    return failures == 0;
}

}  // namespace

int main(int argc, char** argv) {
    double sceneSeconds = 30;
    if (argc > 3) {
        sceneSeconds = std::strtod(argv[3], nullptr);
    }
    double speed = 1;
    if (argc > 4) {
        speed = std::strtod(argv[4], nullptr);
    }
    if (argc < 3 || sceneSeconds <= 0 || speed <= 0) {
        std::cerr << "usage: bench_mixed SAMPLES CACHE [SECONDS] [SPEED]\n";
        return 2;
    }
    const char* samplesFolder = argv[1];
    const char* cacheFolder = argv[2];

    try {
        SerialCooker cooker(samplesFolder, cacheFolder);
        const bool succeeded = playScene(cooker, sceneSeconds, speed);
        cooker.printCounts();
        return succeeded ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << "bench_mixed: " << error.what() << "\n";
        return 1;
    }
}
