// Tests `kiln sweep` over lists and ranges of values.
#include "support/report.h"

namespace kiln::test {
namespace {

/// Only the input `rings` reaches the node `ball`, so variants that differ in the others share that node.
void writeMovedBallGraph(const Project& project) {
    const std::string nodes = R"(
        "ball": { "op": "mesh.sphere", "rings": "$rings" },
        "out": { "op": "geo.transform", "in": "@ball", "translate": "$at + $lift" })";
    const std::string inputs = R"("inputs": {
        "rings": { "type": "int", "default": 4 },
        "lift": { "type": "float", "default": 0, "max": 9 },
        "at": { "type": "vec3", "default": 0 },
        "label": { "type": "string", "default": "" } })";
    project.write("g.procGraph", graphOf(nodes, /*outputKeys=*/"", inputs));
}

}  // namespace

TEST_CASE("a sweep cooks the product of lists and ranges, and shares what it can") {
    const Project project;
    writeMovedBallGraph(project);
    const Json assets =
        report(project, "sweep g.procGraph --vary rings=3,5..6 --vary lift=-0.1..0.2:0.1 -p label=x -o out")["assets"];
    REQUIRE(assets.size() == 12);
    CHECK(assets[7]["params"]["rings"] == 5);
    CHECK(assets[7]["params"]["lift"] == 0.2);
    CHECK(assets[4]["nodes"]["cooked"] == Json{"ball", "out"});
    CHECK(assets[5]["nodes"]["cooked"] == Json{"out"});
    CHECK(assets[5]["outputs"]["out"]["files"][0] == "out/g/lift=0,rings=5/out.glb");

    const Json alone = report(project, "cook g.procGraph -p rings=5 -p lift=0.2 --cache alone");
    CHECK(assets[7]["digest"] == alone["assets"][0]["digest"]);
    CHECK(project.filesIn("out/g").size() == 24);
    CHECK(report(project, "sweep g.procGraph --vary rings=3,3.2,4,3")["assets"].size() == 2);

    report(project, "sweep g.procGraph --vary at=[1,2,3],0 --vary label=../../x -o named");
    CHECK(project.has("named/g/at=[1,2,3],label=..%2F..%2Fx/out.glb"));
}

TEST_CASE("one failed variant fails the sweep, after the others have finished") {
    const Project project;
    writeMovedBallGraph(project);
    const Run run = project.kiln("sweep g.procGraph --vary rings=1..3 -o out --json");
    CHECK(run.status == 1);
    CHECK_SAYS(run.err, "rings=1)");
    CHECK(Json::parse(run.out)["assets"].size() == 2);
    CHECK(project.filesIn("out/g").size() == 4);

    const std::vector<Refusal> refusals{
        {"rings=5..3", "never reaches"},
        {"rings=1..x", "not made of numbers"},
        {"rings=2..4:0.5", "whole numbers"},
        {"lift=8..10", "out of range"},
        {"ring=1", "did you mean `rings`?"},
        {"rings=2..2000000000", "1,000,000"},
        {"rings=2..2000 --vary lift=0..1:0.001", "1,000,000"},
    };
    for (const auto& [variation, message] : refusals) {
        const Run bad = project.kiln("sweep g.procGraph --vary " + variation);
        CHECK(bad.status == 1);
        CHECK_SAYS(bad.err, message);
    }
    CHECK(project.kiln("sweep g.procGraph --vary rings=2 --vary rings=3").status == 2);
}

}  // namespace kiln::test
