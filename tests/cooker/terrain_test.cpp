// Tests terrain: its layers and filters, the import of heightmaps, and erosion.
#include <fmt/printf.h>
#include <tinyexr.h>

#include <numeric>
#include <set>

#include "image/image_file.h"
#include "math/context.h"
#include "math/parallel.h"
#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

/// Puts a node `land` before the other nodes: a terrain of 65 by 65 samples, 2 m apart, that the code has shaped.
std::string landOf(const std::string& code, const std::string& nodes) {
    constexpr const char* land = R"(
        "flat": { "op": "terrain.grid", "size": 128, "cell": 2 },
        "land": { "op": "geo.set", "in": "@flat", "code": "%s" },)";
    return fmt::sprintf(land, code) + nodes;
}

float landHeightAt(const runtime::FramePtr& frame, int x, int z) {
    const int column = x / 2 + 32;
    const int row = z / 2 + 32;
    const int index = row * 65 + column;
    return frame->points.floats("height")[static_cast<std::size_t>(index)];
}

constexpr const char* hillsCode = "height = 30 * fbm(position.xz / 70, 4) + position.x / 5; before = height";

double sumOfLayer(const runtime::FramePtr& frame, const char* layer) {
    const auto values = frame->points.floats(layer);
    return std::accumulate(values.begin(), values.end(), 0.0);
}

/// Applies an earthwork op to a slope that rises along X, following a level path along the X axis.
runtime::FramePtr slopeAfterEarthwork(const std::string& op) {
    constexpr const char* nodes = R"(
        "way": { "op": "path.line", "from": [-64, 0, 0], "to": [64, 0, 0] },
        "out": { "op": "%s", "in": "@land", "along": "@way", "width": 8, "bank": 4, "depth": 2 })";
    return cookNodes(landOf("height = position.x", fmt::sprintf(nodes, op)));
}

/// Saves an image of 2 by 2 pixels as `h.exr`.
void saveSmallExr(const Project& project, const float* values, int channelCount, bool asHalves) {
    const std::filesystem::path file = project.path("h.exr");
    const int status =
        SaveEXR(values, /*width=*/2, /*height=*/2, channelCount, static_cast<int>(asHalves), file.c_str(), nullptr);
    REQUIRE(status == TINYEXR_SUCCESS);
}

/// Saves the numbers 1 to 9 as `h.exr`, an image of 3 by 3 pixels in tiles of 2 by 2.
void saveTiledExr(const Project& project) {
    std::array<std::array<float, 4>, 4> values{{{1, 2, 4, 5}, {3, 0, 6, 0}, {7, 8, 0, 0}, {9, 0, 0, 0}}};
    std::array<unsigned char*, 4> planes{};
    std::array<EXRTile, 4> tiles{};
    for (int index = 0; index < 4; ++index) {
        const int column = index % 2;
        const int row = index / 2;
        planes[index] = reinterpret_cast<unsigned char*>(values[index].data());
        tiles[index] = {
            .offset_x = column, .offset_y = row, .width = 2 - column, .height = 2 - row, .images = &planes[index]};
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
}

std::vector<float> heightsImportedFromExr(const Project& project) {
    const Cooked cooked = project.cook(graphOf(R"("out": { "op": "terrain.import", "file": "h.exr" })"));
    return floatsIn(cooked.frame()->points, "height");
}

}  // namespace

TEST_CASE("a terrain bakes as a grid of samples, without its margin") {
    const Project project;
    const Cooked cooked = project.cook(graphOf(R"(
        "flat": { "op": "terrain.grid", "size": [6, 3], "cell": 1.5, "margin": 2 },
        "out": { "op": "geo.set", "in": "@flat", "code": "position.y = position.x * position.x" })"));
    CHECK(cooked.output().kind == runtime::OutputKind::Terrain);
    CHECK(cooked.output().grid == runtime::Grid{.columns = 5, .rows = 3, .cell = 1.5});
    CHECK(near(positionAt(cooked.frame()->points, 0), {-3, 9, -1.5}));
    CHECK(cooked.frame()->points.floats("height")[6] == 2.25F);

    // The margin gives the edge its true normal.
    CHECK(near(vectorAt(cooked.frame()->points, "normal", 0), glm::normalize(Point(6, 1, 0))));

    const std::string movedSideways = landOf("position.x += 1", R"("out": { "op": "terrain.mesh", "in": "@land" })");
    CHECK_SAYS(project.errors(graphOf(movedSideways)), "only move up and down");
    CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "terrain.grid", "size": 1e9 })")), "--max-memory");
}

