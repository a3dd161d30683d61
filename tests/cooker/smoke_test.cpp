#include <numeric>

#include "math/random.h"
#include "math/simd.h"
#include "ops/gas/advection.h"
#include "ops/gas/pressure.h"
#include "support/report.h"
#include "support/surface.h"
#include "values/loaded.h"

namespace kiln::test {
namespace {

using doctest::Approx;

std::string plume(const std::string& ports, const std::string& others = R"("out": { "op": "geo.set", "in": "@gas" })") {
    return graphOf(
        R"x("spot": { "op": "points.grid", "count": 1 }, "vent": { "op": "geo.set", "in": "@spot", "code": "position.y = -0.6; size = 0.45" },
        "gas": { "op": "smoke.simulate", "from": "@vent", "cell": 0.08)x" +
            ports + "}, " + others,
        "", R"("timeline": { "fps": 24, "frames": 60 }, "inputs": { "tint": { "type": "float", "default": 1 } })");
}

Volume volumeAt(const Cooked& cooked, std::size_t frame) { return volumeIn(cooked.output(), *cooked.frame(frame)); }

/// The layer's sum, and the middle of it.
std::pair<double, Point> spreadOf(const Volume& volume, const char* layer) {
    const Column centres = centresOf(volume.bricks, volume.cell, volume.origin);
    double sum = 0;
    Point moment(0);
    for (std::size_t row = 0; row < centres.size(); ++row) {
        sum += volume.layers.at(layer).floats()[row];
        moment += view<3>(centres)[row] * volume.layers.at(layer).floats()[row];
    }
    return {sum, moment / sum};
}

}  // namespace

TEST_CASE("the pressure solve leaves at most a thousandth of the divergence, on any grid and around obstacles") {
    for (const ivec3 counts : {ivec3(32), ivec3(37, 21, 10), ivec3(2, 50, 3)}) {
        const GasGrid grid(counts);
        const auto isAir = [&](ivec3 place) {
            return place.y > 0 && glm::distance(vec3(place), vec3(12)) > 5 && (place.x != 20 || place.y > 15);
        };
        Faces open{grid.array(), grid.array(), grid.array()};
        Faces flow = open;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            forEachPlace(ivec3(1), grid.last(axis), [&](ivec3 place) {
                const std::size_t at = grid.indexOf(place);
                open[axis][at] = isAir(place) && isAir(place - grid.last(axis) + counts) ? 1 : 0;
                flow[axis][at] = open[axis][at] *
                                 (Random(0, at).unit(static_cast<std::uint32_t>(axis)) + static_cast<float>(place.y));
            });
        }
        const auto divergence = [&] {
            glm::dvec2 measures(0);
            forEachPlace(ivec3(1), counts, [&](ivec3 place) {
                const auto across = [&](std::size_t axis) {
                    return flow[axis][grid.indexOf(place + grid.last(axis) - counts)] - flow[axis][grid.indexOf(place)];
                };
                const double own = across(0) + across(1) + across(2);
                measures = {std::max(measures.x, std::abs(own)), std::hypot(measures.y, own)};
            });
            return measures;
        };
        const glm::dvec2 before = divergence();
        PressureSolver(grid, open).project(flow);
        CHECK(divergence().x <= before.x / 1000);
        CHECK(divergence().y <= before.y / 1000);
    }
}

TEST_CASE("advection is of second order: half the cell leaves a quarter of the error") {
    const auto errorWith = [](int cells) {
        const GasGrid grid({cells, 2, 2});
        Faces flow{GasArray(grid.array().size(), 1), grid.array(), grid.array()};
        const auto bump = [&](double x) { return std::exp(-std::pow((x / cells - 0.3) * 12, 2)); };
        GasArray quantity = grid.array();
        GasArray next = quantity;
        forEachPlace(ivec3(1), grid.counts,
                     [&](ivec3 place) { quantity[grid.indexOf(place)] = static_cast<float>(bump(place.x)); });
        Advection advection(grid);
        for (int step = 0; step < cells; ++step) {
            advection.carry(quantity, 3, flow, 0.3F, next);
            quantity.swap(next);
        }
        double error = 0;
        forEachPlace(ivec3(1), {cells, 1, 1}, [&](ivec3 place) {
            error += std::abs(quantity[grid.indexOf(place)] - bump(place.x - 0.3 * cells)) / cells;
        });
        return error;
    };
    CHECK(errorWith(100) / errorWith(200) > 3.4);
}

