#include "gltf/gltf_resources.h"

#include <tiny_gltf.h>

#include <algorithm>
#include <charconv>
#include <string_view>

#include "common/companions.h"
#include "gltf/gltf_document.h"
#include "gltf/gltf_values.h"
#include "image/webp_image.h"
#include "runtime/bytes.h"

namespace kiln::formats {
namespace {

bool isGltfDataUri(const std::string& uri) { return uri.starts_with("data:"); }

/// The media type is ignored, because exporters write many and the bytes say what they are.
std::vector<unsigned char> decodeGltfDataUri(const std::string& uri) {
    constexpr std::string_view marker = ";base64,";
    const std::size_t markerStart = uri.find(marker);
    if (markerStart != std::string::npos) {
        std::string plainUri = "data:application/octet-stream";
        plainUri.append(uri, markerStart);

        std::vector<unsigned char> bytes;
        std::string ignoredType;
        if (tinygltf::DecodeDataURI(&bytes, ignoredType, plainUri, /*reqBytes=*/0, /*checkSize=*/false)) {
            return bytes;
        }
    }
    throw FormatError("a data URI is empty or is not base64");
}

/// A `%` that two hexadecimal digits do not follow stands for itself.
std::string decodeGltfPercents(std::string_view uri) {
    constexpr std::size_t escapeSize = 3;
    constexpr int hexadecimal = 16;
    std::string decoded;
    while (!uri.empty()) {
        unsigned char byte = 0;
        bool isEscape = false;
        if (uri.starts_with('%') && uri.size() >= escapeSize) {
            const char* end = uri.data() + escapeSize;
            isEscape = std::from_chars(uri.data() + 1, end, byte, hexadecimal).ptr == end;
        }
        decoded += isEscape ? static_cast<char>(byte) : uri.front();
        uri.remove_prefix(isEscape ? escapeSize : 1);
    }
    return decoded;
}

/// Some exporters do not encode a name at all, and some write `+` for a space, as web forms do.
CompanionName companionNameOfGltfUri(const std::string& uri) {
    std::string withSpaces = uri;
    std::replace(withSpaces.begin(), withSpaces.end(), '+', ' ');

    CompanionName name{.path = decodeGltfPercents(uri)};
    for (const std::string& guess : {uri, decodeGltfPercents(withSpaces), importedNameAsUtf8(name.path)}) {
        if (guess != name.path) {
            name.guesses.push_back(guess);
        }
    }
    return name;
}

std::optional<std::vector<unsigned char>> readGltfImage(const tinygltf::Model& gltf, const tinygltf::Image& image,
                                                        const Companions& companions, ImportNotes& notes) {
    if (image.bufferView >= 0) {
        const std::span<const unsigned char> bytes = bytesOfGltfView(gltf, image.bufferView);
        return std::vector<unsigned char>(bytes.begin(), bytes.end());
    }
    if (image.uri.empty()) {
        throw FormatError("its image has neither a URI nor a buffer view");
    }
    return readGltfUri(image.uri, companions, notes);
}

/// A PNG or a JPEG comes before a WebP image. The result is negative if the texture has neither.
int imageOfGltfTexture(const tinygltf::Texture& texture) {
    const tinygltf::Value& webp = gltfExtensionValue(texture.extensions, "EXT_texture_webp", "source");
    return texture.source < 0 && webp.IsInt() ? webp.GetNumberAsInt() : texture.source;
}

}  // namespace

std::optional<std::vector<unsigned char>> readGltfUri(const std::string& uri, const Companions& companions,
                                                      ImportNotes& notes) {
    if (isGltfDataUri(uri)) {
        return decodeGltfDataUri(uri);
    }
    const std::optional<FoundCompanion> file = findCompanion(companionNameOfGltfUri(uri), companions, notes);
    if (!file) {
        return std::nullopt;
    }
    const auto* first = reinterpret_cast<const unsigned char*>(file->bytes.data());
    return std::vector<unsigned char>(first, first + file->bytes.size());
}

std::string describeGltfUri(const std::string& uri, const std::string& fallback) {
    if (uri.empty() || isGltfDataUri(uri)) {
        return fallback;
    }
    return "`" + importedNameAsUtf8(decodeGltfPercents(uri)) + "`";
}

std::span<const unsigned char> bytesOfGltfView(const tinygltf::Model& gltf, int viewIndex) {
    const tinygltf::BufferView& view = gltfItem(gltf.bufferViews, viewIndex, "buffer view");
    const tinygltf::Buffer& buffer = gltfItem(gltf.buffers, view.buffer, "buffer");
    if (!buffer.uri.empty()) {
        throw FormatError("there is no file " + describeGltfUri(buffer.uri, "") + ", which holds its data");
    }
    if (view.byteOffset > buffer.data.size() || view.byteLength > buffer.data.size() - view.byteOffset) {
        // Only a buffer that is shorter than it says has a name.
        if (buffer.name.empty()) {
            throw FormatError("a buffer view reaches past the end of its buffer");
        }
        throw FormatError(buffer.name + " is truncated: it has " + std::to_string(buffer.data.size()) +
                          " bytes, and the model needs " + std::to_string(view.byteOffset + view.byteLength));
    }
    return std::span(buffer.data).subspan(view.byteOffset, view.byteLength);
}

std::optional<std::string> readGltfTexture(const tinygltf::Model& gltf, int textureIndex, const Companions& companions,
                                           ImportNotes& notes) {
    try {
        const int imageIndex = imageOfGltfTexture(gltfItem(gltf.textures, textureIndex, "texture"));
        if (imageIndex < 0) {
            notes.leftOut.insert("textures that are neither PNG nor JPEG nor WebP");
            return std::nullopt;
        }

        const tinygltf::Image& image = gltfItem(gltf.images, imageIndex, "image");
        const std::optional<std::vector<unsigned char>> file = readGltfImage(gltf, image, companions, notes);
        if (!file) {
            return std::nullopt;
        }
        const std::span<const std::byte> bytes = std::as_bytes(std::span(*file));
        if (hasWebpSignature(bytes)) {
            return encodePng(decodeWebp(bytes));
        }
        if (isReadableTexture(bytes, describeGltfUri(image.uri, "image " + std::to_string(imageIndex)), notes)) {
            return std::string(runtime::textOf(bytes));
        }
    } catch (const FormatError& error) {
        notes.add(ImportFlaw::UnreadableTexture, "texture " + std::to_string(textureIndex) + " (" + error.what() + ")");
    }
    return std::nullopt;
}

}  // namespace kiln::formats
