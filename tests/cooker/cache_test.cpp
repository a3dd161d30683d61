// Tests what the cache's keys depend on, and that cooks share and mend what is stored.
#include "eval/cook.h"
#include "math/parallel.h"
#include "support/report.h"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

std::string rocksGraph() { return readFile(sourcePath("tests/examples/rocks.procGraph")); }

/// Like `replaceAll`, but an edit that would change nothing ends the test.
std::string mustReplace(const std::string& text, const std::string& from, const std::string& to) {
    REQUIRE(contains(text, from));
    return replaceAll(text, from, to);
}

/// Cooks the boulder again, and checks that all its four levels are back.
void checkBoulderRecovers(const Project& project, const std::string& graph, const std::string& digest) {
    const Cooked again = project.cook(graph);
    CHECK(again.asset.digest() == digest);
    for (std::size_t level = 0; level < 4; ++level) {
        CHECK(again.frame(0, level)->shapes.size() == 1);
    }
}

graphs::Constant intConstant(double value) { return graphs::Constant::of(Type::Int, {&value, 1}); }

}  // namespace

TEST_CASE("names, order, comments and encodings change no digest and run no node") {
    const Project project;
    const std::string original = rocksGraph();
    const std::string digest = project.cook(original, {"count=20"}).asset.digest();

    const std::vector<std::string> equivalents{
        original,
        mustReplace(mustReplace(original, "ball", "the sphère"), "posed", "a"),
        Json::parse(original).dump(),
        mustReplace(original, "\n", " // remark\r\n"),
        withByteOrderMark(mustReplace(original, " }", ", }")),
        asUtf16(original),
        mustReplace(original, "0.15 * fbm", "0.15   * /* why */ fbm"),
        mustReplace(original, R"("segments": 16)", R"("segments": 16.0, "doc": "x")"),
        mustReplace(original, R"("inputs")", R"("preview": { "sky": "night" }, "inputs")"),
    };
    for (const std::string& same : equivalents) {
        const Cooked again = project.cook(same, {"count=20"});
        CHECK(again.asset.digest() == digest);
        CHECK(again.ran.empty());
        CHECK(Project().cook(same, {"count=20"}).asset.digest() == digest);
    }

    const std::string rougher = mustReplace(original, "0.15", "0.16");
    CHECK(project.cook(rougher, {"count=20"}).asset.digest() != digest);
}

TEST_CASE("an edit cooks only the outputs that it reaches") {
    const Project project;
    const std::string graph = R"({ "procGraph": 1,
        "inputs": { "r": { "type": "float", "default": 1 }, "unused": { "type": "int", "default": 0 } },
        "nodes": {
            "ball": { "op": "mesh.sphere", "radius": "$r" },
            "box": { "op": "mesh.cube" },
            "idle": { "op": "mesh.grid" } },
        "outputs": { "a": { "from": "@ball" }, "b": { "from": "@box" } } })";
    CHECK(project.cook(graph).ran == std::vector<std::string>{"ball", "box"});
    CHECK(project.cook(graph, {"r=2"}).ran == std::vector<std::string>{"ball"});
    CHECK(project.cook(graph, {"unused=2"}).ran.empty());
}

TEST_CASE("any cache file may be damaged, emptied or lost") {
    const Project project;
    const std::string graph = readFile(sourcePath("tests/examples/boulder.procGraph"));
    const std::string digest = project.cook(graph).asset.digest();
    for (const fs::path& file : project.filesIn(".kiln")) {
        const std::string intact = readFile(file);
        std::string flipped = intact;
        flipped[flipped.size() / 2] ^= 1;

        writeFile(file, flipped);
        checkBoulderRecovers(project, graph, digest);
        writeFile(file, "");
        checkBoulderRecovers(project, graph, digest);
        fs::remove(file);
        checkBoulderRecovers(project, graph, digest);

        writeFile(file, intact);
    }
}

TEST_CASE("objects are named by their SHA-256") {
    const Project project;
    project.cook(rocksGraph(), {"count=100"});
    const Run sums = project.run("cd .kiln/objects && for f in */*; do echo \"${f#*/}  $f\"; done | sha256sum -c");
    CHECK_MESSAGE(sums.status == 0, sums.out);
    CHECK(project.filesIn(".kiln/objects").size() == 2);
    CHECK(project.filesIn(".kiln/tmp").empty());
}

TEST_CASE("a batch cooks shared work once, and credits it to the first request") {
    for (const int threads : {1, 4}) {
        const Project project;
        project.write("g.procGraph", mustReplace(rocksGraph(), "5000,", "30,"));
        Sources sources;
        const graphs::GraphPtr graph = sources.workspace.graph(project.path("g.procGraph"));

        // The last request repeats the first, and the fifth is out of range.
        std::vector<Request> requests;
        for (const int seed : {1, 2, 3, 4, 5, 6, 7, 8, 1}) {
            requests.push_back(
                {.graph = graph, .params = {{"seed", intConstant(seed)}}, .cache = project.path(".kiln")});
        }

        requests[4].params["count"] = intConstant(-1);

        std::size_t steps = 0;
        const CookOptions options{.onProgress = [&](std::size_t, std::size_t) { ++steps; }};
        std::vector<CookedAsset> cooked;
        withThreads(threads, [&] { cooked = cook(sources, requests, options); });

        // Three nodes are shared. Each of the seven distinct variants runs four more nodes and one bake.
        CHECK(steps == 3 + 7 * (4 + 1));
        CHECK(cooked[0].cookedNodes.size() == 7);
        CHECK(cooked[1].reusedNodes == std::vector<std::string>{"ball", "rough", "stone"});
        CHECK(cooked[4].outcome == CookedAsset::Outcome::BadInput);
        CHECK(cooked[8].cookedNodes.empty());
        CHECK(cooked[7].manifest.digest == Project().cook(rocksGraph(), {"seed=8", "count=30"}).asset.digest());
    }
}

TEST_CASE("--explain says why each node ran") {
    const Project project;
    project.write("g.procGraph", rocksGraph());
    CHECK_SAYS(project.kiln("cook g.procGraph -p count=3 --explain").err, "`ball` ran: this is the asset's first cook");

    const std::string why = project.kiln("cook g.procGraph -p count=4 --explain").err;
    CHECK_SAYS(why, "`spots` ran: `count` changed from 3 to 4");
    CHECK_SAYS(why, "`posed` ran: `in` changed with node `spots`");
    CHECK_SAYS(why, "`ball` ran: it is unchanged");
    CHECK_SAYS(project.kiln("cook g.procGraph -p count=4 --explain").err, "no node ran");
    CHECK_SAYS(project.kiln("cook g.procGraph -p count=4 --explain --force").err, "--force");
}

}  // namespace kiln::test
