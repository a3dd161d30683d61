// Tests that ids stay unique through long chains of merges, and stay with their elements from frame to frame.
#include <fmt/printf.h>

#include <map>
#include <set>

#include "support/project.h"

namespace kiln::test {
namespace {

/// Merges the node `m0` with `extras` single points, `length` times over. The result is the node `last`.
std::string chainOfMerges(int length, int extras = 1) {
    std::string others;
    for (int extra = 0; extra < extras; ++extra) {
        others += R"(, "@extra")";
    }

    std::string nodes = R"("extra": { "op": "points.random", "count": 1 },)";
    for (int link = 1; link <= length; ++link) {
        const std::string name = link == length ? "last" : fmt::sprintf("m%d", link);
        nodes += fmt::sprintf(R"("%s": { "op": "geo.merge", "in": ["@m%d"%s] },)", name, link - 1, others);
    }
    return nodes;
}

const std::string lastAsOut = R"("out": { "op": "geo.transform", "in": "@last" })";

std::size_t distinctIdsIn(const runtime::Table& table) {
    const auto ids = table.ints("id");
    return std::set(ids.begin(), ids.end()).size();
}

/// Checks that each element with a `tag` above 0 has one id in all frames, and that no other ever has that id.
void checkIdsFollowTags(const Cooked& cooked, std::size_t leastTags) {
    std::map<std::int32_t, std::int32_t> idOfTag;
    std::map<std::int32_t, std::int32_t> tagOfId;
    std::size_t changes = 0;
    for (std::size_t index = 0; index < cooked.output().frames; ++index) {
        const auto frame = cooked.frame(index);
        const auto ids = frame->points.ints("id");
        const auto tags = frame->points.ints("tag");
        for (std::size_t row = 0; row < ids.size(); ++row) {
            tagOfId.try_emplace(ids[row], tags[row]);
            idOfTag.try_emplace(tags[row], ids[row]);
            const bool hasMoved = tags[row] > 0 && idOfTag.at(tags[row]) != ids[row];
            if (hasMoved || tagOfId.at(ids[row]) != tags[row]) {
                ++changes;
            }
        }
    }
    CHECK(idOfTag.size() >= leastTags);
    CHECK(changes == 0);
}

}  // namespace

TEST_CASE("ids stay unique however long a chain of merges is") {
    const std::string start = R"("m0": { "op": "points.random", "count": 600 },)";
    for (const int length : {23, 33, 100}) {
        for (const int extras : {1, 2, 3}) {
            const auto frame = cookNodes(fmt::sprintf("%s %s %s", start, chainOfMerges(length, extras), lastAsOut));
            CHECK(distinctIdsIn(frame->points) == static_cast<std::size_t>(600 + length * extras));
        }
    }
}

TEST_CASE("ids that wrap without meeting are id * n + k, in 32 bits") {
    const auto threeWays =
        cookNodes(R"("m0": { "op": "points.random", "count": 50 },)" + chainOfMerges(25, 2) + lastAsOut);
    std::uint32_t expected = 49;
    for (int link = 0; link < 25; ++link) {
        expected *= 3;
    }
    CHECK(static_cast<std::uint32_t>(threeWays->points.ints("id")[49]) == expected);

    const std::string chosen =
        R"("m0": { "op": "particles.simulate", "burst": 3, "birth": "id = -1 - id" },)" + chainOfMerges(2) + lastAsOut;
    const auto frame = Project().cook(graphOf(chosen, /*outputKeys=*/"", timelineOf(10, 2))).frame(1);
    const auto ids = frame->points.ints("id");
    CHECK(std::set(ids.begin(), ids.end()) == std::set{-12, -8, -4, 1, 2});
}

TEST_CASE("elements that come and go keep their ids through a long chain of merges") {
    const std::string particles = R"x(
        "m0": { "op": "particles.simulate", "rate": 1000, "birth": "life = 0.2 + 0.6 * rand(id); tag = int(id + 1)" },)x";
    const std::string filtered = R"x(
        "all": { "op": "points.random", "count": 1000 },
        "tagged": { "op": "geo.set", "in": "@all", "code": "tag = int(id + 1)" },
        "m0": { "op": "geo.keep", "in": "@tagged", "where": "rand(id, frame) < 0.5" },)x";
    for (const std::string& start : {particles, filtered}) {
        for (const int length : {24, 40}) {
            const std::string nodes = fmt::sprintf("%s %s %s", start, chainOfMerges(length), lastAsOut);
            checkIdsFollowTags(Project().cook(graphOf(nodes, /*outputKeys=*/"", timelineOf(10, 12))), 900);
        }
    }
}

