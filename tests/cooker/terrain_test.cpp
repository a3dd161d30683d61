#include <tinyexr.h>

#include <numeric>
#include <set>

#include "image/image_file.h"
#include "math/parallel.h"
#include "math/simd.h"
#include "runtime/bytes.h"
#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

/// `land` is a terrain of 65 by 65 samples that the code has shaped.
std::string landOf(const std::string& code, const std::string& nodes) {
    return R"("flat": { "op": "terrain.grid", "size": 128, "cell": 2 }, "land": { "op": "geo.set", "in": "@flat", "code": ")" +
           code + "\" }, " + nodes;
}

constexpr const char* hills = "height = 30 * fbm(position.xz / 70, 4) + position.x / 5; before = height";

double sumOf(std::span<const float> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

float largest(const runtime::FramePtr& frame, const char* layer) {
    return std::ranges::max(frame->points.floats(layer));
}

}  // namespace

TEST_CASE("a terrain bakes as a grid of samples, without its margin") {
    const Project project;
    const Cooked cooked =
        project.cook(graphOf(R"("flat": { "op": "terrain.grid", "size": [6, 3], "cell": 1.5, "margin": 2 },
        "out": { "op": "geo.set", "in": "@flat", "code": "position.y = position.x * position.x" })"));
    CHECK(cooked.output().kind == runtime::OutputKind::Terrain);
    CHECK(cooked.output().grid == runtime::Grid{5, 3, 1.5});
    CHECK(near(vectorAt(cooked.frame()->points, "position", 0), {-3, 9, -1.5}));
    CHECK(cooked.frame()->points.floats("height")[6] == 2.25F);
    // The margin gives the edge its true normal.
    CHECK(near(vectorAt(cooked.frame()->points, "normal", 0), glm::normalize(Point(6, 1, 0))));
    CHECK_SAYS(project.errors(graphOf(landOf("position.x += 1", R"("out": { "op": "terrain.mesh", "in": "@land" })"))),
               "only move up and down");
    CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "terrain.grid", "size": 1e9 })")), "--max-memory");
}

TEST_CASE("slope, curvature, flow and sample agree with closed forms") {
    const auto bowl = cookNodes(
        landOf("height = dot(position.xz, position.xz) / 100", R"x("out": { "op": "geo.set", "in": "@land", "code": [
        "let within = float(max(abs(position.x), abs(position.z)) < 64)",
        "miss = within * (abs(slope - length(position.xz) / 50) + abs(curvature + 0.04))", "drained = flow"] })x"));
    CHECK(largest(bowl, "miss") < 1e-4);
    CHECK(largest(bowl, "drained") == Approx(65 * 65 * 4));
    const auto sampled = cookNodes(landOf("height = position.x / 2 - position.z; wet = position.z",
                                          R"x("cloud": { "op": "points.random", "size": 120 },
        "out": { "op": "geo.set", "in": "@cloud", "code": ["miss = abs(sample(@land, position) - position.x / 2 + position.z) + abs(sample(@land, position.xz).wet - position.z)",
            "miss += abs(sample(@land, position).slope - sqrt(1.25)) + abs(sample(@land, vec2(900, 0)) - 32)"] })x"));
    CHECK(largest(sampled, "miss") < 1e-4);
}

TEST_CASE("ridged, billow and warp are built from noise") {
    const auto frame =
        cookNodes(landOf("let p = position / 9; let n = abs(vec2(noise(p), noise(p * 2))); "
                         "miss = abs(billow(p, 2) - n.x - n.y / 2) + abs(ridged(p, 2) - pow(1 - n.x, 2) - pow(1 - n.y, "
                         "2) / 2) + distance(warp(p, 0), p); "
                         "moved = distance(warp(p.xz, 2), p.xz)",
                         R"("out": { "op": "geo.set", "in": "@land" })"));
    CHECK(largest(frame, "miss") < 1e-6);
    CHECK(largest(frame, "moved") > 1);
}

TEST_CASE("blur, terrace, resample and meshing keep what they should") {
    const auto blurred = cookNodes(landOf("height = float(index == 2112) * 100",
                                          R"("out": { "op": "terrain.blur", "in": "@land", "radius": 9 })"));
    CHECK(sumOf(blurred->points.floats("height")) == Approx(100));
    CHECK(largest(blurred, "height") < 5);
    const auto steps =
        cookNodes(landOf("height = position.x / 4 + 0.1",
                         R"("out": { "op": "terrain.terrace", "in": "@land", "step": 8, "sharpness": 1 })"));
    CHECK(std::set(steps->points.floats("height").begin(), steps->points.floats("height").end()) ==
          std::set<float>{-16, -8, 0, 8, 16});
    const auto fine = cookNodes(landOf(
        "height = position.x * 0.75; wet = 3",
        R"("fine": { "op": "terrain.resample", "in": "@land", "cell": 1.6 }, "out": { "op": "terrain.mesh", "in": "@fine" })"));
    CHECK(Surface(*fine).triangles.size() == 80 * 80 * 2);
    CHECK(Surface(*fine).area() == Approx(128 * 160));
    CHECK(Surface(*fine).worstNormal == Approx(1));
    CHECK(fine->shapes[0].mesh.vertices.floats("wet")[77] == 3);
}

