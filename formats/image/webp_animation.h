#pragma once

#include <memory>

#include "image/image_file.h"

struct WebPAnimEncoder;

namespace kiln::formats {

/// Builds a looping, lossy WebP. Everything here throws FormatError.
class WebpAnimation {
public:
    WebpAnimation(std::size_t width, std::size_t height);

    void add(const Pixels8& frame, double seconds);
    std::string finish();

private:
    std::shared_ptr<WebPAnimEncoder> encoder_;
    double elapsed_ = 0;
};

}  // namespace kiln::formats