TEST_CASE("copies of particles, and what a graph makes of each, keep their ids as others come and go") {
    const std::string particles = R"x(
        "sparks": { "op": "particles.simulate", "rate": 100, "birth": "life = 0.2 + 0.6 * rand(id); spark = int(id + 1)" },
        "pair": { "op": "points.grid", "count": [2, 1, 1] },
        "places": { "op": "geo.set", "in": "@pair", "code": "copy = int(id)" },
        "out": { "op": "geo.set", "in": "@copies", "code": "tag = int(2 * spark + copy)" },)x";
    for (const char* copies :
         {R"("copies": { "op": "geo.instance", "in": "@sparks", "on": "@places" })",
          R"("copies": { "op": "graph.each", "graph": "twice.procGraph", "over": "@sparks", "into": "item" })"}) {
        const Project project;
        project.write("twice.procGraph", graphOf(R"("out": { "op": "geo.repeat", "in": "$item", "count": 2 })",
                                                 /*outputKeys=*/"", R"("inputs": { "item": { "type": "geometry" } })"));
        checkIdsFollowTags(project.cook(graphOf(particles + copies, /*outputKeys=*/"", timelineOf(10, 12))), 200);
    }
}

TEST_CASE("points with large ids that are copied onto each other do not share ids") {
    const auto frame = cookNodes(R"("m0": { "op": "points.random", "count": 4 },)" + chainOfMerges(16) +
                                 R"("out": { "op": "geo.instance", "in": "@last", "on": "@last" })");
    CHECK(distinctIdsIn(frame->points) == 20 * 20);
}

TEST_CASE("trails, copies and mirror images of large ids do not share ids") {
    const std::string start = R"("m0": { "op": "particles.simulate", "burst": 500 },)" + chainOfMerges(23);
    const std::map<std::string, std::size_t> copiesByNode{
        {R"("op": "particles.trail", "length": 0.3)", 4},
        {R"("op": "geo.repeat", "count": 4)", 4},
        {R"("op": "geo.mirror")", 2},
    };
    for (const auto& [node, copies] : copiesByNode) {
        const std::string nodes = fmt::sprintf(R"(%s "out": { "in": "@last", %s })", start, node);
        const auto frame = Project().cook(graphOf(nodes, /*outputKeys=*/"", timelineOf(10, 5))).frame(4);
        CHECK(distinctIdsIn(frame->points) == 523 * copies);
    }
}

TEST_CASE("points and paths that are merged do not share ids") {
    const std::string merged = R"x(
        "line": { "op": "path.circle", "segments": 8 },
        "tagged": { "op": "geo.set", "in": "@line", "code": "tag = int(1000 + index)" },
        "out": { "op": "geo.merge", "in": ["@dots", "@tagged"] },)x";
    const auto still = cookNodes(merged + R"("dots": { "op": "points.random", "count": 5 })");
    CHECK(distinctIdsIn(still->points) == 13);

    const std::string particles =
        R"x("dots": { "op": "particles.simulate", "rate": 20, "birth": "life = 0.2; tag = int(id + 1)" })x";
    checkIdsFollowTags(Project().cook(graphOf(merged + particles, /*outputKeys=*/"", timelineOf(10, 10))), 20);
}

}  // namespace kiln::test