TEST_CASE("grading cuts and fills to a path, and carving only cuts") {
    const auto workOf = [](const std::string& op) {
        return cookNodes(
            landOf("height = position.x", R"("way": { "op": "path.line", "from": [-64, 0, 0], "to": [64, 0, 0] },
            "out": { "op": ")" + op + R"(", "in": "@land", "along": "@way", "width": 8, "bank": 4, "depth": 2 })"));
    };
    const auto heightAt = [](const runtime::FramePtr& frame, int x, int z) {
        const int sample = (z / 2 + 32) * 65 + x / 2 + 32;
        return frame->points.floats("height")[static_cast<std::size_t>(sample)];
    };
    const auto road = workOf("terrain.grade");
    CHECK(heightAt(road, -20, 4) == -2);
    CHECK(heightAt(road, 20, 6) == 9);
    CHECK(heightAt(road, 20, 8) == 20);
    const auto ditch = workOf("terrain.carve");
    CHECK(heightAt(ditch, -20, 0) == -20);
    CHECK(heightAt(ditch, 20, 0) == -2);
    CHECK(heightAt(ditch, 20, 2) == -1.5F);
}

TEST_CASE("heightmaps are read from PNG, r16 and EXR") {
    const Project project;
    project.write("h.png", formats::encodePng({2, 2, {0, 0, 0, 255, 51, 0, 0, 255, 102, 0, 0, 255, 255, 0, 0, 255}}));
    project.write("h.r16", std::string(runtime::textOf(std::as_bytes(
                               std::span<const std::uint16_t>(std::vector<std::uint16_t>{0, 13107, 26214, 65535})))));
    const std::array values{0.0F, 0.2F, 0.4F, 1.0F};
    REQUIRE(SaveEXR(values.data(), 2, 2, 1, 0, project.path("h.exr").c_str(), nullptr) == TINYEXR_SUCCESS);
    for (const std::string file : {"h.png", "h.r16", "h.exr"}) {
        const std::string graph =
            graphOf(R"("out": { "op": "terrain.import", "cell": 4, "low": -10, "high": 90, "file": ")" + file + "\" }");
        const auto frame = project.cook(graph).frame();
        CHECK(near(vectorAt(frame->points, "position", 1), {2, 10, -2}, 1e-4));
        CHECK(near(vectorAt(frame->points, "position", 2), {-2, 30, 2}, 1e-4));
        const std::string whole = readFile(project.path(file));
        project.write(file, whole.substr(0, whole.size() - 3));
        CHECK_SAYS(project.errors(graph), "truncated");
    }
    project.write("deep.png", readFile(sourcePath("tests/cooker/golden/heights.png")));
    CHECK(project.cook(graphOf(R"("out": { "op": "terrain.import", "file": "deep.png", "high": 65535 })"))
              .frame()
              ->points.floats("height")[1] == Approx(1001));
}

TEST_CASE("an EXR gives its red channel from halves, and is put together from tiles") {
    const Project project;
    const auto heights = [&] {
        const auto frame = project.cook(graphOf(R"("out": { "op": "terrain.import", "file": "h.exr" })")).frame();
        return std::vector(frame->points.floats("height").begin(), frame->points.floats("height").end());
    };
    const std::array<float, 12> colors{1, 9, 9, 2, 9, 9, 3, 9, 9, 4, 9, 9};
    REQUIRE(SaveEXR(colors.data(), 2, 2, 3, 1, project.path("h.exr").c_str(), nullptr) == TINYEXR_SUCCESS);
    CHECK(heights() == std::vector<float>{1, 2, 3, 4});

    std::array<std::array<float, 4>, 4> values{{{1, 2, 4, 5}, {3, 0, 6, 0}, {7, 8, 0, 0}, {9, 0, 0, 0}}};
    std::array<unsigned char*, 4> planes{};
    std::array<EXRTile, 4> tiles{};
    for (int at = 0; at < 4; ++at) {
        planes[at] = reinterpret_cast<unsigned char*>(values[at].data());
        tiles[at] = {at % 2, at / 2, 0, 0, 2 - at % 2, 2 - at / 2, &planes[at]};
    }
    int type = TINYEXR_PIXELTYPE_FLOAT;
    EXRChannelInfo channel{.name = "Z"};
    const EXRImage image{.tiles = tiles.data(), .width = 3, .height = 3, .num_channels = 1, .num_tiles = 4};
    const EXRHeader header{.data_window = {0, 0, 2, 2},
                           .tiled = 1,
                           .tile_size_x = 2,
                           .tile_size_y = 2,
                           .channels = &channel,
                           .pixel_types = &type,
                           .num_channels = 1,
                           .requested_pixel_types = &type};
    REQUIRE(SaveEXRImageToFile(&image, &header, project.path("h.exr").c_str(), nullptr) == TINYEXR_SUCCESS);
    CHECK(heights() == std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8, 9});
}

