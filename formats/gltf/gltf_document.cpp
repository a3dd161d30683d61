#include "gltf/gltf_document.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "runtime/bytes.h"

namespace kiln::formats {
namespace {

using nlohmann::json;

std::string_view jsonIn(std::span<const std::byte> file) {
    const std::string_view text = runtime::textOf(file);
    if (!text.starts_with("glTF")) {
        return text;
    }
    std::array<std::uint32_t, 5> header{};
    std::memcpy(header.data(), file.data(), std::min(file.size(), sizeof header));
    if (file.size() < sizeof header || header[2] > file.size() || header[3] > file.size() - sizeof header) {
        throw FormatError("it is truncated: it has " + std::to_string(file.size()) +
                          " bytes, and its header promises more");
    }
    if (header[1] != 2) {
        throw FormatError("it is glTF version " + std::to_string(header[1]) + ", and Kiln reads version 2");
    }
    const std::size_t binary = sizeof header + header[3];
    std::uint32_t binarySize = 0;
    if (binary + 8 <= file.size()) {
        std::memcpy(&binarySize, &file[binary], 4);
    }
    if (binary < file.size() && binary + 8 + binarySize > file.size()) {
        throw FormatError("its binary chunk is truncated");
    }
    return text.substr(sizeof header, header[3]);
}

/// What tinygltf would trust, or would fail on without saying why.
void checkAhead(std::string_view text) {
    const json document = json::parse(text, [](int depth, json::parse_event_t, json&) {
        return depth < 200 ? true : throw FormatError("its JSON is nested too deeply: the limit is 200");
    });
    if (!document.at("asset").at("version").get<std::string>().starts_with("2.")) {
        throw FormatError("it is not glTF version 2");
    }
    for (const std::string extension : document.value("extensionsRequired", json::array())) {
        constexpr std::array readable{"KHR_mesh_quantization", "KHR_texture_transform", "EXT_mesh_gpu_instancing",
                                      "KHR_lights_punctual"};
        if (std::ranges::find(readable, extension) == readable.end() && !extension.starts_with("KHR_materials_")) {
            throw FormatError("it requires the extension " + extension +
                              ", which Kiln cannot read; export it without that");
        }
    }
    for (const json& view : document.value("bufferViews", json::array())) {
        const auto size =
            document.at("buffers").at(view.at("buffer").get<std::size_t>()).at("byteLength").get<double>();
        if (view.value("byteOffset", 0.0) < 0 ||
            view.value("byteOffset", 0.0) + view.at("byteLength").get<double>() > size) {
            throw FormatError("a buffer view reaches past the end of its buffer");
        }
    }
    for (const json& mesh : document.value("meshes", json::array())) {
        for (const json& primitive : mesh.at("primitives")) {
            for (const json& accessor : primitive.at("attributes")) {
                static_cast<void>(document.at("accessors").at(accessor.get<std::size_t>()));
            }
            if (primitive.contains("indices")) {
                static_cast<void>(document.at("accessors").at(primitive.at("indices").get<std::size_t>()));
            }
        }
    }
}

std::span<const std::byte> companionOf(void* companions, const std::string& path) {
    return (*static_cast<const Companions*>(companions))(path);
}

template <class Callbacks = tinygltf::FsCallbacks>
Callbacks callbacksFor(const Companions& companions) {
    Callbacks callbacks{};
    callbacks.user_data = const_cast<Companions*>(&companions);
    callbacks.FileExists = [](const std::string&, void*) { return true; };
    callbacks.ExpandFilePath = [](const std::string& path, void*) { return path; };
    callbacks.WriteWholeFile = [](std::string*, const std::string&, const std::vector<unsigned char>&, void*) {
        return false;
    };
    callbacks.ReadWholeFile = [](std::vector<unsigned char>* out, std::string*, const std::string& path, void* user) {
        const std::string_view bytes = runtime::textOf(companionOf(user, path));
        out->assign(bytes.begin(), bytes.end());
        return true;
    };
    if constexpr (requires { callbacks.GetFileSizeInBytes; }) {
        callbacks.GetFileSizeInBytes = [](std::size_t* size, std::string*, const std::string& path, void* user) {
            *size = companionOf(user, path).size();
            return true;
        };
    }
    return callbacks;
}

bool keepImageFile(tinygltf::Image* image, int /*index*/, std::string* /*error*/, std::string* /*warning*/,
                   int /*width*/, int /*height*/, const unsigned char* bytes, int size, void* /*user*/) {
    image->image.assign(bytes, bytes + size);
    return true;
}

template <class Stored, class T>
void decodeAs(const unsigned char* bytes, std::size_t stride, std::size_t rows, std::size_t components, bool normalised,
              T* out, std::size_t width) {
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t component = 0; component < components; ++component) {
            Stored value{};
            std::memcpy(&value, bytes + row * stride + component * sizeof value, sizeof value);
            T& target = out[row * width + component] = static_cast<T>(+value);
            if constexpr (std::is_floating_point_v<T> && std::is_integral_v<Stored>) {
                target = normalised ? std::max(target / static_cast<float>(std::numeric_limits<Stored>::max()), -1.0F)
                                    : target;
            }
        }
    }
}

