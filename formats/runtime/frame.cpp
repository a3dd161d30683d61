#include "kiln/runtime/frame.h"

#include <algorithm>

#include "placement.h"

namespace kiln::runtime {
namespace {

template <class T>
std::span<const T> viewAs(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <std::size_t Width>
std::array<float, Width> rowOr(std::span<const float> column, std::size_t row, std::array<float, Width> fallback) {
    if (column.size() >= (row + 1) * Width) {
        std::copy_n(&column[row * Width], Width, fallback.begin());
    }
    return fallback;
}

void place(const Frame& frame, const Placement& parent, const std::function<void(const Placement&)>& visit) {
    const Shape& shape = frame.shapes[parent.shape];
    if (shape.mesh.indexCount() > 0) {
        visit(parent);
    }
    if (shape.instances.rows == 0) {
        return;
    }
    const auto positions = shape.instances.floats("position");
    const auto rotations = shape.instances.floats("rotation");
    const auto scales = shape.instances.floats("scale");
    const auto colors = shape.instances.floats("color");
    for (std::size_t row = 0; row < shape.instances.rows; ++row) {
        const auto local = compose(rowOr<3>(positions, row, {0, 0, 0}), rowOr<4>(rotations, row, {0, 0, 0, 1}),
                                   rowOr<3>(scales, row, {1, 1, 1}));
        Placement child{static_cast<std::size_t>(shape.instanceShapes[row]), multiply(parent.transform, local),
                        rowOr<4>(colors, row, {1, 1, 1, 1})};
        std::ranges::transform(child.color, parent.color, child.color.begin(), std::multiplies());
        place(frame, child, visit);
    }
}

}  // namespace

std::span<const float> Column::floats() const {
    return holdsFloats(type) ? viewAs<float>(bytes) : std::span<const float>();
}

std::span<const std::int32_t> Column::ints() const {
    return holdsFloats(type) ? std::span<const std::int32_t>() : viewAs<std::int32_t>(bytes);
}

const Column* Table::find(std::string_view name) const {
    const auto found = std::ranges::find(columns, name, &Column::name);
    return found == columns.end() ? nullptr : &*found;
}

std::span<const float> Table::floats(std::string_view name) const {
    const Column* column = find(name);
    return column != nullptr ? column->floats() : std::span<const float>();
}

std::span<const std::int32_t> Table::ints(std::string_view name) const {
    const Column* column = find(name);
    return column != nullptr ? column->ints() : std::span<const std::int32_t>();
}

std::uint32_t Mesh::index(std::size_t at) const {
    return indexSize == 2 ? viewAs<std::uint16_t>(indexBytes)[at] : viewAs<std::uint32_t>(indexBytes)[at];
}

void forEachPlacement(const Frame& frame, const std::function<void(const Placement&)>& visit) {
    if (!frame.shapes.empty()) {
        place(frame, {}, visit);
    }
}

}  // namespace kiln::runtime
