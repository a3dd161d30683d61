#include "placement.h"

#include <cstddef>

namespace kiln::runtime {

Transform compose(std::array<float, 3> move, std::array<float, 4> turn, std::array<float, 3> scale) {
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

Transform multiply(const Transform& outer, const Transform& inner) {
    Transform product{0, 0, 0, 0, 0, 0, 0, 0, 0, outer[9], outer[10], outer[11]};
    for (std::size_t at = 0; at < product.size(); ++at) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            product[at] += outer[axis * 3 + at % 3] * inner[at / 3 * 3 + axis];
        }
    }
    return product;
}

}  // namespace kiln::runtime
