// Tests that a session runs only what is downstream of a change, and that doing so never changes a result.
#include <fmt/printf.h>

#include <random>

#include "support/sessions.h"

namespace kiln::test {
namespace {

constexpr const char* liftAndWidthInputs = R"("inputs": {
    "lift": { "type": "float", "default": 0 }, "width": { "type": "float", "default": 1 } })";

std::string paintedBallGraph(const std::string& lastCode = "position.y += $lift") {
    const std::string nodes = fmt::sprintf(R"(
        "ball": { "op": "mesh.sphere", "radius": "$width" },
        "painted": { "op": "mesh.material", "in": "@ball", "name": "paint" },
        "out": { "op": "geo.set", "in": "@painted", "code": "%s" })",
                                           lastCode);
    return graphOf(nodes, /*outputKeys=*/"", liftAndWidthInputs);
}

std::string fountainGraph() {
    const std::string nodes = R"x(
        "moving": { "op": "particles.simulate", "rate": 200, "birth": "velocity = vec3(rand(id), $width, 0)" },
        "out": { "op": "geo.set", "in": "@moving", "code": "position.y += $lift" })x";
    return graphOf(nodes, R"("material": "paint")", std::string(liftAndWidthInputs) + "," + timelineOf(24, 8));
}

std::string digestOfCleanCook(const Project& project, const std::string& graph, const runtime::Params& params) {
    const ScratchFolder emptyCache;
    const Session fresh(project.path(), {.cache = emptyCache.path, .keptMemory = 0});
    return cookIn(fresh, graph, params).digest;
}

/// A project with a called graph, a module, an imported file, a cooked texture and a simulation. Each part has a
/// number that an edit can change.
class EditedProject {
public:
    static constexpr std::size_t partCount = 9;

    EditedProject() { save(); }

    void edit(std::size_t part, int value) {
        numbers_.at(part) = value;
        save();
    }

    Project project;

private:
    void save() const {
        project.write("shapes.module", fmt::sprintf("let bulge = 0.%d", 1 + numbers_[0]));
        project.write("wedge.obj", fmt::sprintf("v 0 0 0\nv 1 0 0\nv 0 %d 0\nf 1 2 3\n", 1 + numbers_[1]));
        project.write(
            "g_paint.mat",
            fmt::sprintf(R"({ "roughness": 0.%d, "color_texture": { "graph": "tile.procGraph" } })", numbers_[2]));
        project.write("tile.procGraph", graphOf(fmt::sprintf(R"x("out": { "op": "image.make", "size": 4,
            "code": "color = vec4(uv, 0.%d, 1)" })x",
                                                             numbers_[3])));
        project.write("part.procGraph", graphOf(fmt::sprintf(R"x(
            "box": { "op": "mesh.cube", "size": "vec3($side, %d, 1)" },
            "out": { "op": "mesh.material", "in": "@box", "name": "trim" })x",
                                                             1 + numbers_[4]),
                                                /*outputKeys=*/"", R"("inputs": { "side": { "type": "float" } })"));
        project.write("part_trim.mat", fmt::sprintf(R"({ "metallic": 0.%d })", numbers_[5]));
        project.write("g.procGraph", fmt::sprintf(R"({ "procGraph": 1, "imports": ["shapes.module"], %s,
          "timeline": { "fps": %d, "frames": %d },
          "nodes": {
            "part": { "op": "graph.call", "graph": "part.procGraph", "with": { "side": "$width" } },
            "wedge": { "op": "mesh.import", "file": "wedge.obj" },
            "painted": { "op": "mesh.material", "in": "@wedge", "name": "paint" },
            "both": { "op": "geo.merge", "in": ["@part", "@painted"] },
            "model": { "op": "geo.set", "in": "@both", "code": "position.y += $lift * bulge" },
            "swaying": { "op": "geo.set", "in": "@part", "code": "position.x += time" },
            "moving": { "op": "particles.simulate", "from": "@swaying", "rate": 90, "birth": "velocity.y = %d",
                        "substeps": 2 },
            "lifted": { "op": "geo.set", "in": "@moving", "code": "position.y += $lift" } },
          "outputs": { "model": { "from": "@model" }, "swaying": { "from": "@swaying" },
                       "drops": { "from": "@lifted", "material": "paint" } } })",
                                                  liftAndWidthInputs, 10 + numbers_[6], 3 + numbers_[7], numbers_[8]));
    }

    std::array<int, partCount> numbers_{};
};

void checkRandomEditsAgainstCleanCooks(const SessionOptions& options, unsigned seed) {
    EditedProject edited;
    const Session session(edited.project.path(), options);
    std::mt19937 random(seed);
    runtime::Params params;
    for (int round = 0; round < 120; ++round) {
        CAPTURE(round);
        // There are few values, so that old states come back and meet what was kept of them.
        const int value = static_cast<int>(random() % 3);
        const std::size_t choice = random() % (EditedProject::partCount + 3);
        if (choice < EditedProject::partCount) {
            edited.edit(choice, value);
        } else if (choice == EditedProject::partCount) {
            params["lift"] = value;
        } else if (choice == EditedProject::partCount + 1) {
            params["width"] = value + 1;
        } else {
            std::filesystem::remove_all(edited.project.path(".kiln"));
        }
        REQUIRE(cookIn(session, "g", params).digest == digestOfCleanCook(edited.project, "g", params));
    }
}

}  // namespace

