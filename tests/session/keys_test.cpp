// Tests that keys and revisions hold all that a graph means, and nothing of where it lies.
#include <fmt/core.h>

#include "support/report.h"
#include "support/samples.h"
#include "support/sessions.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

std::string triangleOfHeight(int height) { return "v 0 0 0\nv 1 0 0\nv 0 " + std::to_string(height) + " 0\nf 1 2 3\n"; }

void writeGraphWithTextInputs(const Project& project) {
    const std::string nodes = R"(
        "model": { "op": "mesh.import", "file": "$file" },
        "painted": { "op": "mesh.material", "in": "@model", "name": "$look" },
        "out": { "op": "geo.set", "in": "@painted", "code": "position.z += $lift" })";
    project.write("g.procGraph", graphOf(nodes, /*outputKeys=*/"", R"("inputs": {
        "file": { "type": "string", "default": "usual.obj" }, "look": { "type": "string", "default": "usual" },
        "lift": { "type": "int", "default": 0 } })"));
    project.write("usual.obj", triangleOfHeight(1));
    project.write("other.obj", triangleOfHeight(2));
}

bool isServed(const Project& project, const runtime::Params& params) {
    return static_cast<bool>(project.library().find("g", params));
}

void writeCallerOfPart(const Project& project, const std::string& folder) {
    project.write("g.procGraph",
                  graphOf(R"("out": { "op": "graph.call", "graph": ")" + folder + R"(/part.procGraph" })"));
}

}  // namespace

TEST_CASE("after an edit to a file that only a parameter names, the loader serves no variant from before it") {
    const Project project;
    writeGraphWithTextInputs(project);
    report(project, "sweep g --vary file=usual.obj,other.obj --vary lift=0,1");
    CHECK(project.library().variants("g")->size() == 4);

    project.write("other.obj", triangleOfHeight(3));
    report(project, "cook g -p file=other.obj");
    CHECK(isServed(project, {{"file", "other.obj"}}));
    CHECK_FALSE(isServed(project, {{"file", "other.obj"}, {"lift", 1}}));
    CHECK(isServed(project, {{"lift", 1}}));
    CHECK(project.library().variants("g")->size() == 3);

    CHECK(project.kiln("cache verify").status == 0);
    CHECK(report(project, "cache stats")["variants"] == 4);
    report(project, "pack g -p file=other.obj -o g.kpack");
    CHECK(project.library("g.kpack").find("g", {{"file", "other.obj"}}));
}

