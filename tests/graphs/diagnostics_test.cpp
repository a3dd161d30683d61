// Tests that mistakes in graphs and in their code are reported at the right place, with advice.
#include <fmt/core.h>
#include <fmt/printf.h>

#include "support/project.h"

namespace kiln::test {

TEST_CASE("one run reports every error, each with its place and a suggestion") {
    const std::string errors = Project().errors(R"x({
"procGraph": 1,
"inputs": { "size": { "type": "float", "default": 9, "max": 4 } },
"nodes": {
"ball": { "op": "mesh.sphere", "raduis": 2, "segments": 1 },
"box": { "op": "mesh.cbue" },
"moved": { "op": "geo.set", "in": "@bal", "code": "position += $sise * nosie(position)" },
"spots": { "op": "points.random", "count": true },
"red": { "op": "mesh.material", "in": "@spots", "name": "red" },
"a": { "op": "geo.set", "in": "@b" }, "b": { "op": "geo.set", "in": "@c" }, "c": { "op": "geo.set", "in": "@a" }
},
"outputs": { "out": { "from": "@moved" } } })x");

    const std::vector<std::string> expectedParts{
        "g.procGraph:3:51: error: `size` is 9, which is out of range",
        ":5:32: error: `mesh.sphere` has no port `raduis`",
        "did you mean `radius`?",
        ":5:57: error: `segments` is 1",
        ":6:16: error: there is no op",
        "did you mean `mesh.cube`?",
        ":7:35: error: there is no node `bal`",
        "did you mean `ball`?",
        ":7:64: error: there is no input `sise`",
        ":7:72: error: there is no function `nosie`",
        "did you mean `noise`?",
        ":8:44: error: `count` has the type int",
        ":9:39: error: `in` takes a mesh or instances, but `@spots` is points",
        "a -> b -> c -> a",
    };
    for (const std::string& part : expectedParts) {
        CHECK_SAYS(errors, part);
    }
}

TEST_CASE("bad JSON is placed and explained") {
    const Project project;
    CHECK_SAYS(project.errors("{\n \"procGraph\": 1\n \"nodes\": {} }"), ":3:2: error: bad JSON");
    CHECK_SAYS(project.errors("{ \u201CprocGraph\u201D: 1 }"), "curly quotes");
    CHECK_SAYS(project.errors("{ \"procGraph\": 1,\n\"nodes\": {"), "bracket on line 2");
    CHECK_SAYS(project.errors(""), "empty");
    CHECK_SAYS(project.errors("{ /* open"), "never closed");
    CHECK_SAYS(project.errors("[,]"), "bad JSON");
    CHECK_SAYS(project.errors("{\"a\": 1e999}"), "bad JSON");
    CHECK_SAYS(project.errors("version https://git-lfs.github.com/spec/v1\n"), "Git LFS");
    CHECK_SAYS(project.errors("{\n<<<<<<< HEAD\n"), ":2:1: error: the file holds merge conflict markers");
    CHECK_SAYS(project.errors("{ \"doc\": \"caf\xE9\" }"), "UTF-8");
    CHECK_SAYS(project.errors(R"({ "procGraph": 2 })"), "newer Kiln");
    CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "mesh.cube", "size": 1, "size": 2 })")),
               "duplicate key `size`");
}

TEST_CASE("columns count characters, also past escapes and accents") {
    const std::string nodes =
        R"("é": { "op": "mesh.cube" }, "out": { "op": "geo.set", "in": "@é", "code": "let é = 1\n\u0073ize = oops" })";
    CHECK_SAYS(Project().errors(graphOf(nodes)), ":2:109: error: there is no attribute or name `oops`");
}