TEST_CASE("after a new parameter value or an edit, a session runs only what is downstream") {
    const Project project;
    project.write("g.procGraph", paintedBallGraph());
    const Session session(project.path());

    CHECK(nodesRunFor(cookIn(session, "g")) == Names{"ball", "out", "painted"});
    CHECK(nodesRunFor(cookIn(session, "g", {{"lift", 2}})) == Names{"out"});
    CHECK(nodesRunFor(cookIn(session, "g", {{"width", 2}})) == Names{"ball", "out", "painted"});

    project.write("g.procGraph", paintedBallGraph("position.x += 1"));
    CHECK(nodesRunFor(cookIn(session, "g")) == Names{"out"});
}

TEST_CASE("a material edit reruns no node, in a model or in an effect") {
    for (const std::string& graph : {paintedBallGraph(), fountainGraph()}) {
        const Project project;
        project.write("g.procGraph", graph);
        const Session session(project.path());
        const CookedVariant grey = cookIn(session, "g");

        project.write("g_paint.mat", R"({ "color": "#ff0000" })");
        const CookedVariant red = cookIn(session, "g");
        CHECK(nodesRunFor(red).empty());
        CHECK(red.digest != grey.digest);
        CHECK(red.outputs.at(0).output.materials.at(0).color[0] == 1);
        CHECK(red.digest == digestOfCleanCook(project, "g", {}));
    }
}

TEST_CASE("a change after a simulation replays its frames") {
    const Project project;
    project.write("g.procGraph", fountainGraph());
    const Session session(project.path());
    cookIn(session, "g");

    const CookedVariant lifted = cookIn(session, "g", {{"lift", 1}});
    CHECK(nodesRunFor(lifted) == Names{"out"});
    CHECK(lifted.digest == digestOfCleanCook(project, "g", {{"lift", 1}}));
}

TEST_CASE("a kept value brings the warnings of the nodes that made it") {
    const Project project;
    project.write("lines.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nl 1 2\n");
    const std::string nodes = R"(
        "model": { "op": "mesh.import", "file": "lines.obj" },
        "moved": { "op": "geo.set", "in": "@model", "code": "position.x += 1" },
        "out": { "op": "geo.set", "in": "@moved", "code": "position.y += $lift" })";
    project.write("g.procGraph", graphOf(nodes, /*outputKeys=*/"", liftAndWidthInputs));
    const Session session(project.path());
    CHECK_SAYS(printedMessages(cookIn(session, "g").messages), "the import leaves out");

    const CookedVariant again = cookIn(session, "g", {{"lift", 1}});
    CHECK(nodesRunFor(again) == Names{"out"});
    CHECK_SAYS(printedMessages(again.messages), "the import leaves out");
}

TEST_CASE("kept values give way to work that needs their memory") {
    const Project project;
    const std::string nodes = R"x("out": { "op": "points.random", "count": "int($width)", "seed": "int($lift)" })x";
    project.write("g.procGraph", graphOf(nodes, /*outputKeys=*/"", liftAndWidthInputs));

    // A million points take 16 MB, so a few cooks fill the limit with kept values.
    constexpr std::uint64_t limit = 64 << 20;
    const Session session(project.path(), {.maxMemory = limit, .keptMemory = limit});
    for (int seed = 0; seed < 8; ++seed) {
        CHECK(session.cook("g", {{"width", 1e6}, {"lift", seed}}).ok);
    }
}

TEST_CASE("random edits in one long session always give the digest of a clean cook") {
    checkRandomEditsAgainstCleanCooks({}, 1);
    // This budget holds only a few values, so they are dropped all the time.
    checkRandomEditsAgainstCleanCooks({.keptMemory = 40'000}, 2);
}

TEST_CASE("a sweep of several batches runs shared nodes once") {
    const Project project;
    const std::string nodes = R"(
        "spots": { "op": "points.random", "count": 2 },
        "counted": { "op": "test.count", "in": "@spots", "salt": "$width" },
        "out": { "op": "geo.set", "in": "@counted", "code": "position.y += $lift" })";
    project.write("g.procGraph", graphOf(nodes, /*outputKeys=*/"", liftAndWidthInputs));
    const auto runs = std::make_shared<std::atomic<int>>(0);
    Session session(project.path(), {.keptMemory = 0});
    REQUIRE(session.addNode(countingNode(OwnNode::Kind::Points, runs)).ok());

    // The second width comes only once in each batch of 2,048.
    std::vector<runtime::Params> variants;
    for (int index = 0; index < 2100; ++index) {
        const int width = index % 2048 == 7 ? 2 : 1;
        variants.push_back({{"lift", index}, {"width", width}});
    }
    for (const CookedVariant& cooked : session.sweep("g", variants)) {
        REQUIRE(cooked.ok);
    }
    CHECK(*runs == 2);
}

TEST_CASE("a sweep plays a shared simulation once") {
    const Project project;
    const std::string counted =
        R"("counted": { "op": "test.count", "in": "@moving" }, "out": { "op": "geo.set", "in": "@counted")";
    project.write("g.procGraph", replaceAll(fountainGraph(), R"("out": { "op": "geo.set", "in": "@moving")", counted));
    const auto runs = std::make_shared<std::atomic<int>>(0);
    Session session(project.path(), {.threads = 3, .keptMemory = 0});
    REQUIRE(session.addNode(countingNode(OwnNode::Kind::Points, runs)).ok());

    const std::vector<runtime::Params> variants{{{"lift", 1}}, {{"lift", 2}}, {{"lift", 3}}, {{"lift", 4}}};
    const std::vector<CookedVariant> swept = session.sweep("g", variants);
    constexpr int frames = 8;
    CHECK(*runs == frames);

    std::filesystem::remove_all(project.path(".kiln"));
    CHECK(swept.back().digest == cookIn(session, "g", variants.back()).digest);
}

}  // namespace kiln::test
