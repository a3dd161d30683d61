// Runs Kiln and its peers side by side, and prints how many times as fast Kiln is.
#include <fmt/core.h>
#include <stb_perlin.h>

#include <nlohmann/json.hpp>

#include "bench/measure.h"
#include "eval/planner.h"
#include "eval/ports.h"
#include "math/parallel.h"
#include "math/simd.h"
#include "ops/points/generate.h"
#include "ops/terrain/erosion.h"
#include "ops/terrain/grid.h"
#include "system/memory.h"
#include "text/suggest.h"

namespace kiln::test {
namespace {

// With another Python first on PATH, Blender misses numpy.
constexpr std::string_view blender = "PATH=$(getconf PATH) blender -b --factory-startup --python-exit-code 1";

void againstBlender(const std::string& job, double target) {
    const Run kiln = median(
        fmt::format("{} cook --json {}", program(), test::quoted(sourcePath("tests/examples/" + job + ".procGraph"))));
    const Run peer = blenderJob(job);
    const std::size_t line = peer.out.find("RESULT ") + 7;
    const auto result = nlohmann::json::parse(peer.out.substr(line, peer.out.find('\n', line) - line));
    const double bytes = nlohmann::json::parse(kiln.out)["assets"][0]["outputs"].front()["bytes"];
    printRatio(job, kiln.seconds, "Blender", peer.seconds, target,
               fmt::format("Blender evaluates for {} s; peak memory {} against {}; {} written against {}",
                           result["compute_seconds"].dump(), describeBytes(kiln.peakBytes),
                           describeBytes(peer.peakBytes), describeBytes(bytes), describeBytes(result["bytes"])));
}

void noise() {
    const ScratchFolder folder;
    writeFile(folder.path / "g.procGraph", R"x({ "procGraph": 1, "outputs": { "out": { "from": "@out" } },
        "nodes": { "p": { "op": "points.random" }, "out": { "op": "geo.set", "in": "@p", "code": "height = fbm(position, 5)" } } })x");
    Sources sources;
    const auto plan = makePlan(sources, sources.workspace.graph(folder.path / "g.procGraph"), {});
    Attributes points = randomPoints(1'000'000, vec3(100), 1);
    const Ports ports = portsAt(plan->nodes.back(), {0, 0, [&](const PlanNode&) { return points; }});
    double kiln = 0;
    withThreads(1, [&] { kiln = fastestOf([&] { ports.code("code").run(points); }); });
    std::vector<float> heights(points.size);
    const double peer = fastestOf([&, positions = points.positions()] {
        for (std::size_t row = 0; row < heights.size(); ++row) {
            heights[row] = stb_perlin_fbm_noise3(positions[row].x, positions[row].y, positions[row].z, 2, 0.5F, 5);
        }
    });
    printRatio("fbm", kiln, "stb_perlin_fbm_noise3", peer, 4.5, "a million points, five octaves, one thread");
}

void preview() {
    const Run kiln = median(fmt::format("{} preview {} -o p.png --cache cache", program(),
                                        test::quoted(sourcePath("samples/rock_field.procGraph"))));
    printRatio("preview", kiln.seconds, "Blender, start and quit",
               median(fmt::format("{} --python-expr pass", blender)).seconds, 1,
               "rock_field at 960 x 540, with its cook");
}

void levelsOfDetail() {
    const ScratchFolder folder;
    writeFile(folder.path / "scan.procGraph",
              R"x({ "procGraph": 1, "outputs": { "scan": { "from": "@rough" } }, "nodes": {
        "ball": { "op": "mesh.sphere", "segments": 1000, "rings": 501 },
        "rough": { "op": "geo.set", "in": "@ball", "code": "position += normal * 0.2 * fbm(position * 2, 7)" } } })x");
    writeFile(
        folder.path / "levels.procGraph",
        R"({ "procGraph": 1, "nodes": { "scan": { "op": "mesh.import", "file": "scan/scan.glb" } }, "outputs": { "scan": { "from": "@scan",
        "lods": [{ "distance": 10, "auto": 0.5 }, { "distance": 20, "auto": 0.25 }, { "distance": 40, "auto": 0.1 }] } } })");
    mustRun(program() + " cook scan.procGraph -o .", folder.path);
    const Run kiln =
        median(fmt::format("{} cook {} -o out", program(), test::quoted(folder.path / "levels.procGraph")), 3);
    const Run peer =
        median(fmt::format("for share in 0.5 0.25 0.1; do gltfpack -noq -si $share -i {} -o $share.glb || exit; done",
                           test::quoted(folder.path / "scan/scan.glb")),
               3);
    printRatio("lods", kiln.seconds, "gltfpack, three runs", peer.seconds, 1.3,
               "a million triangles to a half, a quarter and a tenth; Kiln also writes level 0");
}

