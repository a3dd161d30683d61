// Prints a hash of what each of Kiln's kernels makes. A test builds it for another CPU too, where there is no oneTBB.
#include "expr/kernels.h"

#include <bit>
#include <cstdio>
#include <functional>

#include "math/portable.h"
#include "math/random.h"
#include "ops/gas/advection.h"
#include "ops/gas/pressure.h"
#include "ops/particles/flight.h"
#include "ops/terrain/erosion.h"

namespace kiln {

#ifdef KILN_WITHOUT_THREADS
void parallelEach(std::size_t count, const std::function<void(std::size_t)>& body) {
    for (std::size_t index = 0; index < count; ++index) {
        body(index);
    }
}

void parallelRanges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body) {
    for (std::size_t first = 0; first < count; first += grain) {
        body(first, std::min(count, first + grain));
    }
}
#endif

namespace {

using graphs::Op;

void printHash(const std::string& name, std::span<const float> values) {
    constexpr std::uint64_t fnvPrime = 0x100000001B3U;
    std::uint64_t hash = 0;
    for (const float value : values) {
        // CPUs differ in the bits of a NaN, which no cooked result may hold, so all NaNs hash alike.
        const std::uint32_t bits = std::isnan(value) ? 1 : std::bit_cast<std::uint32_t>(value);
        hash = (hash ^ bits) * fnvPrime + (hash >> 40U);
    }
    std::printf("%s %016llx\n", name.c_str(), static_cast<unsigned long long>(hash));
}

/// The values lie in an interval around 0 that is `extent` wide.
Column randomColumn(Type type, std::size_t size, int seed, float extent) {
    Column column = Column::make(type, size);
    for (std::uint32_t component = 0; component < column.width(); ++component) {
        float* values = column.editFloats(component);
        for (std::size_t row = 0; row < size; ++row) {
            values[row] = (Random(seed, row).unit(component) - 0.5F) * extent;
        }
    }
    return column;
}

/// Whether an operand gets random floats. The others are conditions, seeds, octaves and periods.
bool takesRandomFloats(Op op, std::size_t operand) {
    if (op == Op::Select && operand == 0) {
        return false;
    }
    const bool isPlanarNoise = op == Op::Noise2 || op == Op::Tiled;
    const std::size_t floatOperands = isPlanarNoise ? 2 : 3;
    return operand < floatOperands;
}

void printInstruction(Op op, float extent) {
    constexpr std::size_t count = 4096;
    constexpr float widestNoiseExtent = 1e5F;
    const auto number = static_cast<int>(op);

    const bool isNoise = op >= Op::Noise2;
    const float usedExtent = isNoise ? std::min(extent, widestNoiseExtent) : extent;
    const Column floats = randomColumn(Type::Vec3, count, number, usedExtent);
    std::array<std::uint32_t, widestVector * vectorsAtOnce> fours{};
    fours.fill(4);

    KernelInputs inputs;
    for (std::size_t operand = 0; operand < inputs.size(); ++operand) {
        if (takesRandomFloats(op, operand)) {
            inputs[operand] = KernelInput{floats.components[operand].data(), SIZE_MAX};
        } else {
            inputs[operand] = KernelInput{fours.data(), 0};
        }
    }

    Column results = Column::make(Type::Float, count);
    const auto kernel = kernelFor(op);
    kernel(inputs, 0, count, results.components[0].edit());
    printHash("instruction " + std::to_string(number), results.floats());
}

void printInstructions() {
    for (auto number = static_cast<int>(Op::Add); number <= static_cast<int>(Op::Cellular); ++number) {
        for (const float extent : {3.0F, 300.0F, 3e9F}) {
            printInstruction(static_cast<Op>(number), extent);
        }
    }
}

void printErosion() {
    constexpr std::size_t columns = 50;
    constexpr std::size_t rows = 41;
    constexpr std::size_t samples = columns * rows;
    const Attributes layers{samples, {{"height", randomColumn(Type::Float, samples, 1, 4)}}};
    const Terrain terrain{columns, rows, /*cell=*/1, /*margin=*/0, layers};
    const Terrain worn = eroded(terrain, {.steps = 30});
    printHash("erosion", worn.layers.at("height").floats());
}

void printGas() {
    const GasGrid grid({21, 18, 13});
    Faces open{grid.array(), grid.array(), grid.array()};
    Faces flow = open;
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
        forEachPlace(ivec3(1), grid.last(axis), [&](ivec3 place) {
            const std::size_t index = grid.indexOf(place);
            open[axis][index] = 1;
            flow[axis][index] = Random(2, index).unit(axis);
        });
    }

    PressureSolver(grid, open).project(flow);
    printHash("pressure", flow[1]);

    GasArray carried = grid.array();
    Advection(grid).carry(flow[0], 0, flow, 2.5F, {ivec3(1), grid.last(0)}, carried);
    printHash("advection", carried);
}

void printFlight() {
    constexpr std::size_t count = 999;
    const auto vectors = [](int seed, float extent) { return randomColumn(Type::Vec3, count, seed, extent); };
    Attributes particles{count, {{"position", vectors(3, 10)}, {"velocity", vectors(4, 10)}}};
    Attributes losses{count, {{"position", vectors(0, 0)}, {"velocity", vectors(0, 0)}}};

    const vec3 gravity(0, -9.81F, 0);
    constexpr float drag = 0.7F;
    for (int step = 0; step < 20; ++step) {
        const Column pull = vectors(step, 3);
        fly(particles, losses, {.gravity = gravity, .drag = drag, .pull = pull}, 1.0 / 60);
    }
    printHash("flight", particles.at("position").floats(1));
}

void printRotation() {
    const mat3 rotation = matrixOf(rotationFromDegrees({17, 100, -41}));
    printHash("rotation", {&rotation[0].x, 9});
}

}  // namespace
}  // namespace kiln

int main() {
    try {
        kiln::printInstructions();
        kiln::printErosion();
        kiln::printGas();
        kiln::printFlight();
        kiln::printRotation();
    } catch (const std::exception& error) {
        std::puts(error.what());
        return 1;
    }
}
