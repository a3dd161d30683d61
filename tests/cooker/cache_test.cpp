#include "eval/cook.h"
#include "math/parallel.h"
#include "support/report.h"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

std::string rocks() { return readFile(sourcePath("tests/examples/rocks.procGraph")); }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    REQUIRE(contains(text, from));
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
    }
    return text;
}

}  // namespace

TEST_CASE("names, order, comments and encodings change no digest and run no node") {
    const Project project;
    const std::string digest = project.cook(rocks(), {"count=20"}).asset.digest();
    std::string utf16 = "\xFF\xFE";
    for (const char letter : rocks()) {
        utf16 += {letter, '\0'};
    }
    for (const std::string& same :
         {rocks(), replaced(replaced(rocks(), "ball", "the sphère"), "posed", "a"), Json::parse(rocks()).dump(),
          replaced(rocks(), "\n", " // remark\r\n"), "\xEF\xBB\xBF" + replaced(rocks(), " }", ", }"), utf16,
          replaced(rocks(), "0.15 * fbm", "0.15   * /* why */ fbm"),
          replaced(rocks(), "\"segments\": 16", "\"segments\": 16.0, \"doc\": \"x\""),
          replaced(rocks(), "\"inputs\"", "\"preview\": { \"sky\": \"night\" }, \"inputs\"")}) {
        const Cooked again = project.cook(same, {"count=20"});
        CHECK(again.asset.digest() == digest);
        CHECK(again.ran.empty());
        CHECK(Project().cook(same, {"count=20"}).asset.digest() == digest);
    }
    CHECK(project.cook(replaced(rocks(), "0.15", "0.16"), {"count=20"}).asset.digest() != digest);
}

TEST_CASE("an edit cooks only the outputs that it reaches") {
    const Project project;
    const std::string graph =
        R"({ "procGraph": 1, "inputs": { "r": { "type": "float", "default": 1 }, "unused": { "type": "int", "default": 0 } },
        "nodes": { "ball": { "op": "mesh.sphere", "radius": "$r" }, "box": { "op": "mesh.cube" }, "idle": { "op": "mesh.grid" } },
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
        for (int harm = 0; harm < 3; ++harm) {
            harm == 2 ? static_cast<void>(fs::remove(file)) : writeFile(file, harm == 0 ? flipped : "");
            const Cooked again = project.cook(graph);
            CHECK(again.asset.digest() == digest);
            for (std::size_t level = 0; level < 4; ++level) {
                CHECK(again.frame(0, level)->shapes.size() == 1);
            }
        }
        writeFile(file, intact);
    }
}

TEST_CASE("objects are named by their SHA-256") {
    const Project project;
    project.cook(rocks(), {"count=100"});
    const Run sums =
        shell("cd .kiln/objects && for f in */*; do echo \"${f#*/}  $f\"; done | sha256sum -c", project.path());
    CHECK_MESSAGE(sums.status == 0, sums.out);
    CHECK(project.filesIn(".kiln/objects").size() == 2);
    CHECK(project.filesIn(".kiln/tmp").empty());
}

TEST_CASE("a batch cooks shared work once, and credits it to the first request") {
    for (const int threads : {1, 4}) {
        const Project project;
        project.write("g.procGraph", replaced(rocks(), "5000,", "30,"));
        Sources sources;
        std::vector<Request> requests;
        for (const double seed : {1, 2, 3, 4, 5, 6, 7, 8, 1}) {
            requests.push_back({sources.workspace.graph(project.path("g.procGraph")),
                                {{"seed", graphs::Constant::of(Type::Int, {&seed, 1})}},
                                project.path(".kiln")});
        }
        requests[4].params["count"] = graphs::Constant::of(Type::Int, std::array{-1.0});
        std::size_t steps = 0;
        std::vector<CookedAsset> cooked;
        withThreads(threads, [&] {
            cooked = cook(sources, requests, {.onProgress = [&](std::size_t, std::size_t) { ++steps; }});
        });
        CHECK(steps == 3 + 7 * (4 + 1));
        CHECK(cooked[0].cookedNodes.size() == 7);
        CHECK(cooked[1].reusedNodes == std::vector<std::string>{"ball", "rough", "stone"});
        CHECK(cooked[4].outcome == CookedAsset::Outcome::BadInput);
        CHECK(cooked[8].cookedNodes.empty());
        CHECK(cooked[7].manifest.digest == Project().cook(rocks(), {"seed=8", "count=30"}).asset.digest());
    }
}

TEST_CASE("--explain says why each node ran") {
    const Project project;
    project.write("g.procGraph", rocks());
    CHECK_SAYS(project.kiln("cook g.procGraph -p count=3 --explain").err, "`ball` ran: this is the asset's first cook");
    const std::string why = project.kiln("cook g.procGraph -p count=4 --explain").err;
    CHECK_SAYS(why, "`spots` ran: `count` changed from 3 to 4");
    CHECK_SAYS(why, "`posed` ran: `in` changed with node `spots`");
    CHECK_SAYS(why, "`ball` ran: it is unchanged");
    CHECK_SAYS(project.kiln("cook g.procGraph -p count=4 --explain").err, "no node ran");
    CHECK_SAYS(project.kiln("cook g.procGraph -p count=4 --explain --force").err, "--force");
}

}  // namespace kiln::test
