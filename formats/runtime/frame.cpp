#include "kiln/runtime/frame.h"

#include <algorithm>

#include "placement.h"

namespace kiln::runtime {
namespace {

template <class T>
std::span<const T> viewBytesAs(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// One row of a column, or the fallback if the column is absent or too short.
template <std::size_t Width>
std::array<float, Width> columnRowOr(std::span<const float> column, std::size_t row,
                                     const std::array<float, Width>& fallback) {
    if (column.size() < (row + 1) * Width) {
        return fallback;
    }
    std::array<float, Width> values{};
    std::copy_n(&column[row * Width], Width, values.begin());
    return values;
}

/// Visits the mesh of a placed shape, and then all that its instances place.
void visitPlacedShape(const Frame& frame, const Placement& parent, const std::function<void(const Placement&)>& visit) {
    const Shape& shape = frame.shapes[parent.shape];
    if (shape.mesh.indexCount() > 0) {
        visit(parent);
    }
    if (shape.instances.rows == 0) {
        return;
    }

    constexpr std::array<float, 4> white{1, 1, 1, 1};
    const std::span<const float> positions = shape.instances.floats("position");
    const std::span<const float> rotations = shape.instances.floats("rotation");
    const std::span<const float> scales = shape.instances.floats("scale");
    const std::span<const float> colors = shape.instances.floats("color");

    for (std::size_t row = 0; row < shape.instances.rows; ++row) {
        const std::array<float, 3> position = columnRowOr(positions, row, zeroTranslation);
        const std::array<float, 4> rotation = columnRowOr(rotations, row, identityRotation);
        const std::array<float, 3> scale = columnRowOr(scales, row, unitScale);
        const std::array<float, 4> color = columnRowOr(colors, row, white);

        Placement child;
        child.shape = static_cast<std::size_t>(shape.instanceShapes[row]);
        child.transform = multiplyTransforms(parent.transform, composeTransform(position, rotation, scale));
        for (std::size_t channel = 0; channel < color.size(); ++channel) {
            child.color[channel] = color[channel] * parent.color[channel];
        }
        visitPlacedShape(frame, child, visit);
    }
}

}  // namespace

std::span<const float> Column::floats() const {
    if (!holdsFloats(type)) {
        return {};
    }
    return viewBytesAs<float>(bytes);
}

std::span<const std::int32_t> Column::ints() const {
    if (holdsFloats(type)) {
        return {};
    }
    return viewBytesAs<std::int32_t>(bytes);
}

const Column* Table::find(std::string_view name) const {
    for (const Column& column : columns) {
        if (column.name == name) {
            return &column;
        }
    }
    return nullptr;
}

std::span<const float> Table::floats(std::string_view name) const {
    const Column* column = find(name);
    if (column == nullptr) {
        return {};
    }
    return column->floats();
}

std::span<const std::int32_t> Table::ints(std::string_view name) const {
    const Column* column = find(name);
    if (column == nullptr) {
        return {};
    }
    return column->ints();
}

std::uint32_t Mesh::index(std::size_t at) const {
    if (indexSize == sizeof(std::uint16_t)) {
        return viewBytesAs<std::uint16_t>(indexBytes)[at];
    }
    return viewBytesAs<std::uint32_t>(indexBytes)[at];
}

void forEachPlacement(const Frame& frame, const std::function<void(const Placement&)>& visit) {
    if (!frame.shapes.empty()) {
        const Placement root;
        visitPlacedShape(frame, root, visit);
    }
}

}  // namespace kiln::runtime
