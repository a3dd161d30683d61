#include "kiln/runtime/frame.h"

#include <algorithm>
#include <cstring>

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

std::array<float, 12> compose(std::array<float, 3> move, std::array<float, 4> turn, std::array<float, 3> scale) {
    const auto [x, y, z, w] = turn;
    const float norm = x * x + y * y + z * z + w * w;
    const float two = norm > 0 ? 2 / norm : 0;
    // clang-format off
    return {scale[0] * (1 - two * (y * y + z * z)), scale[0] * two * (x * y + z * w), scale[0] * two * (x * z - y * w),
            scale[1] * two * (x * y - z * w), scale[1] * (1 - two * (x * x + z * z)), scale[1] * two * (y * z + x * w),
            scale[2] * two * (x * z + y * w), scale[2] * two * (y * z - x * w), scale[2] * (1 - two * (x * x + y * y)),
            move[0], move[1], move[2]};
    // clang-format on
}

std::array<float, 12> multiply(const std::array<float, 12>& outer, const std::array<float, 12>& inner) {
    std::array<float, 12> product{0, 0, 0, 0, 0, 0, 0, 0, 0, outer[9], outer[10], outer[11]};
    for (std::size_t at = 0; at < product.size(); ++at) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            product[at] += outer[axis * 3 + at % 3] * inner[at / 3 * 3 + axis];
        }
    }
    return product;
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
