#include <map>
#include <set>

#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using Place = std::array<double, 3>;

Cooked chunkAt(const Project& project, int x, int z) {
    return project.cookFile(sourcePath("samples/planet.procGraph"),
                            {"chunk_x=" + std::to_string(x), "chunk_z=" + std::to_string(z)});
}

Place inWorld(const runtime::Output& output, Point local) {
    return {output.origin[0] + local.x, local.y, output.origin[2] + local.z};
}

/// The normal of each vertex on one side of a chunk, by its place in the world.
std::map<Place, Point> borderOf(const Cooked& chunk, std::size_t level, int axis, double side) {
    const runtime::FramePtr frame = *chunk.asset.frame("ground", 0, level);
    const runtime::Table& vertices = frame->shapes[0].mesh.vertices;
    std::map<Place, Point> border;
    for (std::size_t row = 0; row < vertices.rows; ++row) {
        if (const Point local = vectorAt(vertices, "position", row); local[axis] == side) {
            border[inWorld(*chunk.asset.output("ground"), local)] = vectorAt(vertices, "normal", row);
        }
    }
    return border;
}

}  // namespace

TEST_CASE("the valley has meadow on gentle slopes, crag on steep ones, and a stream that only runs downhill") {
    for (const std::vector<std::string>& params : std::vector<std::vector<std::string>>{
             {}, {"relief=120", "cut=-120", "weather=2000"}, {"relief=120", "cut=0", "weather=0"}}) {
        const Project project;
        const Cooked valley = project.cookFile(sourcePath("samples/valley.procGraph"), params);
        CHECK(valley.warnings.empty());
        const runtime::Mesh& mesh = valley.frame()->shapes[0].mesh;
        std::map<std::string, double> upright;
        std::vector<Point> banks;
        std::set<std::uint32_t> waterRows;
        std::size_t groundTriangles = 0;
        for (const runtime::Part& part : mesh.parts) {
            const std::string& name = valley.asset.output("land")->materials.at(part.material).name;
            groundTriangles += name == "water" ? 0 : part.indexCount / 3;
            for (std::size_t corner = part.firstIndex; corner < part.firstIndex + part.indexCount; ++corner) {
                upright[name] += vectorAt(mesh.vertices, "normal", mesh.index(corner)).y / part.indexCount;
                if (name == "water" && waterRows.insert(mesh.index(corner)).second) {
                    banks.push_back(vectorAt(mesh.vertices, "position", mesh.index(corner)));
                }
            }
        }
        CHECK(groundTriangles == 128 * 128 * 2);
        CHECK(upright.at("meadow") > upright.at("crag") + 0.1);
        // From the highest water to the lowest, no step goes back upstream by more than the stream is wide.
        std::ranges::sort(banks, {}, [](Point point) { return -point.y; });
        CHECK(banks.size() >= 256);
        CHECK(std::ranges::adjacent_find(banks, [](Point higher, Point lower) { return lower.z < higher.z - 7.2; }) ==
              banks.end());
    }
}

TEST_CASE(
    "planet chunks agree in height and normal along their borders, at any pair of levels and far from the origin") {
    const Project project;
    for (const auto& [x, z] : {std::pair(0, 0), std::pair(-1, -7), std::pair(10'000, -10'001)}) {
        const Cooked own = chunkAt(project, x, z);
        for (const int axis : {0, 2}) {
            const Cooked neighbour = chunkAt(project, x + (axis == 0 ? 1 : 0), z + (axis == 0 ? 0 : 1));
            for (std::size_t pair = 0; pair < 9; ++pair) {
                CHECK(borderOf(own, pair % 3, axis, 23).size() == 17);
                CHECK(borderOf(own, pair % 3, axis, 23) == borderOf(neighbour, pair / 3, axis, -23));
            }
        }
        CHECK(own.asset.output("ground")->levels.at(2).triangles == 128);
        CHECK(own.warnings.empty());
    }
}

TEST_CASE("every plant of the world grid is in exactly one chunk") {
    for (const int first : {-2, 9'999}) {
        const Project project;
        std::multiset<std::array<long, 2>> planted;
        for (int index = 0; index < 9; ++index) {
            const Cooked chunk = chunkAt(project, first + index % 3, first + index / 3);
            const runtime::FramePtr frame = *chunk.asset.frame("flora");
            for (std::size_t row = 0; row < frame->shapes[0].instances.rows; ++row) {
                const Place place =
                    inWorld(*chunk.asset.output("flora"), vectorAt(frame->shapes[0].instances, "position", row));
                planted.insert({std::lround(place[0] / 4.5), std::lround(place[2] / 4.5)});
            }
        }
        // The same rule over the whole region at once, with no chunks.
        const std::string low = std::to_string(first * 46 - 23);
        const auto whole = project
                               .cook(graphOf(R"x("all": { "op": "points.grid", "count": [40, 1, 40] },
            "cells": { "op": "geo.set", "in": "@all", "code": "cell = ceil($low / 4.5) + vec2(id % 40, div(id, 40))" },
            "out": { "op": "geo.keep", "in": "@cells",
                     "where": "noise(0.03 * (4.5 * cell), 1) + rand(4.5 * cell) > 0.72 && 4.5 * max(cell.x, cell.y) < $low + 138" })x",
                                             "", R"("inputs": { "low": { "type": "int" } })"),
                                     {"low=" + low})
                               .frame();
        std::multiset<std::array<long, 2>> expected;
        for (std::size_t row = 0; row < whole->points.rows; ++row) {
            expected.insert({std::lround(vectorAt(whole->points, "cell", row).x),
                             std::lround(vectorAt(whole->points, "cell", row).y)});
        }
        CHECK(expected.size() > 100);
        CHECK(planted == expected);
    }
}

TEST_CASE("a larger region cooks only its new edge, and the preview draws a region") {
    const Project project;
    const std::string planet =
        test::quoted(sourcePath("samples/planet.procGraph")) + " --cache cache --vary chunk_z=0..2 --vary chunk_x=";
    report(project, "sweep " + planet + "0..1");
    const Json larger = report(project, "preview " + planet + "0..2 -o region.png --width 64");
    for (const Json& chunk : larger["assets"]) {
        CHECK(chunk["cached"] == (chunk["params"]["chunk_x"] < 2));
    }
    CHECK(larger["assets"].size() == 9);
}

TEST_CASE("the autopilot flies across the planet, cooking as it goes") {
    const Project project;
    const Run run = shell(program("fly_planet") + " " + program() + " " +
                              test::quoted(sourcePath("samples/planet.procGraph")) + " cache 0.5",
                          project.path());
    CHECK_MESSAGE(run.status == 0, run.err);
    CHECK_SAYS(run.out, "7 unloads");
    CHECK(runtime::Library::open(project.path("cache"))->variants("planet")->size() >= 49);
}

}  // namespace kiln::test