TEST_CASE("mistakes in code say what to fix") {
    const Project project;
    constexpr const char* nodes = R"(
        "p": { "op": "points.random" },
        "out": { "op": "geo.set", "in": "@p", "code": "%s" })";
    const std::string graphKeys = R"(
        "inputs": { "kind": { "type": "enum", "choices": ["small", "large"], "default": "small" } },
        "define": "let half = 0.5")";

    const std::vector<Refusal> refusals{
        {"size = positon.x", "did you mean `position`?"},
        {"heat += 1", "no attribute or name `heat`"},
        {"position = uv", "expected a vec3, not a vec2"},
        {"position = position + uv", "cannot combine a vec3 with a vec2"},
        {"size = uv.z", "a vec2 has no `.z`"},
        {"size = 1 ? 2 : 3", "expected a bool"},
        {"size = true + 1", "float(...)"},
        {"size = mix(1, 2)", "it is `mix(a, b, t)`"},
        {"index = 3", "read-only"},
        {"half = 3", "read-only"},
        {"position.xx = uv", "twice"},
        {"size = $kind == 'smal' ? 1 : 2", "did you mean `small`?"},
        {"size = kind", "did you mean the input `$kind`?"},
        {"size = 0,5", "decimals take a point"},
        {"size = 2.0 ^ 3", "pow(x, y)"},
        {"size = (1 + 2", "expected `)`"},
        {"float x = 1", "let x"},
        {"if (id > 1) size = 2", "condition ? a : b"},
        {"color = #ff0000", "quotes"},
        {"size = 99999999999", "does not fit"},
        {"size = 0.5 - 2147483648", "does not fit"},
        {"size = 1 /* open", "never closed"},
        {"size =\u00A01", "no-break space"},
        {"size = exp(1000)", "`size` of element 0 is infinite"},
        {"size = " + std::string(300, '(') + "1" + std::string(300, ')'), "the limit is 200"},
    };
    for (const auto& [code, message] : refusals) {
        const std::string graph = graphOf(fmt::sprintf(nodes, code), /*outputKeys=*/"", graphKeys);
        CHECK_SAYS(project.errors(graph), message);
    }
}

TEST_CASE("mistakes in definitions, timelines and outputs") {
    const Project project;
    const std::string cube = R"("out": { "op": "mesh.cube" })";
    CHECK_SAYS(project.errors(graphOf(cube, /*outputKeys=*/"", R"x("define": ["fn a(x) = b(x)", "fn b(x) = a(x)"])x")),
               "a -> b -> a");
    CHECK_SAYS(project.errors(graphOf(cube, /*outputKeys=*/"", R"("define": "let unused = oops")")), "`oops`");
    CHECK_SAYS(project.errors(graphOf(cube, /*outputKeys=*/"", timelineOf(30, 100001))), "100000");
    CHECK_SAYS(project.errors(graphOf(cube, R"("draw": "streak")")), "`draw` is for points");
    CHECK_SAYS(project.errors(graphOf(cube, R"("keep": ["colour"])")), "did you mean `color`?");
    CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "mesh.cube", "size": "1 + time" })")), "no `timeline`");
    CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "mesh.sphere", "radius": "1 - 3" })")), "`radius` is -2");
    CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "particles.simulate", "burst": "frame" })")),
               "`burst` is fixed");
    CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "geo.realize" })")), "needs the port `in`");
    CHECK_SAYS(project.errors(graphOf(cube, /*outputKeys=*/"", R"("inputs": { "n": { "type": "int" } })")), "-p n=");

    const std::string outputNamedAsPath =
        R"({ "procGraph": 1, "nodes": { "a": { "op": "mesh.cube" } }, "outputs": { "../x": { "from": "@a" } } })";
    CHECK_SAYS(project.errors(outputNamedAsPath), "cannot name an output");
}

TEST_CASE("limits are refused by name") {
    const Project project;
    CHECK_SAYS(project.errors(std::string(5000, '[')), "the limit is 200");

    std::string nestedLists = "let a0 = [1]";
    for (int depth = 1; depth < 300; ++depth) {
        nestedLists += fmt::format("; let a{} = [a{}]", depth, depth - 1);
    }

    constexpr const char* nodes = R"(
        "p": { "op": "points.grid" },
        "out": { "op": "geo.set", "in": "@p", "code": "%s" })";
    CHECK_SAYS(project.errors(graphOf(fmt::sprintf(nodes, nestedLists))), "the limit is 200");

    CHECK_SAYS(project.errors(std::string(std::size_t{16} << 20U, ' ')), "16 MiB");
    CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "mesh.grid", "cells": 1e9 })")), "--max-memory");
    CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "mesh.octahedron", "subdivisions": 30 })")), "--max-memory");
}

TEST_CASE("a long chain of nodes and a long sum need no deep stack") {
    std::string nodes = R"("n0": { "op": "points.random", "count": 1, "size": 0 })";
    std::string sum = "0";
    for (int link = 1; link <= 5000; ++link) {
        nodes +=
            fmt::sprintf(R"(,"n%d": { "op": "geo.transform", "translate": [1, 0, 0], "in": "@n%d" })", link, link - 1);
        sum += " + position.x";
    }

    nodes += fmt::sprintf(R"(, "out": { "op": "geo.set", "in": "@n5000", "code": "size = %s" })", sum);

    const auto frame = cookNodes(nodes);
    CHECK(frame->points.floats("size")[0] == 25e6F);
}

}  // namespace kiln::test
