// Measures how cooks scale with the size of their input and with the number of threads.
#include <fmt/core.h>
#include <fmt/printf.h>

#include <vector>

#include "bench/jobs.h"
#include "bench/measure.h"

namespace kiln::test {
namespace {

/// Some nodes of one family, whose work grows in proportion to the input `$n`.
struct NodeFamily {
    std::string name;
    std::string nodes;
};

constexpr const char* erosionNodes = R"x(
        "a": { "op": "terrain.grid", "size": "400 * sqrt($n)" },
        "b": { "op": "geo.set", "in": "@a", "code": "height = 40 * fbm(position.xz / 200, 4)" },
        "out": { "op": "terrain.erode", "in": "@b" })x";

const std::vector<NodeFamily> nodeFamilies{
    {"mesh", R"x(
        "a": { "op": "mesh.sphere", "segments": "90 * sqrt($n)", "rings": "90 * sqrt($n)" },
        "b": { "op": "mesh.subdivide", "in": "@a", "smooth": true },
        "c": { "op": "mesh.weld", "in": "@b" },
        "d": { "op": "mesh.extrude", "in": "@c", "where": "position.y > 0" },
        "out": { "op": "mesh.normals", "in": "@d" })x"},
    {"uv", R"x(
        "a": { "op": "mesh.sphere", "segments": "250 * sqrt($n)", "rings": "250 * sqrt($n)" },
        "out": { "op": "uv.project", "in": "@a" })x"},
    {"geo", R"x(
        "a": { "op": "mesh.cube" },
        "b": { "op": "points.random", "count": "10000 * $n" },
        "c": { "op": "geo.instance", "in": "@a", "on": "@b" },
        "d": { "op": "geo.realize", "in": "@c" },
        "out": { "op": "geo.delete", "in": "@d", "where": "noise(position) > 0" })x"},
    {"points", R"x(
        "a": { "op": "mesh.grid", "size": "100 * sqrt($n)", "cells": 50 },
        "out": { "op": "points.scatter", "in": "@a", "spacing": 0.2 })x"},
    {"path", R"x(
        "a": { "op": "path.spiral", "turns": "3000 * $n" },
        "b": { "op": "path.resample", "in": "@a", "spacing": 0.15 },
        "out": { "op": "path.measure", "in": "@b" })x"},
    {"image", R"x(
        "a": { "op": "image.make", "size": "400 * sqrt($n)", "code": "color = vec3(noise(uv * 9 * sqrt($n)))" },
        "out": { "op": "image.normal_map", "in": "@a" })x"},
    {"terrain", erosionNodes},
    {"field", R"x(
        "a": { "op": "field.whirl" },
        "out": { "op": "field.grid", "in": "@a", "samples": [100, 100, "30 * $n"] })x"},
    {"particles", R"x(
        "out": { "op": "particles.simulate", "burst": "20000 * $n", "birth": "velocity = curl(vec3(id * 0.1))",
                 "gravity": [0, -9, 0], "planes": [[0, 1, 0, -1]] })x"},
    {"bodies", R"x(
        "a": { "op": "mesh.cube", "size": 0.5 },
        "b": { "op": "points.grid", "count": ["20 * $n", 2, 10], "size": ["20 * $n", 1, 10] },
        "c": { "op": "geo.instance", "in": "@a", "on": "@b" },
        "out": { "op": "bodies.simulate", "in": "@c", "planes": [[0, 1, 0, -1]] })x"},
    {"sdf", R"x(
        "a": { "op": "mesh.sphere" },
        "b": { "op": "sdf.from_mesh", "in": "@a", "voxel": "0.025 / sqrt($n)" },
        "out": { "op": "sdf.mesh", "in": "@b" })x"},
    {"smoke", R"x(
        "a": { "op": "mesh.sphere", "radius": 0.3 },
        "out": { "op": "smoke.simulate", "from": "@a", "cell": "0.05 / pow($n, 1 / 3)" })x"},
    {"voxels", R"x(
        "a": { "op": "voxels.grid", "size": [100, 100, "50 * $n"] },
        "b": { "op": "geo.set", "in": "@a", "code": "slot = int(noise(position) > 0)" },
        "out": { "op": "voxels.mesh", "in": "@b" })x"},
    {"graph", R"x(
        "out": { "op": "graph.each", "graph": "part.procGraph", "count": "1000 * $n",
                 "with": { "size": "1 + index" } })x"},
};

std::string scalableGraphOf(const std::string& nodes) {
    constexpr const char* pattern = R"({ "procGraph": 1,
        "inputs": { "n": { "type": "int", "default": 1 } },
        "timeline": { "fps": 24, "frames": 24 },
        "nodes": { %s },
        "outputs": { "out": { "from": "@out" } } })";
    return fmt::sprintf(pattern, nodes);
}

Run cookAtScale(const std::filesystem::path& graph, int scale) {
    return medianRun(fmt::format("{} cook {} -p n={}", program(), test::quoted(graph), scale), /*runs=*/3);
}

void compareThreadCounts(const std::string& job, const std::string& arguments) {
    const std::string command = program() + " " + arguments + " -q -j ";
    const Run oneThread = medianRun(command + "1");
    const Run twoThreads = medianRun(command + "2");
    printComparison({.job = job,
                     .kilnSeconds = twoThreads.seconds,
                     .peer = "one thread",
                     .peerSeconds = oneThread.seconds,
                     .target = 1.6,
                     .note = "on two"});
}

}  // namespace

void benchScaling() {
    const ScratchFolder folder;
    std::filesystem::copy(sourcePath("tests/cooker/golden/part.procGraph"), folder.path);
    const std::filesystem::path graph = folder.path / "g.procGraph";

    for (const NodeFamily& family : nodeFamilies) {
        writeFile(graph, scalableGraphOf(family.nodes));
        const Run small = cookAtScale(graph, 1);
        const Run large = cookAtScale(graph, 10);

        fmt::print("scaling  {:<10} {:7.3f} s; ", family.name, small.seconds);
        fmt::print("ten times the input takes {:4.1f} times the time (target 13) ", large.seconds / small.seconds);
        fmt::print("and {:4.1f} times the memory (target 11)\n", large.peakBytes / small.peakBytes);
    }
}

void benchThreads() {
    const ScratchFolder folder;
    const std::filesystem::path erosionGraph = folder.path / "erosion.procGraph";
    writeFile(erosionGraph, scalableGraphOf(erosionNodes));

    compareThreadCounts("hills", "cook " + quotedSource("tests/examples/hills.procGraph"));
    compareThreadCounts("erosion", "cook -p n=7 " + test::quoted(erosionGraph));
    compareThreadCounts("smoke", "cook " + quotedSource("tests/examples/smoke.procGraph"));
    compareThreadCounts("sweep",
                        "sweep --vary seed=1..300 --cache cache " + quotedSource("samples/rock_field.procGraph"));
}

}  // namespace kiln::test
