// Bakes images, as a PNG for each frame.
#include <fmt/core.h>

#include "bake/baker.h"
#include "bake/baker_shared.h"
#include "bake/content.h"
#include "image/image_file.h"
#include "math/portable.h"
#include "ops/image/codec.h"
#include "runtime/checksum.h"

namespace kiln {
namespace {

/// Returns a warning if data leaves the range that a PNG holds, by more than rounding would hide.
std::optional<Warning> warningForClampedData(const Image& image) {
    constexpr float slack = 0.5F / UINT8_MAX;
    for (std::size_t channel = 0; channel < image.color.width(); ++channel) {
        const FloatRange range = rangeOf(image.color.floats(channel));
        if (range.low < -slack || range.high > 1 + slack) {
            const char name = std::string_view("rgba")[channel];
            return Warning{.message = fmt::format("`color.{}` runs from {} to {}, and its PNG holds only 0 to 1", name,
                                                  range.low, range.high),
                           .suggestion = "scale the data into that range"};
        }
    }
    return std::nullopt;
}

}  // namespace

void Baker::addImage(const Image& image) {
    beginFrame(runtime::OutputKind::Image, /*streamCount=*/0);
    if (frames_ != settings_->shownFrame.value_or(frames_)) {
        return;
    }

    expectFinite(image.color, "color");
    const bool asData = settings_->asData.value_or(image.isData);
    const std::optional<Warning> clamped = asData ? warningForClampedData(image) : std::nullopt;
    if (clamped && baked_.warnings.empty()) {
        baked_.warnings.push_back(*clamped);
    }

    runtime::Output& output = baked_.stored.output;
    const Blob png = store_->put(runtime::bytesOf(encodeImage(image, asData)));
    if (settings_->timeline && !settings_->shownFrame) {
        extendContentHash(output, contentOf(image));
        output.images.push_back(png);
        output.levels[0].file = output.images.front();
    } else {
        output.content = contentOf(image);
        output.levels[0].file = png;
    }
}

}  // namespace kiln
