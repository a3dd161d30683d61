// Tests `kiln preview` and `kiln watch`, by looking at the pixels that they draw.
#include <fmt/printf.h>

#include "support/picture.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

bool isRed(Point color) { return color.r > 80 && color.r > 2 * color.g && color.r > 2 * color.b; }
bool isGreen(Point color) { return color.g > 80 && color.g > 2 * color.r && color.g > 2 * color.b; }
bool isMagenta(Point color) { return color.r > 150 && color.b > 150 && color.g < 80; }

/// The picture is 200 by 100 pixels, so its middle is at (100, 50).
Picture previewOf(const Project& project, const std::string& graph, const std::string& flags = "") {
    project.write("g.procGraph", graph);
    report(project, "preview g.procGraph -o p.png --width 200 --height 100 " + flags);
    return Picture(project.read("p.png"));
}

/// These flags look from 10 m along +Z, with 10 pixels to the metre at the origin.
const std::string headOn = "--camera [0,0,10] --target [0,0,0] --fov 53.1301 --ground false --bloom 0 --sun-yaw 0 ";

/// A graph of a 2 m cube that the code changes.
std::string cubeWithCode(const std::string& code) {
    constexpr const char* nodes = R"(
        "box": { "op": "mesh.cube", "size": 2 },
        "out": { "op": "geo.set", "in": "@box", "code": "%s" })";
    return graphOf(fmt::sprintf(nodes, code));
}

/// A graph of points at the origin that the code changes.
std::string pointsWithCode(int count, const std::string& code, const std::string& outputKeys = "") {
    constexpr const char* nodes = R"(
        "p": { "op": "points.random", "size": 0, "count": %d },
        "out": { "op": "geo.set", "in": "@p", "code": "%s" })";
    return graphOf(fmt::sprintf(nodes, count, code), outputKeys);
}

std::size_t framesInAnimatedPreview(const Project& project, const std::string& graphFile) {
    report(project, "preview " + graphFile + " -o p.webp --width 96");
    const std::string file = project.read("p.webp");

    const std::string frameChunkType = "ANMF";
    std::size_t frames = 0;
    std::size_t found = file.find(frameChunkType);
    while (found != std::string::npos) {
        ++frames;
        found = file.find(frameChunkType, found + 1);
    }
    return frames;
}

/// Edits sources under a running `kiln watch`, and exits with 9 if an edit has no effect within 20 seconds.
constexpr const char* watchSession = R"x(
    "$kiln" watch g.procGraph -o out --width 64 2>log &
    watcher=$!
    await() {
        tries=0
        until eval "$1"; do
            tries=$((tries + 1))
            if [ $tries -ge 1000 ]; then kill $watcher; exit 9; fi
            sleep 0.02
        done
    }
    await 'grep -q watching log'

    # A broken save gives an error.
    echo 'let side = ' >sizes.module
    await 'grep -q error log'

    # Some editors save by renaming.
    rm out/g/preview.png
    echo 'let side = 6' >saved && mv saved sizes.module
    await 'grep -q "max.:.3" out/g/manifest.json'
    await '[ -f out/g/preview.png ]' && cp out/g/preview.png grey.png

    # A material file appears.
    echo '{ "color": [1, 0, 0] }' >g.mat
    await '! cmp -s out/g/preview.png grey.png'

    # A save ends a long cook.
    cp g.procGraph quick && cp endless g.procGraph && sleep 0.3 && rm out/g/preview.png && cp quick g.procGraph
    await '[ -f out/g/preview.png ]'

    # Ctrl-C ends a long cook.
    cp endless g.procGraph && sleep 0.3
    kill -INT $watcher && wait $watcher)x";

}  // namespace

TEST_CASE("a red cube's pixels are red, and where the camera says") {
    const Project project;
    project.write("g.mat", R"({ "color": [1, 0, 0] })");
    const auto patch = previewOf(project, cubeWithCode("position += vec3(1, 1, -1)"), headOn).where(isRed);
    CHECK(near(patch.min, {100, 30, 0}, 1.5));
    CHECK(near(patch.max, {119, 49, 0}, 1.5));

    const auto framed = previewOf(project, cubeWithCode("position = position * 500 + 9000")).where(isRed);
    CHECK(framed.min.y > 2);
    CHECK(framed.max.y < 97);
    CHECK(framed.max.y - framed.min.y > 70);
}

