// Tests the promise that a cook gives the same bytes everywhere.
#include <sstream>

#include "eval/cook.h"
#include "eval/planner.h"
#include "eval/trace.h"
#include "support/samples.h"

namespace kiln::test {

namespace fs = std::filesystem;

TEST_CASE(
    "samples have the same digests from a half-deleted cache, on 8 threads, elsewhere, in another locale and zone") {
    const std::vector<std::string> digests = digestsIn(cookedSamples());
    const Project project;
    fs::copy(sourcePath("samples"), project.path("m\u00E9tier \u7A93"), fs::copy_options::recursive);
    fs::copy(samplesCache(), project.path("cache"), fs::copy_options::recursive);
    const std::vector<fs::path> cachedFiles = project.filesIn("cache");
    for (std::size_t index = 0; index < cachedFiles.size(); index += 2) {
        fs::remove(cachedFiles[index]);
    }

    // The first run mends the cache, and the second reads it.
    const std::string environment = "LC_ALL=de_DE.UTF-8 TZ=Asia/Kathmandu ";
    for (int run = 0; run < 2; ++run) {
        const Run cooked = project.run(environment + program() + " cook m*tier* -j 8 --cache cache --json");
        CHECK_MESSAGE(digestsIn(Json::parse(cooked.out)) == digests, cooked.err);
    }
}

TEST_CASE("Kiln's kernels give the same bits on aarch64") {
    const std::string probe = "command -v aarch64-linux-gnu-g++ && command -v qemu-aarch64";
    if (!available(probe, "aarch64-linux-gnu-g++ and qemu-aarch64")) {
        return;
    }

    const Project project;
    const Run foreign = project.run(quotedSource("tests/cross/run_on_aarch64"));
    REQUIRE_MESSAGE(foreign.status == 0, foreign.err);
    CHECK_SAYS(foreign.out, "flight ");
    CHECK(foreign.out == project.run(program("kiln_kernels")).out);
}

TEST_CASE("only the renderer calls the C library's transcendental functions") {
    const std::string listUndefinedSymbols =
        "nm -A -u cooker/libkiln_cooker.a graphs/*.a formats/*.a formats/runtime/*.a $(find cooker -path "
        "'*kiln_session*.o')";
    const std::string transcendentals =
        "(a?(sin|cos|tan)h?|sincos|atan2|exp(2|10|m1)?|log(2|10|1p)?|pow|cbrt|hypot|erfc?|[lt]gamma)[fl]?";
    const Run calls = shell(listUndefinedSymbols + " | grep -E ' U " + transcendentals + "$'", KILN_BUILD);
    CHECK_SAYS(calls.out, "renderer.cpp.o");

    std::istringstream lines(calls.out);
    std::string line;
    while (std::getline(lines, line)) {
        CHECK_SAYS(line, "renderer.cpp.o:");
    }
}

TEST_CASE("--verify passes a sound cook, and a trace names the first node that differs") {
    const Project project;
    report(project, "cook --verify " + example("boulder") + " " + example("sparks") + " -p count=500");

    const std::string nodes = R"(
        "a": { "op": "points.random" },
        "b": { "op": "geo.set", "in": "@a", "code": "position.x += time" },
        "out": { "op": "geo.set", "in": "@b" })";
    project.write("g.procGraph", graphOf(nodes, /*outputKeys=*/"", timelineOf(1, 4)));
    Sources sources;
    const Request request{.graph = sources.workspace.graph(project.path("g.procGraph")),
                          .cache = project.path("cache")};
    const auto plan = makePlan(sources, request.graph, {});

    // The faulty trace starts with wrong values for `out` in frame 2, and for `b` in frames 2 and 3.
    Trace sound;
    Trace faulty;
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
