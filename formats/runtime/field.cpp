#include "kiln/runtime/field.h"

#include <algorithm>

namespace kiln::runtime {

std::array<float, 3> sampleField(const Output& field, const Frame& frame, const std::array<float, 3>& place) {
    if (!field.lattice) {
        return {};
    }
    const auto& [samples, box] = *field.lattice;
    const std::span<const float> winds = frame.points.floats("velocity");
    if (std::ranges::min(samples) < 2 ||
        static_cast<double>(winds.size()) != 3.0 * samples[0] * samples[1] * samples[2]) {
        return {};
    }
    std::array<std::size_t, 3> cell{};
    std::array<float, 3> within{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const float share = (place[axis] - box.min[axis]) / (box.max[axis] - box.min[axis]);
        if (!(share >= 0 && share <= 1)) {  // NOLINT(readability-simplify-boolean-expr): a NaN is outside too.
            return {};
        }
        const float steps = share * static_cast<float>(samples[axis] - 1);
        cell[axis] = std::min<std::size_t>(static_cast<std::size_t>(steps), samples[axis] - 2);
        within[axis] = steps - static_cast<float>(cell[axis]);
    }
    std::array<float, 3> wind{};
    for (std::size_t corner = 0; corner < 8; ++corner) {
        std::size_t row = 0;
        float weight = 1;
        for (std::size_t axis = 3; axis-- > 0;) {
            const std::size_t side = corner >> axis & 1U;
            row = row * samples[axis] + cell[axis] + side;
            weight *= side != 0 ? within[axis] : 1 - within[axis];
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            wind[axis] += weight * winds[row * 3 + axis];
        }
    }
    return wind;
}

}  // namespace kiln::runtime
