// The two kinds of thing in `bench_mixed`'s scene: a gun on full auto, and something that keeps editing the world.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <vector>

#include "kiln/runtime.h"

namespace bench {

namespace runtime = kiln::runtime;

/// Fires along its own -Z. It keeps one generator of each effect, and a shot plays them all again from the start.
class BenchGunner {
public:
    struct Settings {
        double rate = 11;     ///< Shots a second.
        float distance = 30;  ///< How far away the rounds land.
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

        for (const EffectSetup& setup : effectSetups(settings)) {
            if (setup.asset.empty()) {
                continue;
            }

            options.params = setup.params;
            runtime::Result<runtime::Generator> generator = runtime::Generator::create(library, setup.asset, options);
            if (!generator) {
                return generator.error();
            }
            generator->setTransform(setup.transform);
            gunner.effects.push_back(std::move(*generator));
        }
        return gunner;
    }

    void update(double dt) {
        // The limit keeps one long frame from releasing a burst.
        constexpr double mostShotsInOneUpdate = 2;

        if (rate_ > 0) {
            pendingShots_ = std::min(pendingShots_ + dt * rate_, mostShotsInOneUpdate);
        }
        while (pendingShots_ >= 1) {
            fire();
            pendingShots_ -= 1;
        }

        for (runtime::Generator& effect : effects) {
            effect.update(dt);
        }
    }

    std::vector<runtime::Generator> effects;
    std::size_t shots = 0;

private:
    struct EffectSetup {
        std::string asset;
        runtime::Params params;
        std::array<float, 12> transform{};  ///< The X, Y and Z axes, and then the position.
    };

    explicit BenchGunner(double rate) : rate_(rate) {}

    static std::vector<EffectSetup> effectSetups(const Settings& settings) {
        const auto [x, y, z] = settings.position;
        const std::array<float, 12> atMuzzle{1, 0, 0, 0, 1, 0, 0, 0, 1, x, y, z};
        // The impact stands where the rounds land, and is turned half round to face the gun.
        const std::array<float, 12> atTarget{-1, 0, 0, 0, 1, 0, 0, 0, -1, x, y, z - settings.distance};

        runtime::Params tracerParams;
        tracerParams["distance"] = static_cast<double>(settings.distance);

        return {
            {.asset = settings.muzzleFlash, .params = {}, .transform = atMuzzle},
            {.asset = settings.tracer, .params = tracerParams, .transform = atMuzzle},
            {.asset = settings.impact, .params = {}, .transform = atTarget},
        };
    }

    void fire() {
        ++shots;
        for (runtime::Generator& effect : effects) {
            effect.seek(0);
            effect.play();
        }
    }

    double rate_;
    double pendingShots_ = 0;  ///< The shots that have come due and are not fired yet, with any fraction of the next.
};

/// Every so often, sets one input of a generator to its next value.
class BenchRegenerator {
public:
    struct Settings {
        std::string input = "seed";
        std::vector<double> values{1, 2, 3, 4};
        double every = 2;       ///< The seconds between two changes.
        bool stepping = false;  ///< After the last value, count on by ones rather than start over.
    };

    /// `onRefused` gets each value that the target will not take. The target's last bake then plays on.
    BenchRegenerator(runtime::Generator& target, Settings settings,
                     std::function<void(double, const runtime::Error&)> onRefused)
        : target_(&target), settings_(std::move(settings)), onRefused_(std::move(onRefused)) {}

    void update(double dt) {
        if (settings_.every <= 0 || settings_.values.empty()) {
            return;
        }

        secondsSinceChange_ += dt;
        while (secondsSinceChange_ >= settings_.every) {
            setNextValue();
            secondsSinceChange_ -= settings_.every;
        }
    }

    double valueAt(std::size_t step) const {
        const std::vector<double>& values = settings_.values;
        const std::size_t lastIndex = values.size() - 1;
        if (settings_.stepping && step > lastIndex) {
            return values.back() + static_cast<double>(step - lastIndex);
        }
        return values[step % values.size()];
    }

private:
    void setNextValue() {
        const double value = valueAt(nextStep_);
        ++nextStep_;

        // The other inputs keep the values of the bake that is playing, if there is one yet.
        runtime::Params params;
        if (target_->asset() != nullptr) {
            params = target_->asset()->params();
        }
        params[settings_.input] = value;

        const runtime::Result<bool> result = target_->setParams(params);
        if (!result) {
            onRefused_(value, result.error());
        }
    }

    runtime::Generator* target_;
    Settings settings_;
    std::function<void(double, const runtime::Error&)> onRefused_;
    double secondsSinceChange_ = 0;
    std::size_t nextStep_ = 0;
};

}  // namespace bench
