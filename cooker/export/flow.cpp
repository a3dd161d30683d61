#include "export/flow.h"

#include <cstdlib>

namespace kiln::exports {
namespace {

/// The radius of the window around each pixel over which its motion is fitted.
constexpr int flowWindowRadius = 5;

/// A grid whose pixels are `pixelAt(x, y)`, computed on all threads.
template <class Pixel, class PixelAt>
preview::Grid<Pixel> generateFlowGrid(int width, int height, const PixelAt& pixelAt) {
    preview::Grid<Pixel> grid(width, height);
    preview::forEachRow(height, [&](int y) {
        for (int x = 0; x < width; ++x) {
            grid.at(x, y) = pixelAt(x, y);
        }
    });
    return grid;
}

template <class Pixel>
Pixel sampleFlowGrid(const preview::Grid<Pixel>& grid, vec2 position) {
    const glm::ivec2 corner = glm::floor(position);
    const vec2 fraction = position - vec2(corner);
    const Pixel top = glm::mix(grid.near(corner.x, corner.y), grid.near(corner.x + 1, corner.y), fraction.x);
    const Pixel bottom = glm::mix(grid.near(corner.x, corner.y + 1), grid.near(corner.x + 1, corner.y + 1), fraction.x);
    return glm::mix(top, bottom, fraction.y);
}

template <class Pixel>
preview::Grid<Pixel> tentBlurAlong(const preview::Grid<Pixel>& grid, glm::ivec2 axis, int radius) {
    const auto totalWeight = static_cast<float>((radius + 1) * (radius + 1));
    return generateFlowGrid<Pixel>(grid.width, grid.height, [&](int x, int y) {
        Pixel sum(0);
        for (int offset = -radius; offset <= radius; ++offset) {
            const auto weight = static_cast<float>(radius + 1 - std::abs(offset));
            sum += grid.near(x + axis.x * offset, y + axis.y * offset) * weight;
        }
        return sum / totalWeight;
    });
}

/// Blurs with weights that fall off linearly from the centre.
template <class Pixel>
preview::Grid<Pixel> tentBlur(const preview::Grid<Pixel>& grid, int radius) {
    const preview::Grid<Pixel> blurredAlongX = tentBlurAlong(grid, {1, 0}, radius);
    return tentBlurAlong(blurredAlongX, {0, 1}, radius);
}

/// Brightness from 0 to 1. Opacity counts as a fourth channel, so that black things stand out from clear pixels.
float brightnessOfPixel(const formats::Pixels8& picture, int x, int y) {
    constexpr float maxBrightness = 4 * 255 * 255;
    const std::size_t index = static_cast<std::size_t>(y) * picture.width + static_cast<std::size_t>(x);
    const std::uint8_t* rgba = &picture.rgba[index * 4];
    const int channelSum = rgba[0] + rgba[1] + rgba[2] + 255;
    return static_cast<float>(channelSum * rgba[3]) / maxBrightness;
}

preview::Grid<float> softBrightnessOf(const formats::Pixels8& picture) {
    const auto width = static_cast<int>(picture.width);
    const auto height = static_cast<int>(picture.height);
    const auto brightness =
        generateFlowGrid<float>(width, height, [&](int x, int y) { return brightnessOfPixel(picture, x, y); });
    return tentBlur(brightness, /*radius=*/1);
}

preview::Grid<float> atHalfResolution(const preview::Grid<float>& image) {
    const preview::Grid<float> soft = tentBlur(image, /*radius=*/2);
    return generateFlowGrid<float>(image.width / 2, image.height / 2,
                                   [&](int x, int y) { return soft.at(2 * x, 2 * y); });
}

preview::Grid<vec2> brightnessGradients(const preview::Grid<float>& image) {
    return generateFlowGrid<vec2>(image.width, image.height, [&](int x, int y) {
        const float alongX = image.near(x + 1, y) - image.near(x - 1, y);
        const float alongY = image.near(x, y + 1) - image.near(x, y - 1);
        return vec2(alongX, alongY) / 2.0F;
    });
}

/// The structure tensor of each pixel's window, as its entries xx, yy and xy.
preview::Grid<vec3> structureTensors(const preview::Grid<vec2>& gradients) {
    const auto products = generateFlowGrid<vec3>(gradients.width, gradients.height, [&](int x, int y) {
        const vec2 gradient = gradients.at(x, y);
        return vec3(gradient.x * gradient.x, gradient.y * gradient.y, gradient.x * gradient.y);
    });
    return tentBlur(products, flowWindowRadius);
}

/// The brightness error that `flow` leaves, weighted by the gradient and averaged over each pixel's window.
preview::Grid<vec2> flowMismatches(const preview::Grid<float>& from, const preview::Grid<float>& to,
                                   const preview::Grid<vec2>& gradients, const preview::Grid<vec2>& flow) {
    const auto mismatches = generateFlowGrid<vec2>(from.width, from.height, [&](int x, int y) {
        const vec2 destination = vec2(x, y) + flow.at(x, y);
        const float error = from.at(x, y) - sampleFlowGrid(to, destination);
        return gradients.at(x, y) * error;
    });
    return tentBlur(mismatches, flowWindowRadius);
}

/// Solves `tensor * correction = mismatch` by Cramer's rule, and limits the correction to one pixel.
inline vec2 flowCorrection(vec3 tensor, vec2 mismatch) {
    // A small addition to the diagonal holds flat regions still.
    constexpr float damping = 2e-5F;
    const vec3 damped = tensor + vec3(damping, damping, 0);
    const float xx = damped.x;
    const float yy = damped.y;
    const float xy = damped.z;

    const float determinant = xx * yy - xy * xy;
    const vec2 numerators(yy * mismatch.x - xy * mismatch.y, xx * mismatch.y - xy * mismatch.x);
    return glm::clamp(numerators / determinant, -1.0F, 1.0F);
}

preview::Grid<vec2> refineFlow(const preview::Grid<float>& from, const preview::Grid<float>& to,
                               preview::Grid<vec2> flow) {
    constexpr int iterations = 4;
    const preview::Grid<vec2> gradients = brightnessGradients(from);
    const preview::Grid<vec3> tensors = structureTensors(gradients);

    for (int iteration = 0; iteration < iterations; ++iteration) {
        const preview::Grid<vec2> mismatches = flowMismatches(from, to, gradients, flow);
        const auto corrected = generateFlowGrid<vec2>(from.width, from.height, [&](int x, int y) {
            return flow.at(x, y) + flowCorrection(tensors.at(x, y), mismatches.at(x, y));
        });
        flow = tentBlur(corrected, /*radius=*/2);
    }
    return flow;
}

/// Refines the flow between the images at half their resolution, or a flow of zero once they are small.
preview::Grid<vec2> pyramidFlow(const preview::Grid<float>& from, const preview::Grid<float>& to) {
    constexpr int minWidthToHalve = 24;
    if (from.width < minWidthToHalve) {
        return refineFlow(from, to, preview::Grid<vec2>(from.width, from.height, vec2(0)));
    }

    const preview::Grid<vec2> coarse = pyramidFlow(atHalfResolution(from), atHalfResolution(to));
    auto enlarged = generateFlowGrid<vec2>(
        from.width, from.height, [&](int x, int y) { return 2.0F * sampleFlowGrid(coarse, vec2(x, y) / 2.0F); });
    return refineFlow(from, to, std::move(enlarged));
}

}  // namespace

preview::Grid<vec2> opticalFlow(const formats::Pixels8& from, const formats::Pixels8& to) {
    return pyramidFlow(softBrightnessOf(from), softBrightnessOf(to));
}

}  // namespace kiln::exports