TEST_CASE("a material that only a parameter names counts too, also by its absence") {
    const Project project;
    writeGraphWithTextInputs(project);
    report(project, "sweep g -p look=rust --vary lift=0,1");
    CHECK(isServed(project, {{"look", "rust"}, {"lift", 1}}));

    project.write("g_rust.mat", R"({ "color": "#803000" })");
    report(project, "cook g -p look=rust");
    CHECK(isServed(project, {{"look", "rust"}}));
    CHECK_FALSE(isServed(project, {{"look", "rust"}, {"lift", 1}}));
}

TEST_CASE("an edit to a material that a recipe takes as a parameter makes its variants stale") {
    const Project project;
    project.write("g.lpg", R"(import "core:procedural_geom"
        fn main(look : string = "usual", side : f32 = 1) : Mesh { return withMaterial(cube(side, 1, 1), look); })");
    report(project, "sweep g.lpg --vary look=usual,rust --vary side=1,2");

    for (const std::string look : {"usual", "rust"}) {
        CHECK(isServed(project, {{"look", look}, {"side", 2}}));
        project.write("g_" + look + ".mat", R"({ "color": "#803000" })");
        report(project, "cook g.lpg -p look=" + look);
        CHECK(isServed(project, {{"look", look}}));
        CHECK_FALSE(isServed(project, {{"look", look}, {"side", 2}}));
    }
}

TEST_CASE("after an op's version is raised, it runs again and the loader serves no variant of the old one") {
    const Project project;
    const std::string nodes = R"(
        "box": { "op": "mesh.cube", "size": "$side" },
        "out": { "op": "test.count", "in": "@box" })";
    project.write("g.procGraph",
                  graphOf(nodes, /*outputKeys=*/"", R"("inputs": { "side": { "type": "float", "default": 1 } })"));
    const auto runs = std::make_shared<std::atomic<int>>(0);
    const auto cookWithVersion = [&](int version, int side) {
        OwnNode node = countingNode(OwnNode::Kind::Mesh, runs);
        node.version = version;
        Session session(project.path());
        REQUIRE(session.addNode(node).ok());
        cookIn(session, "g", {{"side", side}});
    };

    cookWithVersion(1, 1);
    cookWithVersion(1, 2);
    cookWithVersion(1, 1);
    CHECK(*runs == 2);

    cookWithVersion(2, 1);
    CHECK(*runs == 3);
    CHECK(isServed(project, {{"side", 1}}));
    CHECK_FALSE(isServed(project, {{"side", 2}}));
}

TEST_CASE("moving a folder of called graphs reruns nothing") {
    const Project project;
    project.write("parts/wedge.obj", triangleOfHeight(1));
    project.write("parts/part_trim.mat", R"({ "color": "#ff0000" })");
    project.write("parts/part.procGraph", graphOf(R"(
        "wedge": { "op": "mesh.import", "file": "wedge.obj" },
        "out": { "op": "mesh.material", "in": "@wedge", "name": "trim" })"));
    writeCallerOfPart(project, "parts");
    const Json before = report(project, "cook g");

    project.run("mkdir library && mv parts library/pieces");
    writeCallerOfPart(project, "library/pieces");
    const Json after = report(project, "cook g");
    CHECK(isAllCached(after));
    CHECK(digestsIn(after) == digestsIn(before));
}

TEST_CASE("called graphs of one name in two folders keep their own materials") {
    const Project project;
    const std::string part = graphOf(R"(
        "box": { "op": "mesh.cube" },
        "out": { "op": "mesh.material", "in": "@box", "name": "trim" })");
    project.write("red/part.procGraph", part);
    project.write("red/part_trim.mat", R"({ "color": "#ff0000" })");
    project.write("blue/part.procGraph", part);
    project.write("blue/part_trim.mat", R"({ "color": "#0000ff" })");

    const Cooked cooked = project.cook(graphOf(R"(
        "red": { "op": "graph.call", "graph": "red/part.procGraph" },
        "blue": { "op": "graph.call", "graph": "blue/part.procGraph" },
        "out": { "op": "geo.merge", "in": ["@red", "@blue"] })"));
    REQUIRE(cooked.output().materials.size() == 2);
    CHECK(cooked.output().materials[0].color[0] == 1);
    CHECK(cooked.output().materials[1].color[2] == 1);
}

TEST_CASE("one graph that two links lead to takes the materials beside each link") {
    const Project project;
    project.write("library/part.procGraph", graphOf(R"(
        "box": { "op": "mesh.cube" },
        "out": { "op": "mesh.material", "in": "@box", "name": "trim" })"));
    for (const std::string color : {"red", "blue"}) {
        project.write(color + "/kiln.json", "{}");
        project.run("ln -s ../library " + color + "/shared");
        project.write(fmt::format("{0}/{0}.procGraph", color),
                      graphOf(R"("out": { "op": "graph.call", "graph": "shared/part.procGraph" })"));
    }
    project.write("red/materials/trim.mat", R"({ "color": "#ff0000" })");
    project.write("blue/materials/trim.mat", R"({ "color": "#0000ff" })");

    report(project, "cook red/red.procGraph blue/blue.procGraph --cache both");
    CHECK(project.library("both").find("red")->output("out")->materials.at(0).color[0] == 1);
    CHECK(project.library("both").find("blue")->output("out")->materials.at(0).color[2] == 1);
}

TEST_CASE("one graph that two links of one package lead to has its material once") {
    const Project project;
    project.write("library/part.procGraph", graphOf(R"(
        "box": { "op": "mesh.cube" },
        "out": { "op": "mesh.material", "in": "@box", "name": "trim" })"));
    project.write("library/part_trim.mat", R"({ "metallic": 1 })");
    project.run("ln -s library one && ln -s library other");

    const Cooked cooked = project.cook(graphOf(R"(
        "one": { "op": "graph.call", "graph": "one/part.procGraph" },
        "other": { "op": "graph.call", "graph": "other/part.procGraph" },
        "out": { "op": "geo.merge", "in": ["@one", "@other"] })"));
    CHECK(cooked.output().materials.size() == 1);
}

TEST_CASE("a cache and a lock file of release 1 still hold, also after a cook of another variant") {
    const Project project;
    std::filesystem::copy(sourcePath("tests/frozen/1-package"), project.path(),
                          std::filesystem::copy_options::recursive);

    report(project, "cook boxes -p side=3 --cache cache");
    for (const int side : {1, 2, 3}) {
        const auto asset = project.library("cache").find("boxes", {{"side", side}});
        REQUIRE_MESSAGE(asset, asset.error().message);
        CHECK(Surface(*frameOf(*asset, "box")).volume() == doctest::Approx(side * side * side));
    }

    // The keys and digests are those of release 1 only with the libraries that it was built with.
    const Json known = Json::parse(readFile(sourcePath("tests/cooker/digests_by_key.json")));
    if (known["libraries"] == versionsOfAllLibraries()) {
        CHECK(isAllCached(report(project, "cook --frozen --cache cache")));
        CHECK(report(project, "cook --frozen --force --cache cache")["ok"] == true);
    }
}

}  // namespace kiln::test
