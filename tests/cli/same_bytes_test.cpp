#include "eval/cook.h"
#include "eval/planner.h"
#include "eval/trace.h"
#include "support/samples.h"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> digestsIn(const Json& report) {
    std::vector<std::string> digests;
    std::ranges::transform(report["assets"], std::back_inserter(digests),
                           [](const Json& asset) { return asset["digest"].get<std::string>(); });
    return digests;
}

}  // namespace

TEST_CASE(
    "samples have the same digests from a half-deleted cache, on 8 threads, elsewhere, in another locale and zone") {
    const std::vector<std::string> digests = digestsIn(cookedSamples());
    const Project project;
    fs::copy(sourcePath("samples"), project.path("m\u00E9tier \u7A93"), fs::copy_options::recursive);
    fs::copy(samplesCache(), project.path("cache"), fs::copy_options::recursive);
    for (int count = 0; const fs::path& file : project.filesIn("cache")) {
        if (count++ % 2 == 0) {
            fs::remove(file);
        }
    }
    for (int run = 0; run < 2; ++run) {
        const Run cooked =
            shell("LC_ALL=de_DE.UTF-8 TZ=Asia/Kathmandu " + program() + " cook m*tier* -j 8 --cache cache --json",
                  project.path());
        CHECK_MESSAGE(digestsIn(Json::parse(cooked.out)) == digests, cooked.err);
    }
}

TEST_CASE("Kiln's kernels give the same bits on aarch64") {
    if (!available("command -v aarch64-linux-gnu-g++ && command -v qemu-aarch64",
                   "aarch64-linux-gnu-g++ and qemu-aarch64")) {
        return;
    }
    const Project project;
    const Run foreign = shell(test::quoted(sourcePath("tests/cross/run_on_aarch64")), project.path());
    REQUIRE_MESSAGE(foreign.status == 0, foreign.err);
    CHECK_SAYS(foreign.out, "flight ");
    CHECK(foreign.out == shell(program("kiln_kernels"), project.path()).out);
}

TEST_CASE("only the renderer calls the C library's transcendental functions") {
    const Run calls = shell(
        "nm -A -u cooker/libkiln_cooker.a graphs/*.a formats/*.a formats/runtime/*.a | "
        "grep -E ' U "
        "(a?(sin|cos|tan)h?|sincos|atan2|exp(2|10|m1)?|log(2|10|1p)?|pow|cbrt|hypot|erfc?|[lt]gamma)[fl]?$'",
        KILN_BUILD);
    CHECK_SAYS(calls.out, "camera.cpp.o");
    std::istringstream lines(calls.out);
    for (std::string line; std::getline(lines, line);) {
        const std::size_t start = line.find(':') + 1;
        const std::string source = line.substr(start, line.find(".o:") - start);
        CHECK_MESSAGE((fs::exists(sourcePath("cooker/preview/" + source)) || source == "flipbook.cpp"), line);
    }
}

TEST_CASE("--verify passes a sound cook, and a trace names the first node that differs") {
    const Project project;
    report(project, "cook --verify " + example("boulder") + " " + example("sparks") + " -p count=500");

    project.write(
        "g.procGraph",
        graphOf(
            R"("a": { "op": "points.random" }, "b": { "op": "geo.set", "in": "@a", "code": "position.x += time" }, "out": { "op": "geo.set", "in": "@b" })",
            "", R"("timeline": { "fps": 1, "frames": 4 })"));
    Sources sources;
    const Request request{sources.workspace.graph(project.path("g.procGraph")), {}, project.path("cache")};
    Trace sound;
    Trace faulty;
    const auto plan = makePlan(sources, request.graph, {});
    faulty.add(plan->nodes[2], 2, Geometry());
    faulty.add(plan->nodes[1], 2, Geometry());
    faulty.add(plan->nodes[1], 3, Geometry());
    for (Trace* trace : {&sound, &faulty}) {
        cook(sources, {&request, 1}, {.force = true, .trace = trace});
    }
    CHECK_FALSE(sound.firstDifference(sound));
    CHECK(sound.firstDifference(faulty).value().message == "node `b` gave another result the second time, in frame 2");
}

}  // namespace kiln::test
