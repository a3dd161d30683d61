// A game's worst minute at sixty updates a second: eight guns on full auto, while a rock field and a valley are edited
// and cooked again in the background. SPEED runs the scene's clock that many times as fast.
//
//   bench_mixed SAMPLES CACHE [SECONDS] [SPEED]
#include <chrono>
#include <iostream>
#include <map>
#include <mutex>
#include <thread>

#include "bench_scene.h"
#include "kiln/cooker.h"

namespace {

namespace runtime = kiln::runtime;
using Clock = std::chrono::steady_clock;

/// Cooks one thing at a time, so that eight guns that ask for one effect together do not all cook it.
class Kitchen {
public:
    Kitchen(const char* samples, const char* cache) : cooker(samples, {.cache = cache, .threads = 1}) {}

    bool cook(const std::string& asset, const runtime::Params& params) {
        const std::lock_guard lock(mutex_);
        const kiln::CookResult result = cooker.cook(asset, params);
        ++(result.cookedNodes.empty() ? counts_[asset].hits : counts_[asset].cooks);
        for (const kiln::CookMessage& message : result.messages) {
            std::cerr << message.printed;
        }
        return result.ok;
    }

    void print() {
        const std::lock_guard lock(mutex_);
        for (const auto& [asset, count] : counts_) {
            std::cout << asset << ": cooks " << count.cooks << ", cache hits " << count.hits << "\n";
        }
    }

    kiln::Cooker cooker;

private:
    struct Count {
        int cooks = 0;
        int hits = 0;
    };

    std::mutex mutex_;
    std::map<std::string, Count> counts_;
};

template <class T>
T orThrow(runtime::Result<T> result) {
    if (!result) {
        throw std::runtime_error(result.error().message);
    }
    return std::move(*result);
}

void printTimes(std::vector<double> times, std::size_t whileCooking) {
    std::ranges::sort(times);
    std::cout << times.size() << " updates, " << whileCooking << " of them during a cook: median "
              << times.at(times.size() / 2) << " ms, 99th percentile " << times.at(times.size() * 99 / 100)
              << " ms, slowest " << times.back() << " ms\n";
}

int run(Kitchen& kitchen, double seconds, double speed) {
    const runtime::Library library = orThrow(runtime::Library::open(kitchen.cooker.cache()));
    int failures = 0;
    const runtime::GeneratorOptions options{
        .unbaked = runtime::Unbaked::Cook,
        .cook = [&](const std::string& asset, const runtime::Params& params) { return kitchen.cook(asset, params); },
        .onError =
            [&](const runtime::Error& error) {
                std::cerr << "bench_mixed: " << error.message << "\n";
                ++failures;
            }};
    std::vector<bench::BenchGunner> guns;
    while (guns.size() < 8) {
        guns.push_back(orThrow(bench::BenchGunner::create(
            library, {.position = {2 * static_cast<float>(guns.size()) - 7, 1.5F, 0}}, options)));
    }
    runtime::Generator rocks = orThrow(runtime::Generator::create(library, "rock_field", options));
    runtime::Generator valley = orThrow(runtime::Generator::create(library, "valley", options));
    const auto refused = [](double value, const runtime::Error& error) {
        std::cout << value << " was refused, and the last bake plays on: " << error.message << "\n";
    };
    bench::BenchRegenerator reroll(rocks, {"seed", {1}, 2, true}, refused);
    bench::BenchRegenerator edit(valley, {"cut", {-60}, 5, true}, refused);

    const double dt = speed / 60;
    std::vector<double> times(std::max<std::size_t>(static_cast<std::size_t>(seconds / dt), 1));
    std::size_t whileCooking = 0;
    for (double& time : times) {
        const auto started = Clock::now();
        std::ranges::for_each(guns, [&](bench::BenchGunner& gun) { gun.update(dt); });
        reroll.update(dt);
        edit.update(dt);
        rocks.update(dt);
        valley.update(dt);
        time = std::chrono::duration<double, std::milli>(Clock::now() - started).count();
        whileCooking += rocks.isCooking() || valley.isCooking() ? 1U : 0U;
        std::this_thread::sleep_until(started + std::chrono::microseconds(16'667));
    }
    printTimes(times, whileCooking);
    std::cout << guns.size() * guns[0].shots << " shots\n";
    return failures == 0 ? 0 : 1;
}

}  // namespace

int main(int count, char** arguments) {
    const double seconds = count > 3 ? std::strtod(arguments[3], nullptr) : 30;
    const double speed = count > 4 ? std::strtod(arguments[4], nullptr) : 1;
    if (count < 3 || seconds <= 0 || speed <= 0) {
        std::cerr << "usage: bench_mixed SAMPLES CACHE [SECONDS] [SPEED]\n";
        return 2;
    }
    try {
        Kitchen kitchen(arguments[1], arguments[2]);
        const int status = run(kitchen, seconds, speed);
        kitchen.print();
        return status;
    } catch (const std::exception& error) {
        std::cerr << "bench_mixed: " << error.what() << "\n";
        return 1;
    }
}
