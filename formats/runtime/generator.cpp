#include "kiln/runtime/generator.h"

#include <algorithm>
#include <cmath>
#include <future>

#include "failure.h"
#include "frame_blender.h"
#include "variant_choice.h"

namespace kiln::runtime {

struct Generator::State {
    /// Holds the frames that a layer shows.
    struct Playback {
        const Output* output = nullptr;
        FramePtr from;
        FramePtr to;
        FrameBlender blender;
    };

    Library library;
    std::string name;
    GeneratorOptions options;

    std::optional<Asset> asset;
    std::vector<Playback> playbacks;
    std::vector<Layer> layers;
    double duration = 0;
    bool loops = false;

    double time = 0;
    double speed = 1;
    bool playing = false;
    bool ended = false;
    float viewDistance = 0;
    std::array<float, 12> transform = Placement().transform;

    std::optional<Params> wanted;  ///< The latest parameters that wait for a cook.
    Params beingCooked;
    std::future<Result<Asset>> cooking;

    Ending ending() const { return options.ending.value_or(loops ? Ending::Loop : Ending::Hold); }

    void report(const Error& error) const {
        if (options.onError) {
            options.onError(error);
        }
    }

    void switchTo(const Asset& bake) {
        asset = bake;
        playbacks.clear();
        duration = 0;
        loops = false;
        for (const Output& output : asset->outputs()) {
            if (output.kind != OutputKind::Image) {
                playbacks.push_back({&output, nullptr, nullptr, {}});
            }
            duration = std::max(duration, output.animated ? output.frames / output.fps : 0);
            loops = loops || output.loop;
        }
        layers.reserve(playbacks.size());
        time = std::min(time, duration);
        show();
    }

    bool setParams(const Params& params) {
        Result<Asset> found = library.find(name, params);
        const bool isUnbaked = !found && found.error().code == ErrorCode::NotFound;
        if (isUnbaked && options.unbaked == Unbaked::Cook) {
            wanted = params;
            startCook();
            return false;
        }
        if (isUnbaked) {
            found = options.unbaked == Unbaked::Nearest ? findNearest(library, name, params)
                                                        : withBakesListed(found.error(), library, name);
        }
        const Asset bake = unwrapped(std::move(found));
        wanted.reset();
        switchTo(bake);
        return true;
    }

    void startCook() {
        if (cooking.valid() || !wanted) {
            return;
        }
        beingCooked = *wanted;
        // The first frames are read here too, so that the switch costs `update` nothing.
        cooking = std::async(std::launch::async, [this, params = beingCooked, distance = viewDistance] {
            return guarded([&] {
                if (!options.cook(name, params)) {
                    throw Failure(ErrorCode::NotFound, "the cook of `" + name + "` failed for " + describe(params));
                }
                Asset bake = unwrapped(library.find(name, params));
                std::ranges::for_each(bake.outputs(), [&](const Output& output) {
                    static_cast<void>(bake.modelAt(output.name, distance));
                });
                return bake;
            });
        });
    }

    void finishCook() {
        if (!cooking.valid() || cooking.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
            return;
        }
        const Result<Asset> cooked = cooking.get();
        if (wanted != beingCooked) {
            startCook();  // The parameters moved on meanwhile.
            return;
        }
        wanted.reset();
        cooked ? switchTo(*cooked) : report(cooked.error());
    }

    /// Returns whether a play reached its end.
    bool advance(double dt) {
        const double step = dt * speed;
        if (!playing || !asset || !std::isfinite(step) || step == 0) {
            return false;
        }
        time += step;
        if (step > 0 ? time < duration - 1e-9 : time >= 0) {
            return false;
        }
        if (ending() == Ending::Loop && duration > 0) {
            time = std::max(time - duration * std::floor(time / duration + 1e-9), 0.0);
        } else {
            time = std::clamp(time, 0.0, duration);
            playing = false;
            ended = true;
        }
        return true;
    }