TEST_CASE("erosion conserves material, up to what it reports as washed off, and is stable at any length") {
    for (const int steps : {0, 1, 80, 5000}) {
        CAPTURE(steps);
        const auto frame = cookNodes(landOf(
            hills,
            R"("worn": { "op": "terrain.erode", "in": "@land", "strength": 3, "steps": )" + std::to_string(steps) +
                R"x( }, "out": { "op": "geo.set", "in": "@worn", "code": "moved = abs(height - before); spike = curvature" })x"));
        const auto layer = [&](const char* name) { return frame->points.floats(name); };
        CHECK(std::abs(sumOf(layer("before")) - sumOf(layer("height")) - sumOf(layer("washed_off"))) <=
              1e-3 * sumOf(layer("moved")));
        CHECK(largest(frame, "height") <= largest(frame, "before") + 0.01);
        CHECK(largest(frame, "spike") < 2);
        CHECK(std::ranges::min(layer("sediment")) >= 0);
        if (steps >= 80) {
            CHECK(sumOf(layer("washed_off")) > 0);
            // In the long run the basins spill over, and their sediment washes off too.
            CHECK((steps > 80 || largest(frame, "sediment") > 0.5));
            CHECK(largest(frame, "flow") > 500);
        }
    }
}

TEST_CASE("erosion wears a cone alike along the grid and across it") {
    const auto frame = cookNodes(
        R"x("flat": { "op": "terrain.grid", "size": 256 }, "cone": { "op": "geo.set", "in": "@flat", "code": "height = -0.5 * length(position.xz); before = height" },
        "worn": { "op": "terrain.erode", "in": "@cone", "steps": 100 }, "out": { "op": "geo.set", "in": "@worn", "code": [
            "let worn = (before - height) * float(abs(length(position.xz) - 70) < 45)", "let turn = cos(4 * atan(position.z, position.x))",
            "along = worn * float(turn > 0.5); across = worn * float(turn < -0.5); between = worn * float(abs(turn) <= 0.5)"] })x");
    const double between = sumOf(frame->points.floats("between"));
    CHECK(between > 100);
    CHECK(sumOf(frame->points.floats("along")) / between == Approx(1).epsilon(0.15));
    CHECK(sumOf(frame->points.floats("across")) / between == Approx(1).epsilon(0.15));
}

TEST_CASE("erosion gives the same bytes on any thread count and SIMD target") {
    std::set<std::string> contents;
    int threads = 1;
    for (const Simd target : {Simd::Baseline, Simd::Sse4, Simd::Avx2, Simd::Avx512}) {
        limitSimd(target);
        withThreads(threads++, [&] {
            contents.insert(Project()
                                .cook(graphOf(landOf(hills, R"("out": { "op": "terrain.erode", "in": "@land" })")))
                                .output()
                                .content);
        });
    }
    CHECK(contents.size() == 1);
}

TEST_CASE("a change downstream of erosion does not run it again") {
    const auto graph = [](const std::string& lift) {
        return graphOf(landOf(
            hills,
            R"("worn": { "op": "terrain.erode", "in": "@land" }, "out": { "op": "geo.set", "in": "@worn", "code": "height += )" +
                lift + "\" }"));
    };
    const Project project;
    CHECK(project.cook(graph("1")).ran.size() == 4);
    const Cooked again = project.cook(graph("2"));
    CHECK(again.ran == std::vector<std::string>{"out"});
    CHECK(again.asset.digest() == Project().cook(graph("2")).asset.digest());
    std::ranges::for_each(project.filesIn(".kiln/objects"), [](const auto& file) { writeFile(file, "damaged"); });
    CHECK(project.cook(graph("2")).ran.size() == 4);
}

}  // namespace kiln::test
