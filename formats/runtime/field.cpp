#include "kiln/runtime/field.h"

#include <algorithm>
#include <optional>

namespace kiln::runtime {
namespace {

/// A place in a lattice: the cell that it is in, and how far across that cell it is, from 0 to 1.
struct LatticePlace {
    std::array<std::size_t, 3> cell{};
    std::array<float, 3> fraction{};
};

bool windsFillLattice(std::span<const float> winds, const Lattice& lattice) {
    const std::array<std::uint32_t, 3>& samples = lattice.samples;
    const bool hasCells = samples[0] >= 2 && samples[1] >= 2 && samples[2] >= 2;
    // The product is a double, so that the sizes in a damaged manifest cannot overflow it.
    const double floatCount = 3.0 * samples[0] * samples[1] * samples[2];
    return hasCells && static_cast<double>(winds.size()) == floatCount;
}

/// Returns nothing for a place that is outside the lattice or is not a number.
std::optional<LatticePlace> locateInLattice(const Lattice& lattice, const std::array<float, 3>& place) {
    LatticePlace located;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const float extent = lattice.box.max[axis] - lattice.box.min[axis];
        const float fractionOfBox = (place[axis] - lattice.box.min[axis]) / extent;
        const bool isInside = fractionOfBox >= 0 && fractionOfBox <= 1;
        if (!isInside) {
            return std::nullopt;
        }

        const std::uint32_t cells = lattice.samples[axis] - 1;
        const float inCells = fractionOfBox * static_cast<float>(cells);
        located.cell[axis] = std::min<std::size_t>(static_cast<std::size_t>(inCells), cells - 1);
        located.fraction[axis] = inCells - static_cast<float>(located.cell[axis]);
    }
    return located;
}

/// The trilinear weight, along one axis, of a cell's low sample (`side` 0) or high sample (`side` 1).
float weightOfSide(std::size_t side, float fraction) { return side == 0 ? 1 - fraction : fraction; }

std::array<float, 3> interpolateWinds(std::span<const float> winds, const Lattice& lattice, const LatticePlace& place) {
    constexpr std::size_t cornerCount = 8;
    std::array<float, 3> wind{};
    for (std::size_t corner = 0; corner < cornerCount; ++corner) {
        const std::size_t sideX = corner % 2;
        const std::size_t sideY = (corner / 2) % 2;
        const std::size_t sideZ = corner / 4;

        const std::size_t x = place.cell[0] + sideX;
        const std::size_t y = place.cell[1] + sideY;
        const std::size_t z = place.cell[2] + sideZ;
        const std::size_t row = (z * lattice.samples[1] + y) * lattice.samples[0] + x;

        float weight = weightOfSide(sideZ, place.fraction[2]);
        weight *= weightOfSide(sideY, place.fraction[1]);
        weight *= weightOfSide(sideX, place.fraction[0]);

        for (std::size_t axis = 0; axis < 3; ++axis) {
            wind[axis] += weight * winds[row * 3 + axis];
        }
    }
    return wind;
}

}  // namespace

std::array<float, 3> sampleField(const Output& field, const Frame& frame, const std::array<float, 3>& place) {
    if (!field.lattice) {
        return {};
    }

    const std::span<const float> winds = frame.points.floats("velocity");
    if (!windsFillLattice(winds, *field.lattice)) {
        return {};
    }

    const std::optional<LatticePlace> located = locateInLattice(*field.lattice, place);
    if (!located) {
        return {};
    }
    return interpolateWinds(winds, *field.lattice, *located);
}

}  // namespace kiln::runtime