TEST_CASE("slope, curvature, flow and sample agree with closed forms") {
    // The attribute `miss` adds up how far each value is from its closed form.
    const std::string measureBowl = R"x(
        "out": { "op": "geo.set", "in": "@land", "code": [
            "let within = float(max(abs(position.x), abs(position.z)) < 64)",
            "miss = within * (abs(slope - length(position.xz) / 50) + abs(curvature + 0.04))",
            "drained = flow"] })x";
    const auto bowl = cookNodes(landOf("height = dot(position.xz, position.xz) / 100", measureBowl));
    CHECK(largestIn(bowl->points, "miss") < 1e-4);
    CHECK(largestIn(bowl->points, "drained") == Approx(65 * 65 * 4));

    const std::string samplePlane = R"x(
        "cloud": { "op": "points.random", "size": 120 },
        "out": { "op": "geo.set", "in": "@cloud", "code": [
            "miss = abs(sample(@land, position) - position.x / 2 + position.z) + abs(sample(@land, position.xz).wet - position.z)",
            "miss += abs(sample(@land, position).slope - sqrt(1.25)) + abs(sample(@land, vec2(900, 0)) - 32)"] })x";
    const auto sampled = cookNodes(landOf("height = position.x / 2 - position.z; wet = position.z", samplePlane));
    CHECK(largestIn(sampled->points, "miss") < 1e-4);
}

TEST_CASE("ridged, billow and warp are built from noise") {
    const std::string code =
        "let p = position / 9; let n = abs(vec2(noise(p), noise(p * 2))); "
        "miss = abs(billow(p, 2) - n.x - n.y / 2)"
        " + abs(ridged(p, 2) - pow(1 - n.x, 2) - pow(1 - n.y, 2) / 2)"
        " + distance(warp(p, 0), p); "
        "moved = distance(warp(p.xz, 2), p.xz)";
    const auto frame = cookNodes(landOf(code, R"("out": { "op": "geo.set", "in": "@land" })"));
    CHECK(largestIn(frame->points, "miss") < 1e-6);
    CHECK(largestIn(frame->points, "moved") > 1);
}

TEST_CASE("blur, terrace, resample and meshing keep what they should") {
    const std::string spikeInMiddle = "height = float(index == 2112) * 100";
    const auto blurred =
        cookNodes(landOf(spikeInMiddle, R"("out": { "op": "terrain.blur", "in": "@land", "radius": 9 })"));
    CHECK(sumOfLayer(blurred, "height") == Approx(100));
    CHECK(largestIn(blurred->points, "height") < 5);

    const std::string terrace = R"("out": { "op": "terrain.terrace", "in": "@land", "step": 8, "sharpness": 1 })";
    const auto terraced = cookNodes(landOf("height = position.x / 4 + 0.1", terrace));
    const auto heights = terraced->points.floats("height");
    const std::set<float> distinctHeights(heights.begin(), heights.end());
    CHECK(distinctHeights == std::set<float>{-16, -8, 0, 8, 16});

    const std::string resampleAndMesh = R"(
        "fine": { "op": "terrain.resample", "in": "@land", "cell": 1.6 },
        "out": { "op": "terrain.mesh", "in": "@fine" })";
    const auto fine = cookNodes(landOf("height = position.x * 0.75; wet = 3", resampleAndMesh));
    CHECK(Surface(*fine).triangles.size() == 80 * 80 * 2);
    CHECK(Surface(*fine).area() == Approx(128 * 160));
    CHECK(Surface(*fine).worstNormal == Approx(1));
    CHECK(fine->shapes[0].mesh.vertices.floats("wet")[77] == 3);
}

TEST_CASE("grading cuts and fills to a path, and carving only cuts") {
    const auto road = slopeAfterEarthwork("terrain.grade");
    CHECK(landHeightAt(road, -20, 4) == -2);
    CHECK(landHeightAt(road, 20, 6) == 9);
    CHECK(landHeightAt(road, 20, 8) == 20);

    const auto ditch = slopeAfterEarthwork("terrain.carve");
    CHECK(landHeightAt(ditch, -20, 0) == -20);
    CHECK(landHeightAt(ditch, 20, 0) == -2);
    CHECK(landHeightAt(ditch, 20, 2) == -1.5F);
}

TEST_CASE("heightmaps are read from PNG, r16 and EXR") {
    const Project project;

    // Each of the three files holds the shares 0, 0.2, 0.4 and 1.
    const std::vector<std::uint8_t> rgba{0, 0, 0, 255, 51, 0, 0, 255, 102, 0, 0, 255, 255, 0, 0, 255};
    project.write("h.png", formats::encodePng({.width = 2, .height = 2, .rgba = rgba}));
    const std::array<std::uint16_t, 4> words{0, 13107, 26214, 65535};
    project.write("h.r16", std::string(reinterpret_cast<const char*>(words.data()), sizeof words));
    const std::array shares{0.0F, 0.2F, 0.4F, 1.0F};
    saveSmallExr(project, shares.data(), /*channelCount=*/1, /*asHalves=*/false);

    constexpr const char* node =
        R"("out": { "op": "terrain.import", "cell": 4, "low": -10, "high": 90, "file": "%s" })";
    for (const std::string file : {"h.png", "h.r16", "h.exr"}) {
        const std::string graph = graphOf(fmt::sprintf(node, file));
        const auto frame = project.cook(graph).frame();
        CHECK(near(positionAt(frame->points, 1), {2, 10, -2}, 1e-4));
        CHECK(near(positionAt(frame->points, 2), {-2, 30, 2}, 1e-4));

        const std::string whole = project.read(file);
        project.write(file, whole.substr(0, whole.size() - 3));
        CHECK_SAYS(project.errors(graph), "truncated");
    }

    project.write("deep.png", readFile(sourcePath("tests/cooker/golden/heights.png")));
    const Cooked deep =
        project.cook(graphOf(R"("out": { "op": "terrain.import", "file": "deep.png", "high": 65535 })"));
    CHECK(deep.frame()->points.floats("height")[1] == Approx(1001));
}

