// Tests the gas solver's pressure and advection steps, and the smoke that they make.
#include <fmt/printf.h>

#include <set>

#include "math/context.h"
#include "math/random.h"
#include "ops/gas/advection.h"
#include "ops/gas/pressure.h"
#include "support/report.h"
#include "support/surface.h"
#include "values/loaded.h"

namespace kiln::test {
namespace {

using doctest::Approx;

const std::string gasAsOutput = R"("out": { "op": "geo.set", "in": "@gas" })";

/// A graph in which the node `gas` simulates smoke from a vent. `morePorts` is empty or starts with a comma.
std::string plumeGraph(const std::string& morePorts, const std::string& otherNodes = gasAsOutput) {
    constexpr const char* nodes = R"(
        "spot": { "op": "points.grid", "count": 1 },
        "vent": { "op": "geo.set", "in": "@spot", "code": "position.y = -0.6; size = 0.45" },
        "gas": { "op": "smoke.simulate", "from": "@vent", "cell": 0.08 %s },)";
    const std::string graphKeys = timelineOf(24, 60) + R"(, "inputs": { "tint": { "type": "float", "default": 1 } })";
    return graphOf(fmt::sprintf(nodes, morePorts) + otherNodes, /*outputKeys=*/"", graphKeys);
}

Volume smokeAt(const Cooked& cooked, std::size_t frame) { return volumeIn(cooked.output(), *cooked.frame(frame)); }

Point centreOfDensity(const Volume& volume) {
    const Column centres = centresOf(volume.bricks, volume.cell, volume.origin);
    const auto densities = volume.layers.at("density").floats();
    double mass = 0;
    Point moment(0);
    for (std::size_t row = 0; row < centres.size(); ++row) {
        mass += densities[row];
        moment += view<3>(centres)[row] * densities[row];
    }
    return moment / mass;
}

float peakOfLayer(const Volume& volume, const char* layer) {
    return std::ranges::max(volume.layers.at(layer).floats());
}

/// The state of still air, a second after a puff of warm fuel.
Volume afterPuffOfFuel(const Project& project, const std::string& morePorts) {
    const std::string puff = R"(, "buoyancy": 0, "density": 0, "burn": 1.2, "soot": 3,
        "fuel": "frame == 0 ? 1 : 0", "temperature": "frame == 0 ? 0.5 : 0")";
    return smokeAt(project.cook(plumeGraph(puff + morePorts)), 23);
}

ivec3 stepAlongAxis(std::size_t axis) { return {axis == 0, axis == 1, axis == 2}; }

/// The obstacles are a floor, a ball and a low wall.
bool isClearOfObstacles(ivec3 place) {
    const bool isInFloor = place.y <= 0;
    const bool isInBall = glm::distance(vec3(place), vec3(12)) <= 5;
    const bool isInWall = place.x == 20 && place.y <= 15;
    return !isInFloor && !isInBall && !isInWall;
}

/// Opens each face between two cells of air, and gives it a random flow that grows with height.
void stirAroundObstacles(const GasGrid& grid, Faces& open, Faces& flow) {
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
        forEachPlace(ivec3(1), grid.last(axis), [&](ivec3 place) {
            if (isClearOfObstacles(place) && isClearOfObstacles(place - stepAlongAxis(axis))) {
                const std::size_t index = grid.indexOf(place);
                open[axis][index] = 1;
                flow[axis][index] = Random(0, index).unit(axis) + static_cast<float>(place.y);
            }
        });
    }
}

struct DivergenceNorms {
    double largest = 0;
    double euclidean = 0;
};

DivergenceNorms measureDivergence(const GasGrid& grid, const Faces& flow) {
    DivergenceNorms norms;
    forEachPlace(ivec3(1), grid.counts, [&](ivec3 place) {
        float outflow = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const float entering = flow[axis][grid.indexOf(place)];
            const float leaving = flow[axis][grid.indexOf(place + stepAlongAxis(axis))];
            outflow += leaving - entering;
        }
        const double divergence = outflow;
        norms.largest = std::max(norms.largest, std::abs(divergence));
        norms.euclidean = std::hypot(norms.euclidean, divergence);
    });
    return norms;
}

/// Carries a bump along a row of cells for 0.3 of the row's length, and returns the mean error.
double advectionErrorWith(int cells) {
    const auto bump = [cells](double x) {
        const double offset = (x / cells - 0.3) * 12;
        return std::exp(-offset * offset);
    };
    const GasGrid grid({cells, 2, 2});
    GasArray quantity = grid.array();
    forEachPlace(ivec3(1), grid.counts,
                 [&](ivec3 place) { quantity[grid.indexOf(place)] = static_cast<float>(bump(place.x)); });

    constexpr std::size_t atCellCentres = 3;
    const Faces flowAlongX{GasArray(grid.array().size(), 1), grid.array(), grid.array()};
    GasArray next = grid.array();
    Advection advection(grid);
    for (int step = 0; step < cells; ++step) {
        advection.carry(quantity, atCellCentres, flowAlongX, 0.3F, {ivec3(1), grid.counts}, next);
        quantity.swap(next);
    }

    double error = 0;
    for (int x = 1; x <= cells; ++x) {
        const double expected = bump(x - 0.3 * cells);
        error += std::abs(quantity[grid.indexOf({x, 1, 1})] - expected) / cells;
    }
    return error;
}

}  // namespace

