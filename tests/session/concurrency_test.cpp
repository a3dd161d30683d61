// Tests sessions, checkouts and generators that work at the same time. `./dev races` runs these under ThreadSanitizer.
#include <fmt/printf.h>

#include <future>
#include <semaphore>
#include <thread>

#include "support/report.h"
#include "support/sessions.h"

namespace kiln::test {
namespace {

std::string pointCloudGraph() {
    const std::string nodes = R"x(
        "spots": { "op": "points.random", "count": "$count" },
        "out": { "op": "geo.set", "in": "@spots", "code": "position.y += $lift * fbm(position, 2)" })x";
    return graphOf(nodes, /*outputKeys=*/"", R"("inputs": {
        "count": { "type": "int", "default": 40000 }, "lift": { "type": "float", "default": 0 } })");
}

/// For each of several cooks, whether it succeeded. Every other cook needs about 8 MB.
std::vector<bool> cookSmallAndLarge(const Session& session) {
    std::vector<bool> succeeded;
    for (int round = 0; round < 6; ++round) {
        const int count = round % 2 == 0 ? 20'000 : 500'000;
        succeeded.push_back(session.cook("g", {{"count", count}, {"lift", round}}).ok);
    }
    return succeeded;
}

/// What each command makes of the checkout's graph, by the command's name.
std::map<std::string, std::string> resultsOfCommands(const Project& checkout, const std::filesystem::path& cache) {
    const std::string onCache = " --quiet --cache " + test::quoted(cache);
    checkout.run("rm -rf out");
    checkout.kiln("cook g -o out/cook" + onCache);
    checkout.kiln("sweep g -o out/sweep --sheet out/sheet.png" + onCache);
    checkout.kiln("export g --as gltf -o out/export" + onCache);
    checkout.kiln("pack g -o out/g.kpack" + onCache);
    checkout.kiln("preview g --width 32 --height 32 -o out/g.png" + onCache);
    return {
        {"cook", checkout.read("out/cook/g/out.glb")},   {"sweep", checkout.read("out/sheet.png")},
        {"export", checkout.read("out/export/g/g.glb")}, {"pack", checkout.read("out/g.kpack")},
        {"preview", checkout.read("out/g.png")},         {"inspect", checkout.kiln("inspect g --csv" + onCache).out}};
}

std::size_t pointsShownBy(const runtime::Generator& generator) { return generator.layers()[0].frame->points.rows; }

void updateUntilItShows(runtime::Generator& generator, std::size_t points) {
    for (int tick = 0; tick < 3000 && pointsShownBy(generator) != points; ++tick) {
        generator.update(0);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    REQUIRE(pointsShownBy(generator) == points);
}

}  // namespace

TEST_CASE("two sessions with different limits and caches work at once") {
    const Project project;
    project.write("g.procGraph", pointCloudGraph());
    const Session tight(project.path(), {.cache = project.path("tight"), .threads = 1, .maxMemory = 4 << 20});
    const Session roomy(project.path(), {.cache = project.path("roomy"), .threads = 3});

    auto inTight = std::async(std::launch::async, cookSmallAndLarge, std::cref(tight));
    auto inRoomy = std::async(std::launch::async, cookSmallAndLarge, std::cref(roomy));
    CHECK(inTight.get() == std::vector<bool>{true, false, true, false, true, false});
    CHECK(inRoomy.get() == std::vector<bool>(6, true));
    CHECK(project.library("tight").variants("g")->size() == 3);
    CHECK(project.library("roomy").variants("g")->size() == 6);
}

