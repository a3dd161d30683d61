// Tests `--node`, the cost of each node in reports, and `--trace`.
#include <set>

#include "support/report.h"

namespace kiln::test {
namespace {

std::size_t csvRowsOfNode(const Project& project, const std::string& nodeAndFlags) {
    const Run run = project.kiln("inspect g --csv --node " + nodeAndFlags);
    REQUIRE_MESSAGE(run.status == 0, run.err);
    return static_cast<std::size_t>(std::count(run.out.begin(), run.out.end(), '\n')) - 1;
}

}  // namespace

TEST_CASE("--node shows any node's value, also inside a call and where no output needs it") {
    const Project project;
    project.write("part.procGraph", R"({ "procGraph": 1,
        "nodes": { "few": { "op": "points.random", "count": 3 }, "box": { "op": "mesh.cube" } },
        "outputs": { "dots": { "from": "@few" }, "solid": { "from": "@box" } } })");
    project.write("g.procGraph", graphOf(R"(
        "unused": { "op": "points.random", "count": 7 },
        "ring": { "op": "path.circle", "segments": 9 },
        "growing": { "op": "points.random", "count": "int(time) + 1" },
        "part": { "op": "graph.call", "graph": "part.procGraph" },
        "out": { "op": "mesh.octahedron" })",
                                         /*outputKeys=*/"", timelineOf(1, 5)));
    const std::string published = digestsIn(report(project, "cook g")).at(0);

    CHECK(csvRowsOfNode(project, "unused") == 7);
    CHECK(csvRowsOfNode(project, "ring") == 9);
    CHECK(csvRowsOfNode(project, "growing --frame 3") == 4);
    CHECK(csvRowsOfNode(project, "part/few") == 3);
    CHECK(csvRowsOfNode(project, "part.solid") == 24);
    CHECK_SAYS(project.kiln("inspect g --node part").err, "`part.dots` or `part.solid`");
    CHECK_SAYS(project.kiln("inspect g --node unusd").err, "did you mean `unused`?");

    report(project, "preview g --width 48 --height 48 --node part/box -o box.png");
    report(project, "preview g --width 48 --height 48 -o whole.png");
    CHECK(project.read("box.png") != project.read("whole.png"));
    CHECK(project.library().find("g")->digest() == published);
}

TEST_CASE("--node shows the value of every op") {
    const Json golden = Json::parse(readFile(sourcePath("tests/cooker/golden/ops.json")));
    Json nodes = golden["nodes"];
    for (const auto& [entry, known] : golden["ops"].items()) {
        const std::string op = entry.substr(0, entry.find(' '));
        const std::string name = "of_" + replaceAll(op, ".", "_");
        nodes[name] = known["ports"];
        nodes[name]["op"] = op;
    }
    nodes["out"] = {{"op", "mesh.cube"}};
    const std::string members = nodes.dump();

    const Project project;
    std::filesystem::copy(sourcePath("tests/cooker/golden"), project.path());
    project.write("g.procGraph", graphOf(members.substr(1, members.size() - 2), /*outputKeys=*/"", timelineOf(24, 6)));
    for (const auto& [name, node] : nodes.items()) {
        const Run run = project.kiln("inspect g --node " + name);
        CHECK_MESSAGE(run.status == 0, name, ": ", run.err);
    }
}

TEST_CASE("a report has each node's time and peak memory, and a trace has its span") {
    const Project project;
    project.write("g.procGraph", graphOf(R"(
        "spots": { "op": "points.random", "count": 100000 },
        "out": { "op": "geo.set", "in": "@spots", "code": "position.y += 1" })"));
    const Json costs = report(project, "cook g --trace trace.json")["assets"][0]["nodes"]["costs"];

    // The second node writes one float for each point, and shares the other columns with the first.
    constexpr double columnBytes = 100'000 * 4;
    CHECK(costs["spots"]["peak_bytes"] >= 3 * columnBytes);
    CHECK(costs["out"]["peak_bytes"].get<double>() == doctest::Approx(columnBytes).epsilon(0.01));
    CHECK(costs["spots"]["seconds"] > 0);

    std::map<std::string, Json> nodeSpans;
    std::set<std::string> categories;
    const Json trace = Json::parse(project.read("trace.json"));
    for (const Json& event : trace["traceEvents"]) {
        CHECK(event["ph"] == "X");
        categories.insert(event["cat"].get<std::string>());
        if (event["cat"] == "node") {
            nodeSpans[event["name"]] = event;
        }
    }
    CHECK(categories == std::set<std::string>{"bake", "cache", "node", "plan", "publish"});
    const double spotsEnd = nodeSpans["spots"]["ts"].get<double>() + nodeSpans["spots"]["dur"].get<double>();
    CHECK(nodeSpans["out"]["ts"] >= spotsEnd - 1);
}

}  // namespace kiln::test
