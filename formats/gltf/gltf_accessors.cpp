#include "gltf/gltf_accessors.h"

#include <tiny_gltf.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <type_traits>

#include "gltf/gltf_document.h"
#include "gltf/gltf_resources.h"

namespace kiln::formats {
namespace {

/// How the rows of an accessor are stored.
struct GltfRowFormat {
    int componentType = 0;
    std::size_t components = 1;
    bool isNormalised = false;
    std::size_t rowSize = 0;
    std::size_t stride = 0;
};

/// The bytes in one stored component. Throws FormatError for a type that cannot be read as a `Number`.
template <class Number>
std::size_t gltfComponentSize(int componentType) {
    switch (componentType) {
        case TINYGLTF_COMPONENT_TYPE_BYTE:
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return sizeof(std::uint8_t);
        case TINYGLTF_COMPONENT_TYPE_SHORT:
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return sizeof(std::uint16_t);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return sizeof(std::uint32_t);
        default: break;
    }
    if (componentType == TINYGLTF_COMPONENT_TYPE_FLOAT && std::is_floating_point_v<Number>) {
        return sizeof(float);
    }
    throw FormatError("an accessor has the component type " + std::to_string(componentType) +
                      ", which glTF does not allow there");
}

template <class Stored, class Number>
Number decodeGltfComponent(const unsigned char* bytes, [[maybe_unused]] bool isNormalised) {
    Stored stored{};
    std::memcpy(&stored, bytes, sizeof(Stored));
    // The unary plus promotes a byte to an int, so that it is converted as a number and not as a character.
    const auto value = static_cast<Number>(+stored);

    if constexpr (std::is_floating_point_v<Number> && std::is_integral_v<Stored>) {
        if (isNormalised) {
            constexpr auto largest = static_cast<float>(std::numeric_limits<Stored>::max());
            return std::max(value / largest, -1.0F);
        }
    }
    return value;
}

template <class Stored, class Number>
void decodeGltfRowsOf(const unsigned char* bytes, GltfRowFormat format, std::size_t rows, Number* out,
                      std::size_t outWidth) {
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t component = 0; component < format.components; ++component) {
            const unsigned char* stored = bytes + row * format.stride + component * sizeof(Stored);
            out[row * outWidth + component] = decodeGltfComponent<Stored, Number>(stored, format.isNormalised);
        }
    }
}

/// Decodes rows into `out`, which has `outWidth` numbers for each. Components that the format lacks stay as they are.
template <class Number>
void decodeGltfRows(const unsigned char* bytes, const GltfRowFormat& format, std::size_t rows, Number* out,
                    std::size_t outWidth) {
    switch (format.componentType) {
        case TINYGLTF_COMPONENT_TYPE_BYTE: decodeGltfRowsOf<std::int8_t>(bytes, format, rows, out, outWidth); break;
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
            decodeGltfRowsOf<std::uint8_t>(bytes, format, rows, out, outWidth);
            break;
        case TINYGLTF_COMPONENT_TYPE_SHORT: decodeGltfRowsOf<std::int16_t>(bytes, format, rows, out, outWidth); break;
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
            decodeGltfRowsOf<std::uint16_t>(bytes, format, rows, out, outWidth);
            break;
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
            decodeGltfRowsOf<std::uint32_t>(bytes, format, rows, out, outWidth);
            break;
        default: decodeGltfRowsOf<float>(bytes, format, rows, out, outWidth); break;
    }
}

std::span<const unsigned char> bytesInGltfView(const tinygltf::Model& gltf, int viewIndex, std::size_t offset,
                                               std::size_t size) {
    const std::span<const unsigned char> view = bytesOfGltfView(gltf, viewIndex);
    if (offset > view.size() || size > view.size() - offset) {
        throw FormatError("an accessor reaches past the end of buffer view " + std::to_string(viewIndex));
    }
    return view.subspan(offset, size);
}

/// Reads one accessor as `width` numbers a row.
template <class Number>
class GltfAccessorReader {
public:
    GltfAccessorReader(const tinygltf::Model& gltf, int index, std::size_t width)
        : gltf_(&gltf), accessor_(&gltfItem(gltf.accessors, index, "accessor")), index_(index), width_(width) {}

