#include "gltf/gltf_document.h"

#include <tiny_gltf.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string_view>

#include "runtime/bytes.h"
#include "runtime/glb_format.h"

namespace kiln::formats {
namespace {

namespace glb = runtime::glb;
using nlohmann::json;

[[noreturn]] void rejectTruncatedGlb(std::size_t fileSize) {
    throw FormatError("it is truncated: it has " + std::to_string(fileSize) + " bytes, and its header promises more");
}

/// `chunk` is all that follows the JSON chunk, which may be nothing.
void checkGlbBinaryChunk(std::span<const std::byte> chunk) {
    if (chunk.empty()) {
        return;
    }
    std::size_t contentSize = 0;
    if (chunk.size() >= glb::chunkHeaderSize) {
        contentSize = runtime::ByteReader(chunk).read<std::uint32_t>();
    }
    if (glb::chunkHeaderSize + contentSize > chunk.size()) {
        throw FormatError("its binary chunk is truncated");
    }
}

/// Checks the container of a GLB file, and returns the text of its JSON chunk.
std::string_view jsonTextOfGlb(std::span<const std::byte> file) {
    if (file.size() < glb::jsonStart) {
        rejectTruncatedGlb(file.size());
    }
    runtime::ByteReader header(file.subspan(glb::magic.size()));
    const auto version = header.read<std::uint32_t>();
    const std::size_t promisedSize = header.read<std::uint32_t>();
    const std::size_t jsonSize = header.read<std::uint32_t>();

    if (promisedSize > file.size() || jsonSize > file.size() - glb::jsonStart) {
        rejectTruncatedGlb(file.size());
    }
    if (version != glb::version) {
        throw FormatError("it is glTF version " + std::to_string(version) + ", and Kiln reads version 2");
    }
    checkGlbBinaryChunk(file.subspan(glb::jsonStart + jsonSize));
    return runtime::textOf(file.subspan(glb::jsonStart, jsonSize));
}

/// The JSON parser calls this for every value, and keeps the value if it returns true.
bool limitGltfNesting(int depth, json::parse_event_t /*event*/, json& /*value*/) {
    constexpr int depthLimit = 200;
    if (depth >= depthLimit) {
        throw FormatError("its JSON is nested too deeply: the limit is 200");
    }
    return true;
}

bool isReadableGltfExtension(const std::string& extension) {
    return extension == "KHR_mesh_quantization" || extension == "KHR_texture_transform" ||
           extension == "EXT_mesh_gpu_instancing" || extension == "KHR_lights_punctual" ||
           extension.starts_with("KHR_materials_");
}

void checkRequiredGltfExtensions(const json& document) {
    for (const json& entry : document.value("extensionsRequired", json::array())) {
        const auto extension = entry.get<std::string>();
        if (!isReadableGltfExtension(extension)) {
            throw FormatError("it requires the extension " + extension +
                              ", which Kiln cannot read; export it without that");
        }
    }
}

/// Looks up an index in one of the document's lists. Throws a JSON exception if there is no such item.
const json& gltfJsonItem(const json& list, const json& index) { return list.at(index.get<std::size_t>()); }

void checkGltfBufferViews(const json& document) {
    for (const json& view : document.value("bufferViews", json::array())) {
        const json& buffers = document.at("buffers");
        const json& buffer = gltfJsonItem(buffers, view.at("buffer"));
        const auto bufferSize = buffer.at("byteLength").get<double>();

        const double offset = view.value("byteOffset", 0.0);
        if (offset < 0 || offset + view.at("byteLength").get<double>() > bufferSize) {
            throw FormatError("a buffer view reaches past the end of its buffer");
        }
    }
}

void expectGltfAccessor(const json& document, const json& index) { gltfJsonItem(document.at("accessors"), index); }

void checkGltfPrimitives(const json& document) {
    for (const json& mesh : document.value("meshes", json::array())) {
        for (const json& primitive : mesh.at("primitives")) {
            for (const json& accessor : primitive.at("attributes")) {
                expectGltfAccessor(document, accessor);
            }
            if (primitive.contains("indices")) {
                expectGltfAccessor(document, primitive.at("indices"));
            }
        }
    }
}

/// Checks what tinygltf would take on trust, or would fail on without saying why.
void checkGltfJson(std::string_view text) {
    try {
        const json document = json::parse(text, limitGltfNesting);
        const auto version = document.at("asset").at("version").get<std::string>();
        if (!version.starts_with("2.")) {
            throw FormatError("it is not glTF version 2");
        }
        checkRequiredGltfExtensions(document);
        checkGltfBufferViews(document);
        checkGltfPrimitives(document);
    } catch (const json::parse_error& error) {
        throw FormatError("it is not glTF, or is truncated: its JSON breaks at byte " + std::to_string(error.byte));
    } catch (const json::exception& error) {
        // The library's message starts with the exception's id in brackets, which means nothing to a user.
        constexpr std::string_view idEnd = "] ";
        const std::string message = error.what();
        throw FormatError("it is not valid glTF: " + message.substr(message.find(idEnd) + idEnd.size()));
    }
}

// tinygltf reaches other files through these callbacks. Their last argument points to the model's `Companions`.

std::span<const std::byte> openGltfCompanion(const std::string& path, void* companions) {
    const Companions& openCompanion = *static_cast<const Companions*>(companions);
    return openCompanion(path);
}

/// Every file is said to exist, so that reading a missing one throws the caller's own error.
bool claimGltfFileExists(const std::string& /*path*/, void* /*companions*/) { return true; }

std::string keepGltfPath(const std::string& path, void* /*companions*/) { return path; }

bool refuseGltfWrite(std::string* /*error*/, const std::string& /*path*/, const std::vector<unsigned char>& /*bytes*/,
                     void* /*companions*/) {
    return false;
}

bool readGltfCompanion(std::vector<unsigned char>* bytes, std::string* /*error*/, const std::string& path,
                       void* companions) {
    const std::string_view file = runtime::textOf(openGltfCompanion(path, companions));
    bytes->assign(file.begin(), file.end());
    return true;
}

/// This is a template only so that it can test for a callback that older versions of tinygltf lack.
template <class Callbacks = tinygltf::FsCallbacks>
Callbacks gltfFileCallbacks(const Companions& companions) {
    Callbacks callbacks{};
    callbacks.user_data = const_cast<Companions*>(&companions);
    callbacks.FileExists = claimGltfFileExists;
    callbacks.ExpandFilePath = keepGltfPath;
    callbacks.WriteWholeFile = refuseGltfWrite;
    callbacks.ReadWholeFile = readGltfCompanion;
    if constexpr (requires { callbacks.GetFileSizeInBytes; }) {
        callbacks.GetFileSizeInBytes = [](std::size_t* size, std::string*, const std::string& path, void* user) {
            *size = openGltfCompanion(path, user).size();
            return true;
        };
    }
    return callbacks;
}

/// Takes the place of tinygltf's image decoder, and keeps the file's bytes as they are.
// NOLINTNEXTLINE(readability-function-size): tinygltf dictates the parameters.
bool keepGltfImageFile(tinygltf::Image* image, int /*index*/, std::string* /*error*/, std::string* /*warning*/,
                       int /*width*/, int /*height*/, const unsigned char* bytes, int size, void* /*user*/) {
    image->image.assign(bytes, bytes + size);
    return true;
}

}  // namespace

tinygltf::Model parseGltf(std::span<const std::byte> file, const Companions& companions) {
    const std::string_view text = runtime::textOf(file);
    const bool isGlb = text.starts_with(glb::magic);
    if (isGlb) {
        checkGltfJson(jsonTextOfGlb(file));
    } else {
        checkGltfJson(text);
    }

    tinygltf::TinyGLTF reader;
    reader.SetFsCallbacks(gltfFileCallbacks(companions));
    reader.SetImageLoader(keepGltfImageFile, /*user_data=*/nullptr);

    tinygltf::Model model;
    std::string errors;
    std::string ignoredWarnings;
    const auto size = static_cast<unsigned>(file.size());
    bool loaded = false;
    if (isGlb) {
        const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
        loaded = reader.LoadBinaryFromMemory(&model, &errors, &ignoredWarnings, bytes, size);
    } else {
        const auto* characters = reinterpret_cast<const char*>(file.data());
        loaded = reader.LoadASCIIFromString(&model, &errors, &ignoredWarnings, characters, size, /*base_dir=*/"");
    }

    if (!loaded) {
        constexpr std::size_t longestReason = 200;
        const std::size_t reasonLength = std::min(errors.find('\n'), longestReason);
        throw FormatError("it is not valid glTF: " + errors.substr(0, reasonLength));
    }
    return model;
}

}  // namespace kiln::formats
