#include "preview/preview.h"

#include <fmt/core.h>

#include "image/webp_animation.h"
#include "math/parallel.h"
#include "preview/label.h"
#include "preview/studio.h"

namespace kiln::preview {
namespace {

using formats::Pixels8;

std::vector<Take> takesForSheet(const Subject& subject, const Settings& settings) {
    std::vector<Take> takes;
    if (subject.frames() > 1) {
        const std::size_t count = std::min<std::size_t>(subject.frames(), 12);
        for (std::size_t cell = 0; cell < count; ++cell) {
            const std::size_t frame = cell * (subject.frames() - 1) / (count - 1);
            takes.push_back({frame, settings.level, 0,
                             fmt::format("frame {}   {:.2f} s", frame, static_cast<double>(frame) / subject.fps())});
        }
    } else if (subject.levels() > 1) {
        for (std::size_t level = 0; level < subject.levels(); ++level) {
            takes.push_back({0, level, 0, subject.describeLevel(level)});
        }
    } else {
        for (const float turn : {0.0F, 90.0F, 180.0F, 270.0F}) {
            takes.push_back({0, 0, turn, turn == 0 ? subject.describeLevel(0) : fmt::format("turned by {}", turn)});
        }
    }
    return takes;
}

/// A grid of labelled pictures with black lines between them.
class Sheet {
public:
    Sheet(std::size_t width, std::size_t height, std::size_t columns, std::size_t rows)
        : pixels_{width, height, {}},
          columns_(columns),
          pitchX_((width + gap) / columns),
          pitchY_((height + gap) / rows) {
        if (pitchX_ <= gap || pitchY_ <= gap) {
            throw graphs::InputError({}, "the picture is too small for a sheet", "raise `width` and `height`");
        }
        pixels_.rgba.resize(width * height * 4);
        for (std::size_t at = 3; at < pixels_.rgba.size(); at += 4) {
            pixels_.rgba[at] = UINT8_MAX;
        }
    }

    Studio studioFor(const Subject& subject, Settings settings, bool turns) const {
        settings.zoom *= 0.84F;  // Room for the label.
        return {subject, settings, pitchX_ - gap, pitchY_ - gap, turns};
    }

    void paste(std::size_t cell, Pixels8 picture, const std::string& label) {
        drawLabel(picture, label);
        for (std::size_t y = 0; y < picture.height; ++y) {
            std::copy_n(
                &picture.rgba[y * picture.width * 4], picture.width * 4,
                &pixels_.rgba[((cell / columns_ * pitchY_ + y) * pixels_.width + cell % columns_ * pitchX_) * 4]);
        }
    }

    std::string png() const { return formats::encodePng(pixels_); }

private:
    static constexpr std::size_t gap = 2;

    Pixels8 pixels_;
    std::size_t columns_;
    std::size_t pitchX_;
    std::size_t pitchY_;
};

std::string drawSheet(const Subject& subject, const Settings& settings, const Progress& progress) {
    const std::vector<Take> takes = takesForSheet(subject, settings);
    const std::size_t columns = takes.size() <= 3 ? takes.size() : takes.size() == 4 ? 2 : takes.size() <= 9 ? 3 : 4;
    const std::size_t rows = (takes.size() + columns - 1) / columns;
    const std::size_t width = settings.width.value_or(1280);
    const std::size_t height = settings.height.value_or(
        std::max(width * 9 / 16 * std::min<std::size_t>(rows, 2) / 2, width / columns * rows * 9 / 16));
    Sheet sheet(width, height, columns, rows);
    Studio studio = sheet.studioFor(subject, settings, takes.back().turn != 0);
    for (std::size_t cell = 0; cell < takes.size(); ++cell) {
        progress(cell, takes.size());
        sheet.paste(cell, studio.shoot(takes[cell]), takes[cell].label);
    }
    return sheet.png();
}

std::string drawAnimation(const Subject& subject, const Settings& settings, const Progress& progress) {
    constexpr std::size_t turntableFrames = 48;
    constexpr std::size_t mostFrames = 600;
    constexpr double highestRate = 60;  // Browsers slow down anything faster.
    const bool turns = subject.frames() == 1;
    const std::size_t frames = turns ? turntableFrames : subject.frames();
    const double fps = turns ? 16 : subject.fps();
    const std::size_t stride =
        std::max((frames + mostFrames - 1) / mostFrames, static_cast<std::size_t>(std::ceil(fps / highestRate)));
    const std::size_t width = settings.width.value_or(640);
    const std::size_t height = settings.height.value_or(width * 9 / 16);
    Studio studio(subject, settings, width, height, turns);
    formats::WebpAnimation animation(width, height);
    const auto shoot = [&](std::size_t frame) {
        return studio.shoot(
            {turns ? 0 : frame, settings.level, turns ? static_cast<float>(frame) * 360 / turntableFrames : 0, ""});
    };
    Pixels8 next = shoot(0);
    for (std::size_t frame = 0; frame < frames; frame += stride) {
        progress(frame, frames);
        const Pixels8 picture = std::exchange(next, {});
        parallelSteps(2, [&](std::size_t step) {
            if (step == 0) {
                animation.add(picture, static_cast<double>(std::min(stride, frames - frame)) / fps);
            } else if (frame + stride < frames) {
                next = shoot(frame + stride);
            }
        });
    }
    return animation.finish();
}

}  // namespace

std::string draw(std::span<const runtime::Asset> assets, const Settings& settings, Form form,
                 const Progress& progress) {
    const Subject subject(assets, settings);
    if (form != Form::Still) {
        return (form == Form::Sheet ? drawSheet : drawAnimation)(
            subject, settings, progress ? progress : [](std::size_t, std::size_t) {});
    }
    const std::size_t width = settings.width.value_or(960);
    Studio studio(subject, settings, width, settings.height.value_or(width * 9 / 16), false);
    return formats::encodePng(
        studio.shoot({settings.frame ? *settings.frame : subject.busiestFrame(), settings.level, 0, ""}),
        settings.samples == 1);
}

std::string drawEach(std::size_t count,
                     const std::function<std::pair<runtime::Asset, std::string>(std::size_t)>& labelled,
                     const Settings& settings, const Progress& progress) {
    const auto columns = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(count))));
    const std::size_t rows = (count + columns - 1) / columns;
    const std::size_t cellWidth = std::max<std::size_t>(1280 / columns, 256);
    Sheet sheet(cellWidth * columns, cellWidth * 9 / 16 * rows, columns, rows);
    for (std::size_t cell = 0; cell < count; ++cell) {
        progress ? progress(cell, count) : void();
        const auto [asset, label] = labelled(cell);
        const Subject subject({&asset, 1}, settings);
        sheet.paste(cell,
                    sheet.studioFor(subject, settings, false)
                        .shoot({settings.frame ? *settings.frame : subject.busiestFrame(), settings.level, 0, ""}),
                    label);
    }
    return sheet.png();
}

}  // namespace kiln::preview
