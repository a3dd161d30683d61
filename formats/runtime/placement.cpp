#include "placement.h"

#include <cstddef>

namespace kiln::runtime {

Transform composeTransform(std::array<float, 3> translation, std::array<float, 4> rotation,
                           std::array<float, 3> scale) {
    const auto [x, y, z, w] = rotation;
    const float squaredLength = x * x + y * y + z * z + w * w;
    // The factor is 2 for a unit quaternion. Dividing by the squared length normalises any other.
    const float factor = squaredLength > 0 ? 2 / squaredLength : 0;

    Transform transform{};
    transform[0] = scale[0] * (1 - factor * (y * y + z * z));
    transform[1] = scale[0] * factor * (x * y + z * w);
    transform[2] = scale[0] * factor * (x * z - y * w);

    transform[3] = scale[1] * factor * (x * y - z * w);
    transform[4] = scale[1] * (1 - factor * (x * x + z * z));
    transform[5] = scale[1] * factor * (y * z + x * w);

    transform[6] = scale[2] * factor * (x * z + y * w);
    transform[7] = scale[2] * factor * (y * z - x * w);
    transform[8] = scale[2] * (1 - factor * (x * x + y * y));

    transform[9] = translation[0];
    transform[10] = translation[1];
    transform[11] = translation[2];
    return transform;
}

Transform multiplyTransforms(const Transform& outer, const Transform& inner) {
    // A transform is a matrix of four columns with three rows each. Its last column is the translation.
    Transform product{};
    product[9] = outer[9];
    product[10] = outer[10];
    product[11] = outer[11];

    for (std::size_t column = 0; column < 4; ++column) {
        for (std::size_t row = 0; row < 3; ++row) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                product[column * 3 + row] += outer[axis * 3 + row] * inner[column * 3 + axis];
            }
        }
    }
    return product;
}

std::array<float, 3> transformPoint(const Transform& transform, const std::array<float, 3>& point) {
    std::array<float, 3> transformed{transform[9], transform[10], transform[11]};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (std::size_t row = 0; row < 3; ++row) {
            transformed[row] += transform[axis * 3 + row] * point[axis];
        }
    }
    return transformed;
}

}  // namespace kiln::runtime