template <class T>
auto decoderFor(int componentType) {
    switch (componentType) {
        case TINYGLTF_COMPONENT_TYPE_BYTE: return std::pair(&decodeAs<std::int8_t, T>, std::size_t{1});
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return std::pair(&decodeAs<std::uint8_t, T>, std::size_t{1});
        case TINYGLTF_COMPONENT_TYPE_SHORT: return std::pair(&decodeAs<std::int16_t, T>, std::size_t{2});
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return std::pair(&decodeAs<std::uint16_t, T>, std::size_t{2});
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return std::pair(&decodeAs<std::uint32_t, T>, std::size_t{4});
        default:
            if (componentType != TINYGLTF_COMPONENT_TYPE_FLOAT || !std::is_floating_point_v<T>) {
                throw FormatError("an accessor has the component type " + std::to_string(componentType) +
                                  ", which glTF does not allow there");
            }
            return std::pair(&decodeAs<float, T>, std::size_t{4});
    }
}

}  // namespace

GltfDocument::GltfDocument(std::span<const std::byte> file, const Companions& companions) {
    const std::string_view text = jsonIn(file);
    try {
        checkAhead(text);
    } catch (const json::parse_error& error) {
        throw FormatError("it is not glTF, or is truncated: its JSON breaks at byte " + std::to_string(error.byte));
    } catch (const json::exception& error) {
        const std::string_view reason = error.what();
        throw FormatError("it is not valid glTF: " + std::string(reason.substr(reason.find("] ") + 2)));
    }
    tinygltf::TinyGLTF reader;
    reader.SetFsCallbacks(callbacksFor(companions));
    reader.SetImageLoader(keepImageFile, nullptr);
    std::string problem;
    std::string remarks;
    const auto size = static_cast<unsigned>(file.size());
    const bool loaded = text.size() == file.size()
                            ? reader.LoadASCIIFromString(&model, &problem, &remarks,
                                                         reinterpret_cast<const char*>(file.data()), size, "")
                            : reader.LoadBinaryFromMemory(&model, &problem, &remarks,
                                                          reinterpret_cast<const unsigned char*>(file.data()), size);
    if (!loaded) {
        throw FormatError("it is not valid glTF: " + problem.substr(0, std::min<std::size_t>(problem.find('\n'), 200)));
    }
}

std::span<const unsigned char> GltfDocument::bytesIn(int view, std::size_t offset, std::size_t size) const {
    const tinygltf::BufferView& range = item(model.bufferViews, view, "buffer view");
    const std::vector<unsigned char>& buffer = item(model.buffers, range.buffer, "buffer").data;
    if (offset > range.byteLength || size > range.byteLength - offset ||
        range.byteOffset + range.byteLength > buffer.size()) {
        throw FormatError("an accessor reaches past the end of buffer view " + std::to_string(view));
    }
    return std::span(buffer).subspan(range.byteOffset + offset, size);
}

template <class T>
std::vector<T> GltfDocument::read(int index, std::size_t width) const {
    const tinygltf::Accessor& accessor = item(model.accessors, index, "accessor");
    const auto components =
        static_cast<std::size_t>(tinygltf::GetNumComponentsInType(static_cast<std::uint32_t>(accessor.type)));
    constexpr std::size_t mostRowsWithoutData = std::size_t{1} << 26U;
    if ((components != width && (components != 3 || width != 4)) ||
        accessor.count > (accessor.bufferView < 0 ? mostRowsWithoutData : UINT32_MAX)) {
        throw FormatError("accessor " + std::to_string(index) + " has the wrong type or count for its use");
    }
    const auto [decode, componentSize] = decoderFor<T>(accessor.componentType);
    const std::size_t rowSize = components * componentSize;
    std::vector<T> values;
    if (accessor.bufferView >= 0 && accessor.count > 0) {
        const std::size_t stride =
            std::max(item(model.bufferViews, accessor.bufferView, "buffer view").byteStride, rowSize);
        const auto bytes = bytesIn(accessor.bufferView, accessor.byteOffset, (accessor.count - 1) * stride + rowSize);
        values.assign(accessor.count * width, T{1});
        decode(bytes.data(), stride, accessor.count, components, accessor.normalized, values.data(), width);
    } else {
        values.resize(accessor.count * width);
        for (std::size_t at = 0; at < values.size(); ++at) {
            values[at] = at % width < components ? T{0} : T{1};
        }
    }
    if (const auto& sparse = accessor.sparse; sparse.isSparse) {
        const auto count = static_cast<std::size_t>(static_cast<std::uint32_t>(sparse.count));
        const auto [decodeRow, indexSize] = decoderFor<std::uint32_t>(sparse.indices.componentType);
        const auto rows =
            bytesIn(sparse.indices.bufferView, static_cast<std::size_t>(sparse.indices.byteOffset), count * indexSize);
        const auto changed =
            bytesIn(sparse.values.bufferView, static_cast<std::size_t>(sparse.values.byteOffset), count * rowSize);
        for (std::size_t at = 0; at < count; ++at) {
            std::uint32_t row = 0;
            decodeRow(&rows[at * indexSize], 0, 1, 1, false, &row, 1);
            if (row >= accessor.count) {
                throw FormatError("sparse accessor " + std::to_string(index) + " changes a row that it does not have");
            }
            decode(&changed[at * rowSize], 0, 1, components, accessor.normalized, &values[row * width], width);
        }
    }
    return values;
}

std::vector<float> GltfDocument::floats(int accessor, std::size_t width) const {
    std::vector<float> values = read<float>(accessor, width);
    if (const auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
        bad != values.end()) {
        throw FormatError("row " + std::to_string(static_cast<std::size_t>(bad - values.begin()) / width) +
                          " of accessor " + std::to_string(accessor) + " is not a finite number");
    }
    return values;
}

std::vector<std::uint32_t> GltfDocument::indices(int accessor) const { return read<std::uint32_t>(accessor, 1); }

}  // namespace kiln::formats