TEST_CASE("an EXR gives its red channel from halves, and is put together from tiles") {
    const Project project;
    const std::array<float, 12> colors{1, 9, 9, 2, 9, 9, 3, 9, 9, 4, 9, 9};
    saveSmallExr(project, colors.data(), /*channelCount=*/3, /*asHalves=*/true);
    CHECK(heightsImportedFromExr(project) == std::vector<float>{1, 2, 3, 4});

    saveTiledExr(project);
    CHECK(heightsImportedFromExr(project) == std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8, 9});
}

TEST_CASE("erosion conserves material, up to what it reports as washed off, and is stable at any length") {
    constexpr const char* nodes = R"(
        "worn": { "op": "terrain.erode", "in": "@land", "strength": 3, "steps": %d },
        "out": { "op": "geo.set", "in": "@worn", "code": "moved = abs(height - before); spike = curvature" })";

    for (const int steps : {0, 1, 80, 5000}) {
        CAPTURE(steps);
        const auto frame = cookNodes(landOf(hillsCode, fmt::sprintf(nodes, steps)));
        const runtime::Table& layers = frame->points;

        const double lost = sumOfLayer(frame, "before") - sumOfLayer(frame, "height");
        const double washedOff = sumOfLayer(frame, "washed_off");
        CHECK(std::abs(lost - washedOff) <= 1e-3 * sumOfLayer(frame, "moved"));
        CHECK(largestIn(layers, "height") <= largestIn(layers, "before") + 0.01);
        CHECK(largestIn(layers, "spike") < 2);
        CHECK(smallestIn(layers, "sediment") >= 0);

        if (steps >= 80) {
            CHECK(washedOff > 0);
            CHECK(largestIn(layers, "flow") > 500);
        }

        // In a longer run the basins spill over, and their sediment washes off too.
        if (steps == 80) {
            CHECK(largestIn(layers, "sediment") > 0.5);
        }
    }
}

TEST_CASE("erosion wears a cone alike along the grid and across it") {
    // The wear on a ring is shared among three equal sets of directions: along the axes, diagonal, and in between.
    const auto frame = cookNodes(R"x(
        "flat": { "op": "terrain.grid", "size": 256 },
        "cone": { "op": "geo.set", "in": "@flat", "code": "height = -0.5 * length(position.xz); before = height" },
        "worn": { "op": "terrain.erode", "in": "@cone", "steps": 100 },
        "out": { "op": "geo.set", "in": "@worn", "code": [
            "let worn = (before - height) * float(abs(length(position.xz) - 70) < 45)",
            "let turn = cos(4 * atan(position.z, position.x))",
            "along = worn * float(turn > 0.5); across = worn * float(turn < -0.5); between = worn * float(abs(turn) <= 0.5)"] })x");

    const double between = sumOfLayer(frame, "between");
    CHECK(between > 100);
    CHECK(sumOfLayer(frame, "along") / between == Approx(1).epsilon(0.15));
    CHECK(sumOfLayer(frame, "across") / between == Approx(1).epsilon(0.15));
}

TEST_CASE("erosion gives the same bytes on any thread count and SIMD target") {
    const std::string graph = graphOf(landOf(hillsCode, R"("out": { "op": "terrain.erode", "in": "@land" })"));
    std::set<std::string> contents;
    int threads = 1;
    for (const Simd target : {Simd::Baseline, Simd::Sse4, Simd::Avx2, Simd::Avx512}) {
        const Project project;
        const auto cookOnce = [&] { contents.insert(project.cook(graph).output().content); };
        withSimd(target, [&] { withThreads(threads, cookOnce); });
        ++threads;
    }
    CHECK(contents.size() == 1);
}

TEST_CASE("a change downstream of erosion does not run it again") {
    constexpr const char* nodes = R"(
        "worn": { "op": "terrain.erode", "in": "@land" },
        "out": { "op": "geo.set", "in": "@worn", "code": "height += %d" })";
    const std::string original = graphOf(landOf(hillsCode, fmt::sprintf(nodes, 1)));
    const std::string changed = graphOf(landOf(hillsCode, fmt::sprintf(nodes, 2)));

    const Project project;
    CHECK(project.cook(original).ran.size() == 4);

    const Cooked again = project.cook(changed);
    CHECK(again.ran == std::vector<std::string>{"out"});
    CHECK(again.asset.digest() == Project().cook(changed).asset.digest());

    for (const std::filesystem::path& file : project.filesIn(".kiln/objects")) {
        writeFile(file, "damaged");
    }
    CHECK(project.cook(changed).ran.size() == 4);
}

}  // namespace kiln::test
