#include "image/webp_animation.h"

#include <webp/encode.h>
#include <webp/mux.h>

#include <cmath>

#include "common/format_error.h"

namespace kiln::formats {
namespace {

void expect(bool succeeded) {
    if (!succeeded) {
        throw FormatError("the animation cannot be written as WebP");
    }
}

int milliseconds(double seconds) { return static_cast<int>(std::lround(seconds * 1000)); }

}  // namespace

WebpAnimation::WebpAnimation(std::size_t width, std::size_t height) {
    WebPAnimEncoderOptions options;
    expect(WebPAnimEncoderOptionsInit(&options) != 0);
    encoder_.reset(WebPAnimEncoderNew(static_cast<int>(width), static_cast<int>(height), &options),
                   WebPAnimEncoderDelete);
    expect(encoder_ != nullptr);
}

void WebpAnimation::add(const Pixels8& frame, double seconds) {
    WebPConfig config;
    WebPPicture picture;
    expect(WebPConfigInit(&config) != 0 && WebPPictureInit(&picture) != 0);
    config.quality = 88;
    config.method = 2;
    picture.use_argb = 1;
    picture.width = static_cast<int>(frame.width);
    picture.height = static_cast<int>(frame.height);
    const bool added = WebPPictureImportRGBA(&picture, frame.rgba.data(), picture.width * 4) != 0 &&
                       WebPAnimEncoderAdd(encoder_.get(), &picture, milliseconds(elapsed_), &config) != 0;
    WebPPictureFree(&picture);
    expect(added);
    elapsed_ += seconds;
}

std::string WebpAnimation::finish() {
    WebPData data{};
    expect(WebPAnimEncoderAdd(encoder_.get(), nullptr, milliseconds(elapsed_), nullptr) != 0 &&
           WebPAnimEncoderAssemble(encoder_.get(), &data) != 0);
    std::string file(reinterpret_cast<const char*>(data.bytes), data.size);
    WebPDataClear(&data);
    return file;
}

}  // namespace kiln::formats