TEST_CASE("smoke rises, leans with the wind, stays out of obstacles, and carries particles") {
    const Project project;
    const Cooked calm = project.cook(plume(""));
    CHECK(calm.output().kind == runtime::OutputKind::Volume);
    CHECK(calm.frame(0)->bricks.size() <= 8);
    CHECK(spreadOf(volumeAt(calm, 59), "density").second.y > -0.2);
    CHECK(std::ranges::max(calm.frame(59)->cells.floats("density")) <= 1.002);
    CHECK(spreadOf(volumeAt(project.cook(plume(
                                R"(, "wind": "@breeze", "drag": 3)",
                                R"("breeze": { "op": "field.direction" }, "out": { "op": "geo.set", "in": "@gas" })")),
                            59),
                   "density")
              .second.z < -0.2);

    const Volume parted =
        volumeAt(project.cook(plume(
                     R"(, "colliders": ["@ball"], "temperature": 0.6)",
                     R"("ball": { "op": "mesh.sphere", "radius": 0.3 }, "out": { "op": "geo.set", "in": "@gas" })")),
                 59);
    const Column centres = centresOf(parted.bricks, parted.cell, parted.origin);
    double above = 0;
    for (std::size_t row = 0; row < centres.size(); ++row) {
        const float density = parted.layers.at("density").floats()[row];
        above += view<3>(centres)[row].y > 0.4 ? density : 0;
        REQUIRE((density == 0 || glm::length(view<3>(centres)[row]) > 0.3));
    }
    CHECK(above > 10);

    const auto motes =
        project
            .cook(plume(
                "",
                R"x("out": { "op": "particles.simulate", "burst": 2, "birth": "position = vec3(5 * id, -0.5, 0)", "wind": "@gas.wind", "drag": 30 })x"))
            .frame(59);
    CHECK(vectorAt(motes->points, "position", 0).y > 0.2);
    CHECK(vectorAt(motes->points, "position", 1) == Point(5, -0.5, 0));
}

TEST_CASE("fuel burns into heat and soot once it is hot enough, and heat cools") {
    const Project project;
    const auto after = [&](const std::string& ports) {
        return volumeAt(
            project.cook(plume(
                R"(, "buoyancy": 0, "density": 0, "fuel": "frame == 0 ? 1 : 0", "temperature": "frame == 0 ? 0.5 : 0", "burn": 1.2, "soot": 3)" +
                ports)),
            23);
    };
    const auto peak = [](const Volume& volume, const char* layer) {
        return std::ranges::max(volume.layers.at(layer).floats());
    };
    const Volume burnt = after(R"(, "cooling": 0, "heat": 2)");
    CHECK(peak(burnt, "fuel") == Approx(std::exp(-1.2)).epsilon(0.002));
    CHECK(peak(burnt, "density") == Approx(3 * (1 - std::exp(-1.2))).epsilon(0.002));
    CHECK(peak(burnt, "temperature") == Approx(0.5 + 2 * (1 - std::exp(-1.2))).epsilon(0.002));
    const Volume unlit = after(R"(, "cooling": 1, "ignition": 0.6)");
    CHECK(peak(unlit, "fuel") == 1);
    CHECK(peak(unlit, "temperature") == Approx(0.5 / std::exp(1)).epsilon(0.002));
}

TEST_CASE("smoke has the same bytes on any thread count and SIMD width, and recolouring does not simulate again") {
    const std::string graph = plume(R"(, "size": [2.3, 3.1, 4], "fuel": 1)",
                                    R"("out": { "op": "geo.set", "in": "@gas", "code": "color = $tint" })");
    std::set<std::string> digests;
    for (const Simd width : {Simd::Baseline, Simd::Sse4, Simd::Avx512}) {
        limitSimd(width);
        withThreads(1 + static_cast<int>(width), [&] { digests.insert(Project().cook(graph).asset.digest()); });
    }
    CHECK(digests.size() == 1);
    const Project project;
    project.cook(graph);
    const Cooked recoloured = project.cook(graph, {"tint=0.5"});
    CHECK(recoloured.ran == std::vector<std::string>{"out"});
    CHECK(recoloured.asset.digest() == Project().cook(graph, {"tint=0.5"}).asset.digest());
}

}  // namespace kiln::test