    Result<const Frame*> frameFor(Playback& playback) const {
        const Output& output = *playback.output;
        const double place =
            std::min(time * output.fps + 1e-6, output.frames - 1.0);  // So nothing blends across a loop's wrap.
        const auto index = static_cast<std::size_t>(place);
        const auto share = static_cast<float>(place - static_cast<double>(index));
        const Result<FramePtr> from = asset->modelAt(output.name, viewDistance, index);
        const Result<FramePtr> to = from && share > 1e-4F ? asset->modelAt(output.name, viewDistance, index + 1) : from;
        if (!to) {
            return to.error();
        }
        playback.from = *from;
        playback.to = *to;
        return playback.from == playback.to ? playback.from.get()
                                            : &playback.blender.blend(*playback.from, *playback.to, share);
    }

    void show() {
        layers.clear();
        std::vector<Error> errors;
        for (Playback& playback : ended&& ending() == Ending::Hide ? std::span<Playback>() : playbacks) {
            const Result<const Frame*> frame = frameFor(playback);
            frame ? layers.push_back({playback.output, *frame}) : errors.push_back(frame.error());
        }
        // Only now, since the host may answer by switching to another bake.
        std::ranges::for_each(errors, [&](const Error& error) { report(error); });
    }
};

Result<Generator> Generator::create(Library library, std::string asset, GeneratorOptions options) {
    if (options.unbaked == Unbaked::Cook && !options.cook) {
        return Error{ErrorCode::BadArgument, "Unbaked::Cook needs a `cook` function"};
    }
    return guarded([&] {
        const auto state = std::make_shared<State>(State{std::move(library), std::move(asset), std::move(options)});
        state->playing = state->options.playOn == PlayOn::Load;
        state->setParams(state->options.params);
        return Generator(state);
    });
}

void Generator::play() {
    if (state_->ended) {
        seek(state_->speed < 0 ? state_->duration : 0);
    }
    state_->playing = true;
}

void Generator::seek(double seconds) {
    state_->time = seconds > 0 ? std::min(seconds, state_->duration) : 0;
    state_->ended = false;
}

void Generator::update(double dt) {
    const std::shared_ptr<State> state = state_;  // `onFinished` may destroy this generator.
    const Result<bool> finished = guarded([&] {
        state->finishCook();
        const bool reachedEnd = state->advance(dt);
        state->show();
        return reachedEnd;
    });
    if (!finished) {
        state->report(finished.error());
    } else if (*finished && state->options.onFinished) {
        state->options.onFinished();
    }
}

Result<bool> Generator::setParams(const Params& params) {
    return guarded([&] { return state_->setParams(params); });
}

std::optional<Bounds> Generator::bounds() const {
    const std::array<float, 12>& transform = state_->transform;
    std::optional<Bounds> all;
    for (const State::Playback& playback : state_->playbacks) {
        const Output& output = *playback.output;
        for (unsigned corner = 0; corner < 8 && output.bounds; ++corner) {
            std::array<float, 3> placed{transform[9], transform[10], transform[11]};
            for (std::size_t at = 0; at < 9; ++at) {
                const std::size_t axis = at / 3;
                const float side = (corner >> axis & 1U) != 0 ? output.bounds->max[axis] : output.bounds->min[axis];
                placed[at % 3] += transform[at] * static_cast<float>(side + output.origin[axis]);
            }
            Bounds& box = all ? *all : all.emplace(Bounds{placed, placed});
            std::ranges::transform(box.min, placed, box.min.begin(), std::ranges::min);
            std::ranges::transform(box.max, placed, box.max.begin(), std::ranges::max);
        }
    }
    return all;
}

void Generator::pause() { state_->playing = false; }
void Generator::setSpeed(double speed) { state_->speed = speed; }
void Generator::setTransform(const std::array<float, 12>& transform) { state_->transform = transform; }
void Generator::setViewDistance(float distance) { state_->viewDistance = distance; }
std::span<const Generator::Layer> Generator::layers() const { return state_->layers; }
const std::array<float, 12>& Generator::transform() const { return state_->transform; }
const Asset* Generator::asset() const { return state_->asset ? &*state_->asset : nullptr; }
double Generator::time() const { return state_->time; }
double Generator::duration() const { return state_->duration; }
bool Generator::isPlaying() const { return state_->playing; }
bool Generator::isCooking() const { return state_->wanted.has_value(); }

}  // namespace kiln::runtime
