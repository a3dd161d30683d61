// The two things in `bench_mixed`'s scene: a gun on full auto, and something that keeps editing the world.
#pragma once

#include <algorithm>
#include <vector>

#include "kiln/runtime.h"

namespace bench {

namespace runtime = kiln::runtime;

/// Fires along its own -Z. It keeps one generator of each effect, and a shot plays them all again from the start.
class BenchGunner {
public:
    struct Settings {
        double rate = 11;  ///< Shots a second.
        float distance = 30;
        std::array<float, 3> position{};
        std::string muzzleFlash = "effects.combat.muzzleFlash";  ///< An effect without a name is left out.
        std::string tracer = "effects.combat.tracer";
        std::string impact = "effects.combat.impact";
    };

    /// `options` says what to do about an effect that is not baked.
    static runtime::Result<BenchGunner> create(const runtime::Library& library, const Settings& settings,
                                               runtime::GeneratorOptions options) {
        BenchGunner gunner(settings.rate);
        options.playOn = runtime::PlayOn::Manual;
        for (const std::string* effect : {&settings.muzzleFlash, &settings.tracer, &settings.impact}) {
            if (effect->empty()) {
                continue;
            }
            options.params = effect == &settings.tracer ? runtime::Params{{"distance", double{settings.distance}}}
                                                        : runtime::Params();
            auto generator = runtime::Generator::create(library, *effect, options);
            if (!generator) {
                return generator.error();
            }
            // The impact stands where the rounds land, turned to face the gun.
            const bool isImpact = effect == &settings.impact;
            const float facing = isImpact ? -1 : 1;
            const auto [x, y, z] = settings.position;
            generator->setTransform(
                {facing, 0, 0, 0, 1, 0, 0, 0, facing, x, y, z - (isImpact ? settings.distance : 0)});
            gunner.effects.push_back(std::move(*generator));
        }
        return gunner;
    }

    /// However long a frame is, at most two shots are owed.
    void update(double dt) {
        for (owed_ = rate_ > 0 ? std::min(owed_ + dt * rate_, 2.0) : 0; owed_ >= 1; --owed_) {
            ++shots;
            for (runtime::Generator& effect : effects) {
                effect.seek(0);
                effect.play();
            }
        }
        std::ranges::for_each(effects, [&](runtime::Generator& effect) { effect.update(dt); });
    }

    std::vector<runtime::Generator> effects;
    std::size_t shots = 0;

private:
    explicit BenchGunner(double rate) : rate_(rate) {}

    double rate_;
    double owed_ = 0;
};

/// Every so often, sets one input of a generator to its next value.
class BenchRegenerator {
public:
    struct Settings {
        std::string input = "seed";
        std::vector<double> values{1, 2, 3, 4};
        double every = 2;
        bool stepping = false;  ///< After the last value it counts on by ones, rather than starting over.
    };

    /// `onRefused` gets each value that the target will not take, whose last bake then plays on.
    BenchRegenerator(runtime::Generator& target, Settings settings,
                     std::function<void(double, const runtime::Error&)> onRefused)
        : target_(&target), settings_(std::move(settings)), onRefused_(std::move(onRefused)) {}

    void update(double dt) {
        if (settings_.every <= 0 || settings_.values.empty()) {
            return;
        }
        for (timer_ += dt; timer_ >= settings_.every; timer_ -= settings_.every) {
            runtime::Params params = target_->asset() != nullptr ? target_->asset()->params() : runtime::Params();
            const double value = valueAt(steps_++);
            params[settings_.input] = value;
            if (const auto switched = target_->setParams(params); !switched) {
                onRefused_(value, switched.error());
            }
        }
    }

    double valueAt(std::size_t step) const {
        const std::vector<double>& values = settings_.values;
        return settings_.stepping && step >= values.size()
                   ? values.back() + static_cast<double>(step + 1 - values.size())
                   : values[step % values.size()];
    }

private:
    runtime::Generator* target_;
    Settings settings_;
    std::function<void(double, const runtime::Error&)> onRefused_;
    double timer_ = 0;
    std::size_t steps_ = 0;
};

}  // namespace bench
