#include "preview/studio.h"

#include "values/array.h"

namespace kiln::preview {
namespace {

std::optional<float> groundUnder(const Subject& subject, const Box& everything, const Settings& settings) {
    if (!settings.isLit() || !settings.ground.value_or(settings.groundHeight || !subject.solidBounds().empty())) {
        return std::nullopt;
    }
    if (settings.groundHeight) {
        return subject.fromWorld({0, *settings.groundHeight, 0}).y;
    }
    const Box& box = subject.solidBounds().empty() ? everything : subject.solidBounds();
    const float zero = subject.fromWorld(vec3(0)).y;
    const bool isSunk = box.min.y < zero && zero - box.min.y < 0.35F * box.size().y;
    return (isSunk ? zero : box.min.y) -
           2e-4F * glm::length(box.size());  // Just under a floor, so that they do not fight.
}

}  // namespace

Studio::Studio(const Subject& subject, const Settings& settings, std::size_t width, std::size_t height, bool turns)
    : subject_(&subject), settings_(settings), environment_(settings, settings.night.value_or(subject.onlyGlows())) {
    constexpr double bytesInPixel = 180;
    expectMemory(static_cast<double>(width * height * settings.samples * settings.samples) * bytesInPixel);
    std::vector<vec3> outline = subject.outline();
    Box& box = environment_.subject;
    std::ranges::for_each(outline, [&](vec3 point) { box.add(point); });
    environment_.groundHeight = groundUnder(subject, box, settings);
    for (std::size_t at = 0, count = turns ? outline.size() : 0; at < count; at += count / 20'000 + 1) {
        for (int step = 1; step < 12; ++step) {
            outline.push_back(turnedAbout(outline[at], box.center(), static_cast<float>(step) * 30));
        }
    }
    for (std::optional<vec3>* place : {&settings_.camera, &settings_.target}) {
        *place = *place ? std::optional(subject.fromWorld(**place)) : std::nullopt;
    }
    camera_ = frameCamera(settings_, outline, static_cast<int>(width * settings.samples),
                          static_cast<int>(height * settings.samples));
}

Film Studio::expose(const Take& take, const std::optional<vec3>& backdrop) {
    if (shown_ != std::pair(take.frame, take.level)) {
        shown_ = {take.frame, take.level};
        scene_ = subject_->sceneAt(take.frame, take.level);
        surfaces_.build(scene_, settings_);
    }
    // The sun goes round with the camera, so that the subject seems to turn.
    Environment environment = environment_;
    environment.sunDirection = turnedAbout(environment.sunDirection, vec3(0), take.turn);
    environment.backdrop = backdrop;
    const Shot shot{&scene_, &surfaces_, &environment,
                    camera_.orbited(settings_.target.value_or(environment.subject.center()), take.turn)};
    Film film(camera_.width, camera_.height);
    if (scene_.pictures.empty()) {
        Grid<float> depths = drawSurfaces(shot, film);
        drawClouds(shot, depths, film);
        drawStrokes(shot, depths, film);
    } else {
        drawPictures(scene_.pictures, film);
    }
    return film;
}

formats::Pixels8 Studio::shoot(const Take& take) {
    const Film film = expose(take, {});
    return develop(film, settings_, settings_.isLit() && scene_.pictures.empty());
}

formats::Pixels8 Studio::cutOut(const Take& take) {
    // What shows of a white backdrop is what the subject lets through.
    const Film onBlack = expose(take, vec3(0));
    const Film onWhite = expose(take, vec3(1));
    const auto samples = static_cast<int>(settings_.samples);
    Film colors(onBlack.width / samples, onBlack.height / samples);
    Grid<float> alphas(colors.width, colors.height);
    forEachRow(colors.height, [&](int y) {
        for (int x = 0; x < colors.width; ++x) {
            vec4 sum(0);
            for (int sample = 0; sample < samples * samples; ++sample) {
                const std::size_t at = onBlack.indexOf(x * samples + sample % samples, y * samples + sample / samples);
                const vec3 light = onBlack.pixels[at];
                const float glow = std::max({light.r, light.g, light.b}) * std::exp2(settings_.exposure);
                sum += vec4(light, std::clamp(std::max(1 - onWhite.pixels[at].g + light.g, glow), 0.0F, 1.0F));
            }
            colors.at(x, y) = vec3(sum) / std::max(sum.a, 1e-4F);
            alphas.at(x, y) = sum.a / static_cast<float>(samples * samples);
        }
    });
    Settings plain = settings_;
    plain.samples = 1;
    formats::Pixels8 picture = develop(colors, plain, true);
    for (std::size_t at = 0; at < alphas.pixels.size(); ++at) {
        picture.rgba[at * 4 + 3] = static_cast<std::uint8_t>(std::lround(alphas.pixels[at] * 255));
    }
    return picture;
}

}  // namespace kiln::preview