TEST_CASE("the pressure solve leaves at most a thousandth of the divergence, on any grid and around obstacles") {
    for (const ivec3 counts : {ivec3(32), ivec3(37, 21, 10), ivec3(2, 50, 3)}) {
        const GasGrid grid(counts);
        Faces open{grid.array(), grid.array(), grid.array()};
        Faces flow = open;
        stirAroundObstacles(grid, open, flow);

        const DivergenceNorms before = measureDivergence(grid, flow);
        PressureSolver(grid, open).project(flow);
        const DivergenceNorms after = measureDivergence(grid, flow);
        CHECK(after.largest <= before.largest / 1000);
        CHECK(after.euclidean <= before.euclidean / 1000);
    }
}

TEST_CASE("advection is of second order: half the cell leaves a quarter of the error") {
    CHECK(advectionErrorWith(100) / advectionErrorWith(200) > 3.4);
}

TEST_CASE("smoke rises, leans with the wind, stays out of obstacles, and carries particles") {
    const Project project;
    const Cooked calm = project.cook(plumeGraph(""));
    CHECK(calm.output().kind == runtime::OutputKind::Volume);
    CHECK(calm.frame(0)->bricks.size() <= 8);
    CHECK(centreOfDensity(smokeAt(calm, 59)).y > -0.2);
    CHECK(largestIn(calm.frame(59)->cells, "density") <= 1.002);

    const std::string breeze = R"("breeze": { "op": "field.direction" },)";
    const Cooked windy = project.cook(plumeGraph(R"(, "wind": "@breeze", "drag": 3)", breeze + gasAsOutput));
    CHECK(centreOfDensity(smokeAt(windy, 59)).z < -0.2);

    const std::string ball = R"("ball": { "op": "mesh.sphere", "radius": 0.3 },)";
    const Cooked blocked =
        project.cook(plumeGraph(R"(, "colliders": ["@ball"], "temperature": 0.6)", ball + gasAsOutput));
    const Volume parted = smokeAt(blocked, 59);
    const Column centres = centresOf(parted.bricks, parted.cell, parted.origin);
    double densityAboveBall = 0;
    for (std::size_t row = 0; row < centres.size(); ++row) {
        const vec3 centre = view<3>(centres)[row];
        const float density = parted.layers.at("density").floats()[row];
        if (centre.y > 0.4) {
            densityAboveBall += density;
        }

        if (density != 0) {
            REQUIRE(glm::length(centre) > 0.3);
        }
    }
    CHECK(densityAboveBall > 10);

    // The first mote starts in the plume, and the second far outside it.
    const std::string moteNode = R"x(
        "out": { "op": "particles.simulate", "burst": 2, "birth": "position = vec3(5 * id, -0.5, 0)",
                 "wind": "@gas.wind", "drag": 30 })x";
    const auto motes = project.cook(plumeGraph("", moteNode)).frame(59);
    CHECK(positionAt(motes->points, 0).y > 0.2);
    CHECK(positionAt(motes->points, 1) == Point(5, -0.5, 0));
}

TEST_CASE("fuel burns into heat and soot once it is hot enough, and heat cools") {
    const Project project;
    const Volume burnt = afterPuffOfFuel(project, R"(, "cooling": 0, "heat": 2)");
    const double fuelLeft = std::exp(-1.2);
    const double fuelBurnt = 1 - fuelLeft;
    CHECK(peakOfLayer(burnt, "fuel") == Approx(fuelLeft).epsilon(0.002));
    CHECK(peakOfLayer(burnt, "density") == Approx(3 * fuelBurnt).epsilon(0.002));
    CHECK(peakOfLayer(burnt, "temperature") == Approx(0.5 + 2 * fuelBurnt).epsilon(0.002));

    const Volume unlit = afterPuffOfFuel(project, R"(, "cooling": 1, "ignition": 0.6)");
    CHECK(peakOfLayer(unlit, "fuel") == 1);
    CHECK(peakOfLayer(unlit, "temperature") == Approx(0.5 / std::exp(1)).epsilon(0.002));
}

TEST_CASE("smoke has the same bytes on any thread count and SIMD width, and recolouring does not simulate again") {
    const std::string tinted = R"("out": { "op": "geo.set", "in": "@gas", "code": "color = $tint" })";
    const std::string graph = plumeGraph(R"(, "size": [2.3, 3.1, 4], "fuel": 1)", tinted);

    std::set<std::string> digests;
    for (const Simd width : {Simd::Baseline, Simd::Sse4, Simd::Avx512}) {
        const int threads = 1 + static_cast<int>(width);
        const auto cookOnce = [&] { digests.insert(Project().cook(graph).asset.digest()); };
        withSimd(width, [&] { withThreads(threads, cookOnce); });
    }
    CHECK(digests.size() == 1);

    const Project project;
    project.cook(graph);
    const Cooked recoloured = project.cook(graph, {"tint=0.5"});
    CHECK(recoloured.ran == std::vector<std::string>{"out"});
    CHECK(recoloured.asset.digest() == Project().cook(graph, {"tint=0.5"}).asset.digest());
}

}  // namespace kiln::test
