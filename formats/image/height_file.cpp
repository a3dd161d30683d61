#include "image/height_file.h"

#include <tinyexr.h>

#include <cmath>
#include <cstdlib>
#include <memory>

#include "common/format_error.h"
#include "image/image_file.h"
#include "runtime/bytes.h"

namespace kiln::formats {
namespace {

void expectRoom(double samples, std::size_t mostSamples) {
    if (samples > static_cast<double>(mostSamples)) {
        throw FormatError("it has too many samples for the memory limit (--max-memory)");
    }
}

template <class Channel>
HeightImage firstChannel(std::size_t width, std::size_t height, const Channel* pixels, std::size_t channels,
                         float range) {
    HeightImage image{width, height, std::vector<float>(width * height)};
    for (std::size_t at = 0; at < image.values.size(); ++at) {
        image.values[at] = static_cast<float>(pixels[at * channels]) / range;
    }
    return image;
}

HeightImage decodeRaw(std::span<const std::byte> file) {
    const auto side = static_cast<std::size_t>(std::sqrt(static_cast<double>(file.size()) / 2));
    if (side * side * 2 != file.size()) {
        throw FormatError("its " + std::to_string(file.size()) +
                          " bytes are no square of 16-bit samples; is it truncated?");
    }
    return firstChannel(side, side, reinterpret_cast<const std::uint16_t*>(file.data()), 1, 65535);
}

HeightImage decodeExr(std::span<const std::byte> file, std::size_t mostSamples) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
    const char* problem = nullptr;
    const auto expectSuccess = [&](int status) {
        const std::unique_ptr<const char, decltype(&FreeEXRErrorMessage)> message(problem, FreeEXRErrorMessage);
        problem = nullptr;
        if (status != TINYEXR_SUCCESS) {
            const std::string reason = message ? message.get() : "no EXR header";
            throw FormatError("it is damaged, truncated or a kind of EXR that Kiln cannot read: " +
                              reason.substr(0, reason.find('\n')));
        }
    };
    EXRVersion version{};
    EXRHeader header;
    InitEXRHeader(&header);
    expectSuccess(ParseEXRVersionFromMemory(&version, bytes, file.size()));
    expectSuccess(ParseEXRHeaderFromMemory(&header, &version, bytes, file.size(), &problem));
    const auto window = header.data_window;
    FreeEXRHeader(&header);
    expectRoom((1.0 + window.max_x - window.min_x) * (1.0 + window.max_y - window.min_y), mostSamples);
    float* decoded = nullptr;
    int width = 0;
    int height = 0;
    expectSuccess(LoadEXRFromMemory(&decoded, &width, &height, bytes, file.size(), &problem));
    const std::unique_ptr<float, decltype(&std::free)> pixels(decoded, std::free);
    return firstChannel(static_cast<std::size_t>(width), static_cast<std::size_t>(height), decoded, 4, 1);
}

}  // namespace

HeightImage decodeHeights(std::span<const std::byte> file, const std::string& extension, std::size_t mostSamples) {
    if (extension == ".exr") {
        return decodeExr(file, mostSamples);
    }
    if (extension != ".png") {
        expectRoom(static_cast<double>(file.size()) / 2, mostSamples);
        return decodeRaw(file);
    }
    expectRoom(static_cast<double>(pixelCountOf(file)), mostSamples);
    const Pixels16 pixels = decodeImage(file);
    return firstChannel(pixels.width, pixels.height, pixels.rgba.data(), 4, 65535);
}

}  // namespace kiln::formats