TEST_CASE("one session sweeps on two threads at once, to the digests of single cooks") {
    const Project project;
    project.write("g.procGraph", pointCloudGraph());
    std::vector<runtime::Params> variants(24);
    for (int index = 0; index < 24; ++index) {
        variants[index] = {{"lift", index}, {"count", 40'000 + index % 3}};
    }

    const Session session(project.path(), {.threads = 4});
    auto other = std::async(std::launch::async, [&] { return session.sweep("g", variants); });
    const std::vector<CookedVariant> first = session.sweep("g", variants);
    const std::vector<CookedVariant> second = other.get();

    const Session alone(project.path(), {.cache = project.path("alone"), .threads = 1, .keptMemory = 0});
    for (std::size_t index = 0; index < variants.size(); ++index) {
        const std::string digest = cookIn(alone, "g", variants[index]).digest;
        CHECK(first[index].digest == digest);
        CHECK(second[index].digest == digest);
    }
}

TEST_CASE("a folder is read and planned on several threads, to the results and errors of one") {
    const Project project;
    project.write("kiln.json", "{}");
    project.write("parts/box.procGraph", graphOf(R"(
        "box": { "op": "mesh.cube" },
        "out": { "op": "mesh.material", "in": "@box", "name": "trim" })"));
    project.write("parts/box_trim.mat", R"({ "metallic": 1 })");
    for (int index = 0; index < 40; ++index) {
        project.write(fmt::format("sound/g{}.procGraph", index), graphOf(fmt::sprintf(R"(
            "part": { "op": "graph.call", "graph": "parts.box" },
            "out": { "op": "geo.set", "in": "@part", "code": "position.x += %d" })",
                                                                                      index)));
        const std::string callOfNext =
            fmt::sprintf(R"("out": { "op": "graph.call", "graph": "cycle.g%d" })", (index + 1) % 40);
        project.write(fmt::format("cycle/g{}.procGraph", index), graphOf(callOfNext));
    }

    const Session one(project.path(), {.cache = project.path("one"), .threads = 1});
    const Session four(project.path(), {.cache = project.path("four"), .threads = 4});
    const CookRequest sound{.selection = {.graphs = {"sound"}}};
    const Report expected = one.cook(sound);
    const Report found = four.cook(sound);
    REQUIRE_MESSAGE(found.ok(), printedMessages(found.messages));
    REQUIRE(found.variants.size() == 40);
    for (std::size_t index = 0; index < found.variants.size(); ++index) {
        CHECK(found.variants[index].digest == expected.variants.at(index).digest);
    }

    const Selection cycle{.graphs = {"cycle"}};
    CHECK_FALSE(one.check(cycle).ok());
    CHECK(printedMessages(four.check(cycle).messages) == printedMessages(one.check(cycle).messages));
}

TEST_CASE("a generator shows a finished cook until the one for the slider's new place is ready") {
    const Project project;
    project.write("g.procGraph", pointCloudGraph());
    const Session session(project.path());
    cookIn(session, "g", {{"count", 1}});

    std::counting_semaphore<> allowedCooks(0);
    runtime::GeneratorOptions options{.params = {{"count", 1}}, .unbaked = runtime::Unbaked::Cook};
    options.cookAsset = [&, hook = session.hook()](const std::string& asset, const runtime::Params& params) {
        // The limit only keeps a failing test from hanging.
        static_cast<void>(allowedCooks.try_acquire_for(std::chrono::seconds(60)));
        return hook(asset, params);
    };
    auto generator = runtime::Generator::create(project.library(), "g", options);
    REQUIRE(generator);

    REQUIRE(generator->setParams({{"count", 2}}));
    REQUIRE(generator->setParams({{"count", 3}}));
    allowedCooks.release();
    updateUntilItShows(*generator, 2);
    allowedCooks.release();
    updateUntilItShows(*generator, 3);
}

TEST_CASE("an exception that no node caused fails its variant, and the others go on") {
    const Project project;
    project.write("g.procGraph", pointCloudGraph());
    const Session session(project.path(), {.threads = 1});

    std::atomic<bool> hasThrown = false;
    const auto throwOnce = [&](const Progress& progress) {
        if (progress.total > 0 && !hasThrown.exchange(true)) {
            throw std::runtime_error("the host failed");
        }
    };
    const std::vector<runtime::Params> variants{{{"count", 1}}, {{"count", 2}}, {{"count", 3}}};
    const std::vector<CookedVariant> swept = session.sweep("g", variants, {.onProgress = throwOnce});

    CHECK_FALSE(swept[0].ok);
    CHECK_SAYS(printedMessages(swept[0].messages), "the host failed");
    CHECK(swept[1].ok);
    CHECK(swept[2].ok);
    CHECK(project.library().variants("g")->size() == 2);
}

TEST_CASE("a cook's handle opens what it made, after another has moved the head") {
    const Project project;
    project.write("g.procGraph", graphOf(R"("out": { "op": "points.random", "count": 3 })"));
    const CookedVariant first = cookIn(Session(project.path()), "g");
    project.write("g.procGraph", graphOf(R"("out": { "op": "points.random", "count": 5 })"));
    cookIn(Session(project.path()), "g");

    CHECK(frameOf(*project.library().find("g"), "out")->points.rows == 5);
    CHECK(frameOf(*first.load(), "out")->points.rows == 3);
    CHECK(first.load()->digest() == first.digest);
}

TEST_CASE("two checkouts with different sources on one cache each get their own asset from every command") {
    const Project ours;
    const Project theirs;
    ours.write("g.procGraph", graphOf(R"("out": { "op": "mesh.cube" })"));
    theirs.write("g.procGraph", graphOf(R"("out": { "op": "mesh.octahedron" })"));
    const auto oursAlone = resultsOfCommands(ours, ours.path("own"));
    const auto theirsAlone = resultsOfCommands(theirs, theirs.path("own"));
    for (const auto& [command, result] : oursAlone) {
        REQUIRE_MESSAGE(result != theirsAlone.at(command), command);
    }

    // Beside the commands, a session in each checkout moves the head back and forth as fast as it can.
    const std::filesystem::path shared = ours.path("shared");
    const std::jthread mover([&](const std::stop_token& finished) {
        const Session inOurs(ours.path(), {.cache = shared, .threads = 1});
        const Session inTheirs(theirs.path(), {.cache = shared, .threads = 1});
        while (!finished.stop_requested()) {
            inOurs.cook("g");
            inTheirs.cook("g");
        }
    });
    for (int round = 0; round < 6; ++round) {
        auto theirResults = std::async(std::launch::async, resultsOfCommands, std::cref(theirs), shared);
        CHECK((resultsOfCommands(ours, shared) == oursAlone));
        CHECK((theirResults.get() == theirsAlone));
    }
}

}  // namespace kiln::test
