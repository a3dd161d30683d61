#include "image/webp_animation.h"

#include <webp/encode.h>
#include <webp/mux.h>

#include <cmath>

#include "common/format_error.h"

namespace kiln::formats {
namespace {

constexpr float webpQuality = 88;  ///< The scale runs from 0 to 100.
constexpr int webpEffort = 2;      ///< The scale runs from 0, the fastest, to 6, the smallest.

void expectWebpSuccess(bool succeeded) {
    if (!succeeded) {
        throw FormatError("the animation cannot be written as WebP");
    }
}

/// WebP counts time in milliseconds.
int webpTimestamp(double seconds) { return static_cast<int>(std::lround(seconds * 1000)); }

}  // namespace

WebpAnimation::WebpAnimation(std::size_t width, std::size_t height) {
    WebPAnimEncoderOptions options;
    expectWebpSuccess(WebPAnimEncoderOptionsInit(&options) != 0);

    WebPAnimEncoder* encoder = WebPAnimEncoderNew(static_cast<int>(width), static_cast<int>(height), &options);
    expectWebpSuccess(encoder != nullptr);
    encoder_.reset(encoder, WebPAnimEncoderDelete);
}

void WebpAnimation::add(const Pixels8& frame, double seconds) {
    WebPConfig config;
    expectWebpSuccess(WebPConfigInit(&config) != 0);
    config.quality = webpQuality;
    config.method = webpEffort;

    WebPPicture picture;
    expectWebpSuccess(WebPPictureInit(&picture) != 0);
    const std::unique_ptr<WebPPicture, decltype(&WebPPictureFree)> pictureOwner(&picture, WebPPictureFree);
    picture.use_argb = 1;
    picture.width = static_cast<int>(frame.width);
    picture.height = static_cast<int>(frame.height);

    constexpr int bytesPerPixel = 4;
    expectWebpSuccess(WebPPictureImportRGBA(&picture, frame.rgba.data(), picture.width * bytesPerPixel) != 0);
    expectWebpSuccess(WebPAnimEncoderAdd(encoder_.get(), &picture, webpTimestamp(elapsedSeconds_), &config) != 0);
    elapsedSeconds_ += seconds;
}

std::string WebpAnimation::finish() {
    // A null frame tells the encoder when the last frame ends.
    const int endTime = webpTimestamp(elapsedSeconds_);
    expectWebpSuccess(WebPAnimEncoderAdd(encoder_.get(), /*frame=*/nullptr, endTime, /*config=*/nullptr) != 0);

    WebPData data{};
    expectWebpSuccess(WebPAnimEncoderAssemble(encoder_.get(), &data) != 0);
    std::string file(reinterpret_cast<const char*>(data.bytes), data.size);
    WebPDataClear(&data);
    return file;
}

}  // namespace kiln::formats