    std::vector<Number> read() const {
        const GltfRowFormat format = checkedFormat();

        std::vector<Number> values;
        if (accessor_->bufferView >= 0 && accessor_->count > 0) {
            values = readFromView(format);
        } else {
            values = zeroRows(format);
        }

        if (accessor_->sparse.isSparse) {
            applySparseRows(format, values);
        }
        return values;
    }

private:
    /// The format of the accessor's rows when they are tightly packed.
    GltfRowFormat checkedFormat() const {
        // Without a buffer view, nothing in the file limits the memory that the count asks for.
        constexpr std::size_t mostRowsWithoutView = std::size_t{1} << 26U;
        const std::size_t mostRows = accessor_->bufferView < 0 ? mostRowsWithoutView : UINT32_MAX;

        const auto type = static_cast<std::uint32_t>(accessor_->type);
        const auto components = static_cast<std::size_t>(tinygltf::GetNumComponentsInType(type));
        const bool lacksOnlyFourth = components == 3 && width_ == 4;
        const bool hasRightType = components == width_ || lacksOnlyFourth;
        if (!hasRightType || accessor_->count > mostRows) {
            throw FormatError("accessor " + std::to_string(index_) + " has the wrong type or count for its use");
        }

        GltfRowFormat format;
        format.componentType = accessor_->componentType;
        format.components = components;
        format.isNormalised = accessor_->normalized;
        format.rowSize = components * gltfComponentSize<Number>(accessor_->componentType);
        format.stride = format.rowSize;
        return format;
    }

    std::vector<Number> readFromView(GltfRowFormat format) const {
        const tinygltf::BufferView& view = gltfItem(gltf_->bufferViews, accessor_->bufferView, "buffer view");
        format.stride = std::max(view.byteStride, format.rowSize);

        const std::size_t size = (accessor_->count - 1) * format.stride + format.rowSize;
        const auto bytes = bytesInGltfView(*gltf_, accessor_->bufferView, accessor_->byteOffset, size);

        // The ones remain only in a missing fourth component.
        std::vector<Number> values(accessor_->count * width_, Number{1});
        decodeGltfRows(bytes.data(), format, accessor_->count, values.data(), width_);
        return values;
    }

    /// An accessor without a buffer view holds zeros. A missing fourth component is still 1.
    std::vector<Number> zeroRows(const GltfRowFormat& format) const {
        std::vector<Number> values(accessor_->count * width_, Number{1});
        for (std::size_t row = 0; row < accessor_->count; ++row) {
            std::fill_n(&values[row * width_], format.components, Number{0});
        }
        return values;
    }

    void applySparseRows(const GltfRowFormat& format, std::vector<Number>& values) const {
        const auto& sparse = accessor_->sparse;
        const std::size_t count = static_cast<std::uint32_t>(sparse.count);

        GltfRowFormat indexFormat;
        indexFormat.componentType = sparse.indices.componentType;
        indexFormat.rowSize = gltfComponentSize<std::uint32_t>(sparse.indices.componentType);
        indexFormat.stride = indexFormat.rowSize;

        const auto indexOffset = static_cast<std::size_t>(sparse.indices.byteOffset);
        const auto valueOffset = static_cast<std::size_t>(sparse.values.byteOffset);
        const auto indexBytes =
            bytesInGltfView(*gltf_, sparse.indices.bufferView, indexOffset, count * indexFormat.rowSize);
        const auto valueBytes = bytesInGltfView(*gltf_, sparse.values.bufferView, valueOffset, count * format.rowSize);

        for (std::size_t change = 0; change < count; ++change) {
            std::uint32_t row = 0;
            decodeGltfRows(&indexBytes[change * indexFormat.rowSize], indexFormat, /*rows=*/1, &row, /*outWidth=*/1);
            if (row >= accessor_->count) {
                throw FormatError("sparse accessor " + std::to_string(index_) + " changes a row that it does not have");
            }
            decodeGltfRows(&valueBytes[change * format.rowSize], format, /*rows=*/1, &values[row * width_], width_);
        }
    }

    const tinygltf::Model* gltf_;
    const tinygltf::Accessor* accessor_;
    int index_;
    std::size_t width_;
};

}  // namespace

std::vector<float> readGltfFloats(const tinygltf::Model& gltf, int accessorIndex, std::size_t width,
                                  NonFinite nonFinite) {
    std::vector<float> values = GltfAccessorReader<float>(gltf, accessorIndex, width).read();
    if (nonFinite == NonFinite::Keep) {
        return values;
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
        if (!std::isfinite(values[index])) {
            throw FormatError("row " + std::to_string(index / width) + " of accessor " + std::to_string(accessorIndex) +
                              " is not a finite number");
        }
    }
    return values;
}

std::vector<float> readGltfVertexAttribute(const tinygltf::Model& gltf, const std::map<std::string, int>& attributes,
                                           const std::string& name, std::size_t width, std::size_t vertexCount,
                                           NonFinite nonFinite) {
    if (!attributes.contains(name)) {
        return {};
    }
    std::vector<float> values = readGltfFloats(gltf, attributes.at(name), width, nonFinite);
    if (!values.empty() && values.size() != vertexCount * width) {
        throw FormatError("a primitive has " + std::to_string(vertexCount) + " positions, but another number of " +
                          name);
    }
    return values;
}

std::vector<std::uint32_t> readGltfIndices(const tinygltf::Model& gltf, int accessorIndex) {
    return GltfAccessorReader<std::uint32_t>(gltf, accessorIndex, /*width=*/1).read();
}

}  // namespace kiln::formats