void erosion() {
    const auto hillsOf = [](double side) {
        Terrain terrain = makeTerrain(glm::dvec2(side), 1, 0);
        float* heights = terrain.layers.columns.at("height").editFloats();
        for (std::size_t sample = 0; sample < terrain.layers.size; ++sample) {
            heights[sample] = 40 * stb_perlin_fbm_noise3(terrain.placeOf(sample).x / 200, 0.5F,
                                                         terrain.placeOf(sample).y / 200, 2, 0.5F, 4);
        }
        return terrain;
    };
    const auto secondsFor = [](const Terrain& terrain, int runs) {
        return fastestOf([&] { eroded(terrain, {.steps = 60}); }, runs);
    };
    const Terrain terrain = hillsOf(1024);
    const double kiln = secondsFor(terrain, 5);
    const double tenTimes = secondsFor(hillsOf(3240), 2);
    double plain = 0;
    limitSimd(Simd::Baseline);
    withThreads(1, [&] { plain = secondsFor(terrain, 1); });
    limitSimd(widestSimd());
    printRatio("erosion", kiln, "one thread, no SIMD", plain, 4,
               fmt::format("1025 x 1025, 60 steps; ten times the cells take {:.1f} times as long (target 13)",
                           tenTimes / kiln));
}

}  // namespace

Run blenderJob(const std::string& job) {
    return median(
        fmt::format("{} -P {} -- {} out", blender, test::quoted(sourcePath("tests/bench/blender_jobs.py")), job), 1);
}

}  // namespace kiln::test

int main(int count, char** arguments) {
    using namespace kiln::test;
    kiln::system::keepFreedMemory();
    try {
        const std::vector<std::pair<std::string, void (*)()>> jobs{
            {"hills", [] { againstBlender("hills", 25); }},
            {"rocks", [] { againstBlender("rocks", 25); }},
            {"sparks", [] { againstBlender("sparks", 15); }},
            {"smoke", [] { againstBlender("smoke", 12); }},
            {"fbm", noise},
            {"preview", preview},
            {"lods", levelsOfDetail},
            {"erosion", erosion},
            {"decode", decoding},
            {"memory", longSequence},
            {"mixed", mixedScene},
            {"sweep", sweeps},
            {"hit", cacheHit},
            {"whirl", whirl},
            {"boxes", manyBoxes},
            {"recipes", recipes},
            {"sizes", exportSizes},
            {"samples", gallery},
            {"scaling", scaling},
            {"threads", threads},
        };
        std::vector<std::string> chosen(arguments + 1, arguments + count);
        if (chosen.size() == 1) {
            const auto job = std::ranges::find_if(jobs, [&](const auto& known) { return known.first == chosen[0]; });
            job != jobs.end() ? job->second() : throw std::runtime_error("there is no job " + chosen[0]);
            return 0;
        }
        // Each in a process of its own, because a program's peak memory starts from that of its parent.
        for (const std::string& name : chosen.empty() ? kiln::graphs::namesIn(jobs) : chosen) {
            fmt::print("{}", mustRun(program("kiln_bench") + " " + name, ".").out);
            (void)std::fflush(stdout);
        }
    } catch (const std::exception& error) {
        (void)std::fprintf(stderr, "bench: %s\n", error.what());
        return 1;
    }
}
