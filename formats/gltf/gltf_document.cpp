#include "gltf/gltf_document.h"

#include <tiny_gltf.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string_view>

#include "gltf/gltf_compression.h"
#include "gltf/gltf_resources.h"
#include "runtime/bytes.h"
#include "runtime/glb_format.h"

namespace kiln::formats {
namespace {

namespace glb = runtime::glb;
using nlohmann::json;

[[noreturn]] void rejectTruncatedGlb(std::size_t fileSize) {
    throw FormatError("it is truncated: it has " + std::to_string(fileSize) + " bytes, and its header promises more");
}

struct GltfChunks {
    std::string_view json;
    std::span<const std::byte> binary;
};

/// `chunk` is all that follows the JSON chunk, which may be nothing.
std::span<const std::byte> contentOfGlbBinaryChunk(std::span<const std::byte> chunk) {
    if (chunk.empty()) {
        return {};
    }
    std::size_t contentSize = 0;
    if (chunk.size() >= glb::chunkHeaderSize) {
        contentSize = runtime::ByteReader(chunk).read<std::uint32_t>();
    }
    if (glb::chunkHeaderSize + contentSize > chunk.size()) {
        throw FormatError("its binary chunk is truncated");
    }
    const bool isBinary = runtime::textOf(chunk.first(glb::chunkHeaderSize)).ends_with(glb::binaryChunkKind);
    return chunk.subspan(glb::chunkHeaderSize, isBinary ? contentSize : 0);
}

/// Checks the container of a GLB file. A file that is not a GLB is all JSON.
GltfChunks chunksOfGltf(std::span<const std::byte> file) {
    if (!runtime::textOf(file).starts_with(glb::magic)) {
        return {.json = runtime::textOf(file)};
    }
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
    // Bytes beyond the size that the header gives are no part of the model.
    const std::size_t binaryStart = glb::jsonStart + jsonSize;
    const std::size_t binarySize = promisedSize > binaryStart ? file.size() - binaryStart : 0;
    return {.json = runtime::textOf(file.subspan(glb::jsonStart, jsonSize)),
            .binary = contentOfGlbBinaryChunk(file.subspan(binaryStart, binarySize))};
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
           extension == "EXT_mesh_gpu_instancing" || extension == "EXT_meshopt_compression" ||
           extension == "KHR_draco_mesh_compression" || extension == "EXT_texture_webp" ||
           (extension.starts_with("KHR_materials_") && extension != "KHR_materials_variants");
}

/// These bring image formats, lights, variants or animation, so the geometry is whole without them.
bool isDispensableGltfExtension(const std::string& extension) {
    return extension == "KHR_texture_basisu" || extension == "KHR_lights_punctual" ||
           extension == "KHR_materials_variants" || extension == "EXT_texture_avif" ||
           extension == "MSFT_texture_dds" || extension == "KHR_animation_pointer";
}

void checkRequiredGltfExtensions(const json& document) {
    for (const json& entry : document.value("extensionsRequired", json::array())) {
        const auto extension = entry.get<std::string>();
        if (!isReadableGltfExtension(extension) && !isDispensableGltfExtension(extension)) {
            throw FormatError("it requires the extension " + extension +
                              ", which Kiln cannot read; export it without that");
        }
    }
}

/// Looks up an index in one of the document's lists. Throws a JSON exception if there is no such item.
const json& gltfJsonItem(const json& list, const json& index) {
    if (!index.is_number_unsigned()) {
        throw FormatError("it has " + index.dump() + " where an index belongs");
    }
    return list.at(index.get<std::size_t>());
}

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
void checkGltfJson(const json& document) {
    const auto version = document.at("asset").at("version").get<std::string>();
    if (!version.starts_with("2.")) {
        throw FormatError("it is not glTF version 2");
    }
    checkRequiredGltfExtensions(document);
    checkGltfBufferViews(document);
    checkGltfPrimitives(document);
}

/// Removes one of the document's lists and returns it. An absent list is null, which has no items.
json takeGltfList(json& document, const char* name) {
    json list = std::move(document[name]);
    document.erase(name);
    return list;
}

tinygltf::Buffer readGltfBuffer(const json& source, std::span<const std::byte> binaryChunk,
                                const Companions& companions, ImportNotes& notes) {
    tinygltf::Buffer buffer;
    const std::string uri = source.value("uri", "");
    if (uri.empty() && isMeshoptFallbackBuffer(source)) {
        return buffer;
    }
    if (uri.empty()) {
        const auto* first = reinterpret_cast<const unsigned char*>(binaryChunk.data());
        buffer.data.assign(first, first + binaryChunk.size());
    } else if (std::optional<std::vector<unsigned char>> bytes = readGltfUri(uri, companions, notes)) {
        buffer.data = std::move(*bytes);
    } else {
        // The buffer may hold only animations, so its absence is an error only once something reads it.
        buffer.uri = uri;
        return buffer;
    }

    // A buffer may be shorter than it says, so that too is an error only once something reads the missing part.
    if (source.at("byteLength").get<double>() > static_cast<double>(buffer.data.size())) {
        buffer.name = describeGltfUri(uri, "a buffer");
    }
    return buffer;
}

tinygltf::Image gltfImageSource(const json& source) {
    tinygltf::Image image;
    image.uri = source.value("uri", "");
    if (source.contains("bufferView") && source.at("bufferView").is_number_integer()) {
        image.bufferView = source.at("bufferView").get<int>();
    }
    return image;
}

/// Leaves only the clip of that name, or else of that number.
void keepOneGltfClip(json& document, const std::string& wanted, ImportNotes& notes) {
    const json clips = takeGltfList(document, "animations");
    std::vector<std::string> names;
    std::string listed;
    for (const json& clip : clips) {
        const std::string name = clip.value("name", "");
        names.push_back(name);
        listed += (listed.empty() ? "" : ", ") + std::to_string(names.size() - 1);
        listed += name.empty() ? "" : " (`" + name + "`)";
    }

    auto index = static_cast<std::size_t>(std::ranges::find(names, wanted) - names.begin());
    for (std::size_t number = 0; number < names.size() && index == names.size(); ++number) {
        if (std::to_string(number) == wanted) {
            index = number;
        }
    }
    if (index == names.size()) {
        throw FormatError("it has no animation `" + wanted + "`" +
                          (listed.empty() ? ", nor any other" : ", only " + listed));
    }

    json clip = clips[index];
    for (const json& channel : takeGltfList(clip, "channels")) {
        if (channel.at("target").contains("node")) {
            clip["channels"].push_back(channel);
        } else {
            notes.leftOut.insert("animation of anything but nodes");
        }
    }
    document["animations"].push_back(std::move(clip));
}

void noteUnreadGltfParts(const json& document, ImportNotes& notes) {
    for (const json& extension : document.value("extensionsUsed", json::array())) {
        // This one only hints at which triangles were one polygon.
        if (extension.is_string() && !isReadableGltfExtension(extension) && extension != "FB_ngon_encoding") {
            notes.leftOut.insert(extension.get<std::string>());
        }
    }
    if (document.value("scenes", json::array()).size() > 1) {
        notes.leftOut.insert("scenes other than the default one");
    }
}

/// Removes what is not imported, so that a fault in it cannot keep the model from opening.
void dropUnreadGltfLists(json& document, const ImportOptions& options, ImportNotes& notes) {
    if (options.animation) {
        keepOneGltfClip(document, *options.animation, notes);
    } else {
        for (const char* name : {"animations", "skins"}) {
            if (!takeGltfList(document, name).empty()) {
                notes.leftOut.insert(name);
            }
        }
    }
    document.erase("cameras");
    document.erase("extensions");
}

tinygltf::Model parseWithTinygltf(const std::string& text) {
    tinygltf::Model model;
    std::string errors;
    std::string ignoredWarnings;
    const auto size = static_cast<unsigned>(text.size());
    if (!tinygltf::TinyGLTF().LoadASCIIFromString(&model, &errors, &ignoredWarnings, text.data(), size, "")) {
        constexpr std::size_t longestReason = 200;
        const std::size_t reasonLength = std::min(errors.find('\n'), longestReason);
        throw FormatError("it is not valid glTF: " + errors.substr(0, reasonLength));
    }
    return model;
}

tinygltf::Model parseGltfChunks(const GltfChunks& chunks, const Companions& companions, const ImportOptions& options,
                                ImportNotes& notes) {
    json document = json::parse(chunks.json, limitGltfNesting);
    checkGltfJson(document);

    // Without buffers and images, tinygltf opens no file.
    std::vector<tinygltf::Buffer> buffers;
    for (const json& buffer : takeGltfList(document, "buffers")) {
        buffers.push_back(readGltfBuffer(buffer, chunks.binary, companions, notes));
    }
    const json images = takeGltfList(document, "images");
    noteUnreadGltfParts(document, notes);
    dropUnreadGltfLists(document, options, notes);
    decompressMeshoptViews(document, buffers);
    decompressDracoPrimitives(document, buffers, options.decodeDraco);

    tinygltf::Model model = parseWithTinygltf(document.dump());
    model.buffers = std::move(buffers);
    for (const json& image : images) {
        model.images.push_back(gltfImageSource(image));
    }
    return model;
}

}  // namespace

tinygltf::Model parseGltf(std::span<const std::byte> file, const Companions& companions, const ImportOptions& options,
                          ImportNotes& notes) {
    try {
        return parseGltfChunks(chunksOfGltf(file), companions, options, notes);
    } catch (const json::parse_error& error) {
        throw FormatError("it is not glTF, or is truncated: its JSON breaks at byte " + std::to_string(error.byte));
    } catch (const json::exception& error) {
        // The library's message starts with the exception's id in brackets, which means nothing to a user.
        constexpr std::string_view idEnd = "] ";
        const std::string message = error.what();
        throw FormatError("it is not valid glTF: " + message.substr(message.find(idEnd) + idEnd.size()));
    }
}

}  // namespace kiln::formats
