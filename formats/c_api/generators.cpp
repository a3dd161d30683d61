// The C functions for generators.
#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "handles.h"

using namespace kiln::c_api;
namespace runtime = kiln::runtime;

namespace {

/// The names and texts of the result point into `params`.
std::vector<kiln_param> paramsToC(const runtime::Params& params) {
    std::vector<kiln_param> converted;
    for (const auto& [name, value] : params) {
        kiln_param param{};
        param.name = name.c_str();
        if (value.numbers.empty()) {
            param.text = value.text.c_str();
        } else {
            param.count = std::min(value.numbers.size(), mostParamNumbers);
            std::copy_n(value.numbers.begin(), param.count, param.numbers);
        }
        converted.push_back(param);
    }
    return converted;
}

runtime::GeneratorOptions generatorOptionsFromC(const kiln_generator_options& given) {
    runtime::GeneratorOptions options;
    options.playOn = given.manual != 0 ? runtime::PlayOn::Manual : runtime::PlayOn::Load;
    options.unbaked = static_cast<runtime::Unbaked>(given.unbaked);
    if (given.ending != KILN_AS_TIMELINE) {
        // The endings from KILN_HOLD on are in the order of `runtime::Ending`.
        options.ending = static_cast<runtime::Ending>(given.ending - KILN_HOLD);
    }

    if (given.cook != nullptr) {
        options.cook = [given](const std::string& asset, const runtime::Params& wanted) {
            const std::vector<kiln_param> params = paramsToC(wanted);
            return given.cook(given.user, asset.c_str(), params.data(), params.size()) != 0;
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
    const kiln_generator_options given = options != nullptr ? *options : kiln_generator_options{};
    return catchExceptions([&] {
        runtime::GeneratorOptions converted = generatorOptionsFromC(given);
        converted.params = paramsFromC(params, count);

        auto created = runtime::Generator::create(library->held, asset, std::move(converted));
        if (!created) {
            return recordError(created.error());
        }
        *generator = new kiln_generator{std::move(*created)};
        return KILN_OK;
    });
}

void kiln_generator_free(kiln_generator* generator) { delete generator; }

void kiln_generator_play(kiln_generator* generator) { generator->held.play(); }
void kiln_generator_pause(kiln_generator* generator) { generator->held.pause(); }
void kiln_generator_seek(kiln_generator* generator, double seconds) { generator->held.seek(seconds); }
void kiln_generator_set_speed(kiln_generator* generator, double speed) { generator->held.setSpeed(speed); }
void kiln_generator_update(kiln_generator* generator, double dt) { generator->held.update(dt); }

void kiln_generator_set_view_distance(kiln_generator* generator, float distance) {
    generator->held.setViewDistance(distance);
}

void kiln_generator_set_transform(kiln_generator* generator, const float transform[12]) {
    std::array<float, 12> numbers{};
    std::copy_n(transform, numbers.size(), numbers.begin());
    generator->held.setTransform(numbers);
}

kiln_status kiln_generator_set_params(kiln_generator* generator, const kiln_param* params, size_t count) {
    return catchExceptions([&] {
        const runtime::Result<bool> switched = generator->held.setParams(paramsFromC(params, count));
        if (!switched) {
            return recordError(switched.error());
        }
        return KILN_OK;
    });
}

int kiln_generator_layer(const kiln_generator* generator, size_t index, const kiln_output** output,
                         const kiln_frame** frame) {
    const auto layers = generator->held.layers();
    if (index >= layers.size()) {
        return 0;
    }
    *output = toHandle(layers[index].output);
    *frame = toHandle(layers[index].frame);
    return 1;
}

kiln_status kiln_generator_find_asset(const kiln_generator* generator, kiln_asset** asset) {
    const runtime::Asset* playing = generator->held.asset();
    if (playing == nullptr) {
        return recordError({runtime::ErrorCode::NotFound, "its first bake is still cooking"});
    }
    return catchExceptions([&] {
        *asset = new kiln_asset{*playing};
        return KILN_OK;
    });
}

int kiln_generator_bounds(const kiln_generator* generator, float bounds[6]) {
    const std::optional<runtime::Bounds> box = generator->held.bounds();
    copyBounds(box.value_or(runtime::Bounds()), bounds);
    return box.has_value();
}

double kiln_generator_time(const kiln_generator* generator) { return generator->held.time(); }
double kiln_generator_duration(const kiln_generator* generator) { return generator->held.duration(); }
int kiln_generator_is_playing(const kiln_generator* generator) { return generator->held.isPlaying(); }
int kiln_generator_is_cooking(const kiln_generator* generator) { return generator->held.isCooking(); }
