#include "gltf/scene_buffers.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <cmath>

#include "runtime/checksum.h"
#include "runtime/decimal.h"

namespace kiln::formats {
namespace {

using nlohmann::json;

constexpr int vertexTarget = 34962;
constexpr int indexTarget = 34963;

// NOLINTNEXTLINE(performance-enum-size): these are glTF's numbers.
enum Component : int { Byte = 5120, UnsignedByte, Short, UnsignedShort, UnsignedInt = 5125, Float };

struct Encoding {
    Component component = Float;
    bool isNormalized = false;
    std::string filter;
    int bits = 0;

    std::size_t size() const { return component <= UnsignedByte ? 1 : component <= UnsignedShort ? 2 : 4; }
};

Encoding encodingOf(const std::string& name, SceneBuffers::Use use, bool isCompressed) {
    const auto filtered = [&](Component component, const char* filter, int bits) {
        return Encoding{component, component != Float, isCompressed ? filter : "", bits};
    };
    if (use == SceneBuffers::Use::Target) {
        return name == "POSITION" ? Encoding{Short} : filtered(Float, "EXPONENTIAL", 9);
    }
    if (name == "POSITION" || name == "TEXCOORD_0") {
        return {UnsignedShort};
    }
    if (name == "NORMAL" || name == "TANGENT") {
        return filtered(Byte, "OCTAHEDRAL", 8);
    }
    if (name == "rotation" || name == "ROTATION") {
        return filtered(Short, "QUATERNION", 12);
    }
    if (name.ends_with("COLOR_0") || name == "weights") {
        return name == "weights" ? Encoding() : Encoding{UnsignedByte, true};
    }
    return widthOfAttribute(name) == 3 ? filtered(Float, "EXPONENTIAL", 16) : Encoding();
}

std::string encode(std::span<const float> values, std::size_t width, const Encoding& encoding, std::size_t stride) {
    const std::size_t count = values.size() / width;
    std::string bytes(count * stride, '\0');
    if (encoding.filter == "EXPONENTIAL") {
#if MESHOPTIMIZER_VERSION >= 200
        meshopt_encodeFilterExp(bytes.data(), count, stride, encoding.bits, values.data(),
                                meshopt_EncodeExpSharedVector);
#else
        meshopt_encodeFilterExp(bytes.data(), count, stride, encoding.bits, values.data());
#endif
    } else if (!encoding.filter.empty()) {
        std::vector<float> padded(count * 4);
        for (std::size_t at = 0; at < values.size(); ++at) {
            padded[at / width * 4 + at % width] = values[at];
        }
        (encoding.filter == "OCTAHEDRAL" ? meshopt_encodeFilterOct : meshopt_encodeFilterQuat)(
            bytes.data(), count, stride, encoding.bits, padded.data());
    } else {
        const float unit =
            !encoding.isNormalized
                ? 1
                : std::array{127.0F, 255.0F, 32767.0F}.at(static_cast<std::size_t>(encoding.component - Byte));
        for (std::size_t at = 0; at < values.size(); ++at) {
            const std::int32_t word = encoding.component == Float
                                          ? std::bit_cast<std::int32_t>(values[at])
                                          : static_cast<std::int32_t>(std::lround(values[at] * unit));
            std::memcpy(&bytes[at / width * stride + at % width * encoding.size()], &word, encoding.size());
        }
    }
    return bytes;
}

std::string compressed(const std::string& bytes, std::size_t stride, bool areIndices) {
    [[maybe_unused]] static const bool isSet = (meshopt_encodeVertexVersion(0), meshopt_encodeIndexVersion(1), true);
    const std::size_t count = bytes.size() / stride;
    std::string packed(
        areIndices ? meshopt_encodeIndexBufferBound(count, UINT32_MAX) : meshopt_encodeVertexBufferBound(count, stride),
        '\0');
    auto* out = reinterpret_cast<unsigned char*>(packed.data());
    packed.resize(!areIndices   ? meshopt_encodeVertexBuffer(out, packed.size(), bytes.data(), count, stride)
                  : stride == 2 ? meshopt_encodeIndexBuffer(out, packed.size(),
                                                            reinterpret_cast<const std::uint16_t*>(bytes.data()), count)
                                : meshopt_encodeIndexBuffer(
                                      out, packed.size(), reinterpret_cast<const std::uint32_t*>(bytes.data()), count));
    return packed;
}

}  // namespace

std::size_t widthOfAttribute(const std::string& name) {
    return name == "time" || name == "weights" || name == "intensity"                                   ? 1
           : name.starts_with("TEXCOORD")                                                               ? 2
           : name == "TANGENT" || name.ends_with("COLOR_0") || name == "rotation" || name == "ROTATION" ? 4
                                                                                                        : 3;
}

json numbersOf(std::span<const float> values) {
    json numbers = json::array();
    for (const float value : values) {
        const double number = runtime::shortestDecimal(value);
        numbers.push_back(number == std::floor(number) && std::abs(number) < 1e15
                              ? json(static_cast<std::int64_t>(number))
                              : json(number));
    }
    return numbers;
}

std::size_t SceneBuffers::append(const View& part, std::size_t count, json accessor) {
    const auto [known, isNew] =
        known_.emplace(part.kind + runtime::fingerprint(runtime::bytesOf(part.bytes)), accessors_.size());
    if (isNew) {
        auto view = std::ranges::find(views_, part.kind, &View::kind);
        view =
            view != views_.end() ? view : views_.insert(view, {part.kind, part.stride, part.target, part.filter, ""});
        accessor.update({{"bufferView", view - views_.begin()}, {"count", count}});
        if (!view->bytes.empty()) {
            accessor["byteOffset"] = view->bytes.size();
        }
        view->bytes += part.bytes;
        accessors_.push_back(std::move(accessor));
    }
    return known->second;
}

std::size_t SceneBuffers::add(const std::string& name, std::span<const float> values, Use use) {
    const std::size_t width = widthOfAttribute(name);
    const Encoding encoding = isQuantized_ ? encodingOf(name, use, isCompressed_) : Encoding();
    const std::size_t stride = (width * encoding.size() + 3) / 4 * 4;
    json accessor{{"componentType", encoding.component},
                  {"type", width == 1 ? "SCALAR" : "VEC" + std::to_string(width)}};
    if (encoding.isNormalized) {
        accessor["normalized"] = true;
    }
    if (name == "POSITION" || name == "time") {
        std::vector<float> low(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(width));
        std::vector<float> high = low;
        for (std::size_t at = 0; at < values.size(); ++at) {
            low[at % width] = std::min(low[at % width], values[at]);
            high[at % width] = std::max(high[at % width], values[at]);
        }
        accessor.update({{"min", numbersOf(low)}, {"max", numbersOf(high)}});
    }
    return append({name + (use == Use::Target ? "'" : ""), stride, use == Use::Other ? 0 : vertexTarget,
                   encoding.filter, encode(values, width, encoding, stride)},
                  values.size() / width, std::move(accessor));
}

std::size_t SceneBuffers::addIndices(std::span<const std::uint32_t> indices, std::size_t vertexCount) {
    const std::size_t size = vertexCount <= 0xFFFF ? 2 : 4;
    std::string bytes(indices.size() * size, '\0');
    for (std::size_t at = 0; at < indices.size(); ++at) {
        std::memcpy(&bytes[at * size], &indices[at], size);
    }
    return append({std::to_string(size), size, indexTarget, "", std::move(bytes)}, indices.size(),
                  {{"componentType", size == 2 ? UnsignedShort : UnsignedInt}, {"type", "SCALAR"}});
}

std::size_t SceneBuffers::addImage(std::span<const std::byte> file) {
    views_.push_back({"image", 0, 0, "", std::string(runtime::textOf(file))});
    return views_.size() - 1;
}

std::string SceneBuffers::finish(json& gltf) const {
    const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
    std::string binary;
    std::size_t unpacked = 0;
    for (const View& view : views_) {
        json described{{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", view.bytes.size()}};
        if (isCompressed_ && view.stride > 0) {
            const std::string packed = compressed(view.bytes, view.stride, view.target == indexTarget);
            json& stored = described["extensions"]["EXT_meshopt_compression"] = json(described);
            stored.erase("extensions");
            stored.update({{"byteLength", packed.size()},
                           {"byteStride", view.stride},
                           {"count", view.bytes.size() / view.stride},
                           {"mode", view.target == indexTarget ? "TRIANGLES" : "ATTRIBUTES"}});
            if (!view.filter.empty()) {
                stored["filter"] = view.filter;
            }
            described.update(
                {{"buffer", 1}, {"byteOffset", std::exchange(unpacked, padded(unpacked + view.bytes.size()))}});
            binary += packed;
        } else {
            binary += view.bytes;
        }
        binary.resize(padded(binary.size()));
        if (view.target != 0) {
            described["target"] = view.target;
        }
        if (view.target == vertexTarget) {
            described["byteStride"] = view.stride;
        }
        gltf["bufferViews"].push_back(std::move(described));
    }
    if (!views_.empty()) {
        gltf["accessors"] = accessors_;
        gltf["buffers"].push_back({{"byteLength", binary.size()}});
    }
    if (unpacked > 0) {
        gltf["buffers"].push_back(
            {{"byteLength", unpacked}, {"extensions", {{"EXT_meshopt_compression", {{"fallback", true}}}}}});
    }
    return binary;
}

}  // namespace kiln::formats