TEST_CASE("an inside-out mesh shows as such, a mirrored instance does not, and an empty asset gives a background") {
    const Project project;
    const Picture insideOut = previewOf(project, graphOf(R"(
        "box": { "op": "mesh.cube" },
        "out": { "op": "mesh.flip", "in": "@box" })"));
    CHECK(isMagenta(insideOut.at(100, 45)));

    const Picture crossedWall = previewOf(project, graphOf(R"(
        "wall": { "op": "mesh.cube", "size": [1, 1, 0.002] },
        "out": { "op": "mesh.flip", "in": "@wall" })"));
    CHECK_FALSE(isMagenta(crossedWall.at(100, 45)));

    const Picture mirrored = previewOf(project, graphOf(R"x(
        "box": { "op": "mesh.cube" },
        "p": { "op": "path.point" },
        "q": { "op": "geo.set", "in": "@p", "code": "scale.x = -1; color = vec3(0, 1, 0)" },
        "out": { "op": "geo.instance", "in": "@box", "on": "@q" })x"));
    CHECK(mirrored.where(isGreen).count > 2000);

    const Picture empty = previewOf(project, pointsWithCode(0, ""));
    CHECK(near(empty.at(100, 50), empty.at(110, 50), 3));
    CHECK(empty.brightness(100, 50) > 60);
}

TEST_CASE("textures, emission and transparency show") {
    const Project project;

    // The texture's top row is red and green, and its bottom row is transparent.
    const std::vector<std::uint8_t> rgba{255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 0, 0, 0, 255, 0};
    project.write("t.png", formats::encodePng({.width = 2, .height = 2, .rgba = rgba}));
    project.write("g.mat", R"({ "color_texture": "t.png", "blend": "mask" })");
    const Picture textured = previewOf(project, cubeWithCode("position *= 3"), headOn);
    CHECK(isRed(textured.at(79, 29)));
    CHECK(isGreen(textured.at(121, 29)));

    const Picture background = previewOf(project, cubeWithCode("position *= 0.01"), headOn);
    CHECK(near(textured.at(79, 71), background.at(79, 71), 1));

    project.write("g.mat", R"({ "color": [0, 0, 0, 1], "emission": [0, 0.5, 0] })");
    const Picture glowing = previewOf(project, cubeWithCode(""), headOn + "--sky night");
    CHECK(glowing.at(100, 50).g == Approx(188).epsilon(0.02));

    project.write("g.mat", R"({ "color": [0, 0, 0, 0.5], "blend": "alpha" })");
    const Picture glass = previewOf(project, cubeWithCode(""), headOn);
    CHECK(glass.brightness(100, 50) / glass.brightness(130, 50) == Approx(0.75).epsilon(0.04));
}

TEST_CASE("the sun casts shadows, corners are darker, and an asset's lights light it") {
    const Project project;
    const std::string above =
        "--camera [0,10,0] --target [0,0,0] --yaw 0 --fov 53.1301 --ground-height 0 --sun-yaw 90 --sun-pitch 45 ";
    const Picture day = previewOf(project, cubeWithCode("position.y += 1"), above);
    CHECK(day.brightness(78, 50) < 0.75 * day.brightness(122, 50));
    CHECK(day.brightness(86, 50) < day.brightness(74, 50) - 2);

    const std::string lampCode = "position = vec3(5, 1, 0); color = vec3(1, 0, 0); intensity = 9; range = 4";
    const Picture night = previewOf(project, pointsWithCode(1, lampCode, R"("draw": "light")"), above);
    CHECK(isRed(night.at(150, 50)));
    CHECK(night.brightness(50, 50) < 50);
}

TEST_CASE("sprites are sorted and hidden by surfaces; streaks and ribbons run where they should") {
    const Project project;
    project.write("g.mat", R"({ "color": [0, 0, 0, 1], "emission": 1, "blend": "alpha" })");
    const std::string night = headOn + "--sky night";
    const std::string greenBeforeRed = pointsWithCode(2, "position.z = -id; size = 4; color = vec3(id, 1 - id, 0)");
    CHECK(isGreen(previewOf(project, greenBeforeRed, night).at(100, 50)));

    const std::string streakGraph =
        pointsWithCode(1, "velocity.x = 240; size = 0.6; color = vec3(5, 0, 0)", R"("draw": "streak")");
    const PixelPatch streak = previewOf(project, streakGraph, night).where(isRed);
    CHECK(streak.min.x == Approx(59).epsilon(0.04));
    CHECK(streak.max.x == Approx(101).epsilon(0.02));

    const std::string ribbonCode =
        "strand = id % 2; position = vec3(div(id, 2) * 6, strand * 3, 0); size = 1; color = vec3(1, 0, 0)";
    const Picture ribbons = previewOf(project, pointsWithCode(4, ribbonCode, R"("draw": "ribbon")"), night);
    CHECK(isRed(ribbons.at(130, 50)));
    CHECK(isRed(ribbons.at(130, 20)));
    CHECK(!isRed(ribbons.at(130, 35)));

    project.write("wall.procGraph", graphOf(R"("out": { "op": "mesh.cube" })"));
    const std::string spriteBehind = pointsWithCode(1, "position.z = -3; size = 9; color = vec3(1, 0, 0)");
    const Picture together = previewOf(project, spriteBehind, night + " wall.procGraph");
    CHECK(!isRed(together.at(100, 50)));
    CHECK(isRed(together.at(110, 50)));
}

TEST_CASE("views show normals, wireframes and attributes") {
    const Project project;
    const std::string graph = cubeWithCode("heat = position.x; position *= 3");
    const Picture normals = previewOf(project, graph, headOn + "--view normals");
    CHECK(near(normals.at(100, 50), {128, 128, 255}, 2));

    const Picture heat = previewOf(project, graph, headOn + "--view heat");
    CHECK(heat.at(135, 50).g > heat.at(65, 50).g + 100);

    const Picture wires = previewOf(project, graph, headOn + "--view wireframe");
    CHECK(wires.brightness(100, 49) + wires.brightness(100, 50) < 1.7 * wires.brightness(100, 30));
    CHECK_SAYS(project.kiln("preview g.procGraph -o p.png --view haet").err, "did you mean `heat`?");
}

TEST_CASE("the preview block sets the picture, flags override it, and each effect does its part") {
    const Project project;
    const std::string graph =
        graphOf(R"("out": { "op": "mesh.cube" })", /*outputKeys=*/"", R"("preview": { "sky": "night" })");
    CHECK(previewOf(project, graph).brightness(5, 5) < 50);

    const Picture day = previewOf(project, graph, "--sky day");
    CHECK(day.brightness(5, 5) > 100);
    CHECK(previewOf(project, graph, "--sky day --vignette 1").brightness(5, 5) < 0.6 * day.brightness(5, 5));
    CHECK(previewOf(project, graph, "--sky day --scanlines 0.8").brightness(5, 5) < 0.6 * day.brightness(5, 5));
    CHECK(near(previewOf(project, graph, "--sky day --fog 0.1").at(100, 50), {200, 212, 226}, 4));
    CHECK(previewOf(project, graph, "--sky day --aberration 1").pixels.rgba != day.pixels.rgba);

    project.write("g.mat", R"({ "emission": 1, "emission_strength": 30 })");
    const Picture withBloom = previewOf(project, graph, "--zoom 0.3");
    const Picture withoutBloom = previewOf(project, graph, "--zoom 0.3 --bloom 0");
    CHECK(withBloom.brightness(125, 50) > withoutBloom.brightness(125, 50) + 20);

    project.write("g.procGraph",
                  graphOf(R"("out": { "op": "mesh.cube" })", /*outputKeys=*/"", R"("preview": { "skye": 1 })"));
    CHECK(project.kiln("cook g.procGraph").status == 0);
    CHECK_SAYS(project.kiln("check g.procGraph").err, "warning: `preview` has no key `skye`");
    CHECK(project.kiln("preview g.procGraph -o p.png").status == 1);
    CHECK(project.kiln("preview g.procGraph -o p.gif").status == 2);
}

TEST_CASE("one camera holds the whole timeline, in frames, sheets and animations") {
    const Project project;
    project.write("g.mat", R"({ "color": [1, 0, 0] })");
    const std::string nodes = R"(
        "box": { "op": "mesh.cube" },
        "out": { "op": "geo.transform", "in": "@box", "translate": ["frame", 0, 0] })";
    const std::string graph = graphOf(nodes, /*outputKeys=*/"", timelineOf(10, 4) + R"(, "preview": { "yaw": 0 })");
    const auto first = previewOf(project, graph, "--frame 0").where(isRed);
    const auto last = previewOf(project, graph, "--frame 3").where(isRed);
    CHECK(first.min.x > 2);
    CHECK(first.max.x < 100);
    CHECK(last.min.x > 100);
    CHECK(last.max.x < 197);
    CHECK(project.kiln("preview g.procGraph -o p.png --frame 4").status == 1);

    const auto sheet = previewOf(project, graph, "--sheet").where(isRed);
    CHECK(near(sheet.max, {190, 90, 0}, 15));
    CHECK(framesInAnimatedPreview(project, "g.procGraph") == 4);
    CHECK(framesInAnimatedPreview(project, example("boulder")) == 48);
}

TEST_CASE(
    "watch cooks again on each save, survives a broken one and a rename, and drops a long cook for a save or Ctrl-C") {
    const Project project;
    project.write("sizes.module", "let side = 1");
    project.write("endless", graphOf(R"(
        "flat": { "op": "terrain.grid", "size": 256 },
        "out": { "op": "terrain.erode", "in": "@flat", "steps": 1000000 })"));
    project.write("g.procGraph", graphOf(R"("out": { "op": "mesh.cube", "size": "side" })", /*outputKeys=*/"",
                                         R"("imports": ["sizes.module"])"));

    const Run run = project.run("kiln=" + program() + watchSession);
    CHECK_MESSAGE(run.status == 0, project.read("log"));

    const Picture lastPreview(project.read("out/g/preview.png"));
    CHECK(lastPreview.where(isRed).count > 100);
}

}  // namespace kiln::test
