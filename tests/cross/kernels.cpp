// Prints a hash of what each of Kiln's kernels makes. A test builds it for another CPU too, where there is no oneTBB.
#include "expr/kernels.h"

#include <bit>
#include <cstdio>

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
    parallelEach((count + grain - 1) / grain,
                 [&](std::size_t range) { body(range * grain, std::min(count, (range + 1) * grain)); });
}
#endif

namespace {

/// CPUs differ in the bits of a NaN, which no result may hold.
void print(const std::string& name, std::span<const float> values) {
    std::uint64_t hash = 0;
    for (const float value : values) {
        hash = (hash ^ (std::isnan(value) ? 1 : std::bit_cast<std::uint32_t>(value))) * 0x100000001B3U + (hash >> 40U);
    }
    std::printf("%s %016llx\n", name.c_str(), static_cast<unsigned long long>(hash));
}

Column randomColumn(Type type, std::size_t size, int seed, float reach) {
    Column column = Column::make(type, size);
    for (std::uint32_t component = 0; component < column.width(); ++component) {
        std::generate_n(column.editFloats(component), size, [&, row = std::size_t{0}]() mutable {
            return (Random(seed, row++).unit(component) - 0.5F) * reach;
        });
    }
    return column;
}

void instructions() {
    using graphs::Op;
    constexpr std::size_t count = 4096;
    const std::array<std::uint32_t, widestVector * vectorsAtOnce> fours = [] {
        std::array<std::uint32_t, widestVector * vectorsAtOnce> words{};
        words.fill(4);
        return words;
    }();
    for (auto number = static_cast<int>(Op::Add); number <= static_cast<int>(Op::Cellular); ++number) {
        const auto op = static_cast<Op>(number);
        for (const float reach : {3.0F, 300.0F, 3e9F}) {
            const Column in = randomColumn(Type::Vec3, count, number, op >= Op::Noise2 ? std::min(reach, 1e5F) : reach);
            KernelInputs inputs;
            for (std::size_t at = 0; at < inputs.size(); ++at) {
                const bool isNumber =
                    at < (op == Op::Noise2 || op == Op::Tiled ? 2U : 3U) && (op != Op::Select || at > 0);
                inputs[at] = isNumber ? KernelInput{in.components[at].data(), SIZE_MAX} : KernelInput{fours.data(), 0};
            }
            Column out = Column::make(Type::Float, count);
            kernelFor(op)(inputs, 0, count, out.components[0].edit());
            print("instruction " + std::to_string(number), out.floats());
        }
    }
}

void simulations() {
    Terrain terrain{50, 41, 1, 0, {2050, {{"height", randomColumn(Type::Float, 2050, 1, 4)}}}};
    print("erosion", eroded(terrain, {.steps = 30}).layers.at("height").floats());

    const GasGrid grid({21, 18, 13});
    Faces open{grid.array(), grid.array(), grid.array()};
    Faces flow = open;
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
        forEachPlace(ivec3(1), grid.last(axis), [&](ivec3 place) {
            open[axis][grid.indexOf(place)] = 1;
            flow[axis][grid.indexOf(place)] = Random(2, grid.indexOf(place)).unit(axis);
        });
    }
    PressureSolver(grid, open).project(flow);
    print("pressure", flow[1]);
    GasArray carried = grid.array();
    Advection(grid).carry(flow[0], 0, flow, 2.5F, carried);
    print("advection", carried);

    Attributes particles{
        999, {{"position", randomColumn(Type::Vec3, 999, 3, 10)}, {"velocity", randomColumn(Type::Vec3, 999, 4, 10)}}};
    Attributes losses{
        999, {{"position", randomColumn(Type::Vec3, 999, 0, 0)}, {"velocity", randomColumn(Type::Vec3, 999, 0, 0)}}};
    for (int step = 0; step < 20; ++step) {
        fly(particles, losses, {{0, -9.81F, 0}, 0.7F, randomColumn(Type::Vec3, 999, step, 3)}, 1.0 / 60);
    }
    print("flight", particles.at("position").floats(1));
    const mat3 turn = matrixOf(rotationFromDegrees({17, 100, -41}));
    print("rotation", {&turn[0].x, 9});
}

}  // namespace
}  // namespace kiln

int main() {
    try {
        kiln::instructions();
        kiln::simulations();
    } catch (const std::exception& error) {
        std::puts(error.what());
        return 1;
    }
}
