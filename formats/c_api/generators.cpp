#include <algorithm>

#include "handles.h"

using namespace kiln::c_api;
namespace runtime = kiln::runtime;

namespace {

runtime::GeneratorOptions optionsOf(const kiln_generator_options& given, runtime::Params params) {
    runtime::GeneratorOptions options{std::move(params),
                                      given.manual != 0 ? runtime::PlayOn::Manual : runtime::PlayOn::Load};
    options.ending =
        given.ending != KILN_AS_TIMELINE ? std::optional(static_cast<runtime::Ending>(given.ending - 1)) : std::nullopt;
    options.unbaked = static_cast<runtime::Unbaked>(given.unbaked);
    if (given.cook != nullptr) {
        options.cook = [given](const std::string& asset, const runtime::Params& wanted) {
            std::vector<kiln_param> plain;
            for (const auto& [name, value] : wanted) {
                plain.push_back({name.c_str(),
                                 value.numbers.empty() ? value.text.c_str() : nullptr,
                                 {},
                                 std::min<std::size_t>(value.numbers.size(), 4)});
                std::copy_n(value.numbers.begin(), plain.back().count, plain.back().numbers);
            }
            return given.cook(given.user, asset.c_str(), plain.data(), plain.size()) != 0;
        };
    }
    if (given.on_finished != nullptr) {
        options.onFinished = [given] { given.on_finished(given.user); };
    }
    if (given.on_error != nullptr) {
        options.onError = [given](const runtime::Error& error) {
            given.on_error(given.user, statusOf(error), error.message.c_str());
        };
    }
    return options;
}

}  // namespace

kiln_status kiln_generator_create(const kiln_library* library, const char* asset, const kiln_param* params,
                                  size_t count, const kiln_generator_options* options, kiln_generator** generator) {
    return deliver(
        [&] {
            return runtime::Generator::create(
                library->held, asset,
                optionsOf(options != nullptr ? *options : kiln_generator_options{}, paramsOf(params, count)));
        },
        [&](runtime::Generator& made) { *generator = new kiln_generator{std::move(made)}; });
}

void kiln_generator_free(kiln_generator* generator) { delete generator; }
void kiln_generator_play(kiln_generator* generator) { generator->held.play(); }
void kiln_generator_pause(kiln_generator* generator) { generator->held.pause(); }
void kiln_generator_seek(kiln_generator* generator, double seconds) { generator->held.seek(seconds); }
void kiln_generator_set_speed(kiln_generator* generator, double speed) { generator->held.setSpeed(speed); }
void kiln_generator_set_view_distance(kiln_generator* generator, float distance) {
    generator->held.setViewDistance(distance);
}
void kiln_generator_update(kiln_generator* generator, double dt) { generator->held.update(dt); }

void kiln_generator_set_transform(kiln_generator* generator, const float transform[12]) {
    std::array<float, 12> numbers{};
    std::copy_n(transform, numbers.size(), numbers.begin());
    generator->held.setTransform(numbers);
}

kiln_status kiln_generator_set_params(kiln_generator* generator, const kiln_param* params, size_t count) {
    return deliver([&] { return generator->held.setParams(paramsOf(params, count)); }, [](bool /*hasSwitched*/) {});
}

int kiln_generator_layer(const kiln_generator* generator, size_t index, const kiln_output** output,
                         const kiln_frame** frame) {
    const auto layers = generator->held.layers();
    if (index >= layers.size()) {
        return 0;
    }
    *output = lend(layers[index].output);
    *frame = lend(layers[index].frame);
    return 1;
}

kiln_status kiln_generator_find_asset(const kiln_generator* generator, kiln_asset** asset) {
    const runtime::Asset* playing = generator->held.asset();
    if (playing == nullptr) {
        return fail({runtime::ErrorCode::NotFound, "its first bake is still cooking"});
    }
    return deliver([&] { return runtime::Result(*playing); }, [&](auto& found) { *asset = new kiln_asset{found}; });
}

int kiln_generator_bounds(const kiln_generator* generator, float bounds[6]) {
    const auto box = generator->held.bounds();
    copyBounds(box.value_or(runtime::Bounds()), bounds);
    return box.has_value();
}

double kiln_generator_time(const kiln_generator* generator) { return generator->held.time(); }
double kiln_generator_duration(const kiln_generator* generator) { return generator->held.duration(); }
int kiln_generator_is_playing(const kiln_generator* generator) { return generator->held.isPlaying(); }
int kiln_generator_is_cooking(const kiln_generator* generator) { return generator->held.isCooking(); }
