// Writes animated WebP images.
#pragma once

#include <memory>
#include <string>

#include "image/image_file.h"

struct WebPAnimEncoder;

namespace kiln::formats {

/// Builds a looping, lossy WebP. Every function throws FormatError if the encoder fails.
class WebpAnimation {
public:
    WebpAnimation(std::size_t width, std::size_t height);

    /// Adds a frame that shows for `seconds`.
    void add(const Pixels8& frame, double seconds);
    std::string finish();

private:
    std::shared_ptr<WebPAnimEncoder> encoder_;
    double elapsedSeconds_ = 0;
};

}  // namespace kiln::formats
