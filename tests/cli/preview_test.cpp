#include <glm/common.hpp>
#include <numbers>

#include "image/image_file.h"
#include "runtime/bytes.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

struct Picture {
    formats::Pixels16 pixels;

    /// From 0 to 255.
    Point at(std::size_t x, std::size_t y) const {
        const auto* pixel = &pixels.rgba.at((y * pixels.width + x) * 4);
        return Point(pixel[0], pixel[1], pixel[2]) / 257.0;
    }
    double brightness(std::size_t x, std::size_t y) const { return glm::dot(at(x, y), Point(1)) / 3; }

    /// The box around the pixels that pass, and how many they are.
    struct Patch {
        Point min{1e9};
        Point max{-1};
        std::size_t count = 0;
    };
    Patch where(bool (*passes)(Point)) const {
        Patch patch;
        for (std::size_t pixel = 0; pixel < pixels.width * pixels.height; ++pixel) {
            const Point place(pixel % pixels.width, pixel / pixels.width, 0);
            if (passes(at(pixel % pixels.width, pixel / pixels.width))) {
                patch = {glm::min(patch.min, place), glm::max(patch.max, place), patch.count + 1};
            }
        }
        return patch;
    }
};

bool isRed(Point color) { return color.r > 80 && color.r > 2 * color.g && color.r > 2 * color.b; }
bool isGreen(Point color) { return color.g > 80 && color.g > 2 * color.r && color.g > 2 * color.b; }
bool isMagenta(Point color) { return color.r > 150 && color.b > 150 && color.g < 80; }

Picture draw(const Project& project, const std::string& graph, const std::string& flags = "") {
    project.write("g.procGraph", graph);
    report(project, "preview g.procGraph -o p.png --width 200 --height 100 " + flags);
    return {formats::decodeImage(runtime::bytesOf(readFile(project.path("p.png"))))};
}

/// From 10 m along +Z, with 10 pixels to the metre at the origin.
constexpr const char* headOn = "--camera [0,0,10] --target [0,0,0] --fov 53.1301 --ground false --bloom 0 --sun-yaw 0 ";

std::string cube(const std::string& code) {
    return graphOf(R"("box": { "op": "mesh.cube", "size": 2 }, "out": { "op": "geo.set", "in": "@box", "code": ")" +
                   code + "\" }");
}

std::string points(int count, const std::string& code, const std::string& keys) {
    return graphOf(R"("p": { "op": "points.random", "size": 0, "count": )" + std::to_string(count) +
                       R"( }, "out": { "op": "geo.set", "in": "@p", "code": ")" + code + "\" }",
                   keys);
}

}  // namespace

TEST_CASE("a red cube's pixels are red, and where the camera says") {
    const Project project;
    project.write("g.mat", R"({ "color": [1, 0, 0] })");
    const auto patch = draw(project, cube("position += vec3(1, 1, -1)"), headOn).where(isRed);
    CHECK(near(patch.min, {100, 30, 0}, 1.5));
    CHECK(near(patch.max, {119, 49, 0}, 1.5));
    const auto framed = draw(project, cube("position = position * 500 + 9000")).where(isRed);
    CHECK(framed.min.y > 2);
    CHECK(framed.max.y < 97);
    CHECK(framed.max.y - framed.min.y > 70);
}

TEST_CASE("an inside-out mesh shows as such, a mirrored instance does not, and an empty asset gives a background") {
    const Project project;
    CHECK(
        isMagenta(draw(project, graphOf(R"("box": { "op": "mesh.cube" }, "out": { "op": "mesh.flip", "in": "@box" })"))
                      .at(100, 45)));
    CHECK(
        draw(
            project,
            graphOf(
                R"x("box": { "op": "mesh.cube" }, "p": { "op": "path.point" }, "q": { "op": "geo.set", "in": "@p", "code": "scale.x = -1; color = vec3(0, 1, 0)" },
        "out": { "op": "geo.instance", "in": "@box", "on": "@q" })x"))
            .where(isGreen)
            .count > 2000);
    const Picture empty = draw(project, points(0, "", ""));
    CHECK(near(empty.at(100, 50), empty.at(110, 50), 3));
    CHECK(empty.brightness(100, 50) > 60);
}

TEST_CASE("textures, emission and transparency show") {
    const Project project;
    project.write("t.png", formats::encodePng({2, 2, {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 0, 0, 0, 255, 0}}));
    project.write("g.mat", R"({ "color_texture": "t.png", "blend": "mask" })");
    const Picture textured = draw(project, cube("position *= 3"), headOn);
    CHECK(isRed(textured.at(79, 29)));
    CHECK(isGreen(textured.at(121, 29)));
    CHECK(near(textured.at(79, 71), draw(project, cube("position *= 0.01"), headOn).at(79, 71), 1));
    project.write("g.mat", R"({ "color": [0, 0, 0, 1], "emission": [0, 0.5, 0] })");
    CHECK(draw(project, cube(""), std::string(headOn) + "--sky night").at(100, 50).g ==
          doctest::Approx(188).epsilon(0.02));
    project.write("g.mat", R"({ "color": [0, 0, 0, 0.5], "blend": "alpha" })");
    const Picture glass = draw(project, cube(""), headOn);
    CHECK(glass.brightness(100, 50) / glass.brightness(130, 50) == doctest::Approx(0.75).epsilon(0.04));
}

TEST_CASE("the sun casts shadows, corners are darker, and an asset's lights light it") {
    const Project project;
    const std::string above =
        "--camera [0,10,0] --target [0,0,0] --yaw 0 --fov 53.1301 --ground-height 0 --sun-yaw 90 --sun-pitch 45 ";
    const Picture day = draw(project, cube("position.y += 1"), above);
    CHECK(day.brightness(78, 50) < 0.75 * day.brightness(122, 50));
    CHECK(day.brightness(86, 50) < day.brightness(74, 50) - 2);
    const Picture night = draw(
        project,
        points(1, "position = vec3(5, 1, 0); color = vec3(1, 0, 0); intensity = 9; range = 4", R"("draw": "light")"),
        above);
    CHECK(isRed(night.at(150, 50)));
    CHECK(night.brightness(50, 50) < 50);
}

TEST_CASE("sprites are sorted and hidden by surfaces; streaks and ribbons run where they should") {
    const Project project;
    project.write("g.mat", R"({ "color": [0, 0, 0, 1], "emission": 1, "blend": "alpha" })");
    const std::string night = std::string(headOn) + "--sky night";
    CHECK(isGreen(
        draw(project, points(2, "position.z = -id; size = 4; color = vec3(id, 1 - id, 0)", ""), night).at(100, 50)));
    const auto streak =
        draw(project, points(1, "velocity.x = 240; size = 0.6; color = vec3(5, 0, 0)", R"("draw": "streak")"), night)
            .where(isRed);
    CHECK(streak.min.x == doctest::Approx(59).epsilon(0.04));
    CHECK(streak.max.x == doctest::Approx(101).epsilon(0.02));
    const Picture ribbons = draw(
        project,
        points(4, "strand = id % 2; position = vec3(div(id, 2) * 6, strand * 3, 0); size = 1; color = vec3(1, 0, 0)",
               R"("draw": "ribbon")"),
        night);
    CHECK(isRed(ribbons.at(130, 50)));
    CHECK(isRed(ribbons.at(130, 20)));
    CHECK(!isRed(ribbons.at(130, 35)));
    project.write("wall.procGraph", graphOf(R"("out": { "op": "mesh.cube" })"));
    const Picture together =
        draw(project, points(1, "position.z = -3; size = 9; color = vec3(1, 0, 0)", ""), night + " wall.procGraph");
    CHECK(!isRed(together.at(100, 50)));
    CHECK(isRed(together.at(110, 50)));
}

TEST_CASE("views show normals, wireframes and attributes") {
    const Project project;
    const std::string graph = cube("heat = position.x; position *= 3");
    CHECK(near(draw(project, graph, std::string(headOn) + "--view normals").at(100, 50), {128, 128, 255}, 2));
    const Picture heat = draw(project, graph, std::string(headOn) + "--view heat");
    CHECK(heat.at(135, 50).g > heat.at(65, 50).g + 100);
    const Picture wires = draw(project, graph, std::string(headOn) + "--view wireframe");
    CHECK(wires.brightness(100, 49) + wires.brightness(100, 50) < 1.7 * wires.brightness(100, 30));
    CHECK_SAYS(project.kiln("preview g.procGraph -o p.png --view haet").err, "did you mean `heat`?");
}

TEST_CASE("the preview block sets the picture, flags override it, and each effect does its part") {
    const Project project;
    const std::string graph = graphOf(R"("out": { "op": "mesh.cube" })", "", R"("preview": { "sky": "night" })");
    CHECK(draw(project, graph).brightness(5, 5) < 50);
    const Picture day = draw(project, graph, "--sky day");
    CHECK(day.brightness(5, 5) > 100);
    CHECK(draw(project, graph, "--sky day --vignette 1").brightness(5, 5) < 0.6 * day.brightness(5, 5));
    CHECK(draw(project, graph, "--sky day --scanlines 0.8").brightness(5, 5) < 0.6 * day.brightness(5, 5));
    CHECK(near(draw(project, graph, "--sky day --fog 0.1").at(100, 50), {200, 212, 226}, 4));
    CHECK(draw(project, graph, "--sky day --aberration 1").pixels.rgba != day.pixels.rgba);
    project.write("g.mat", R"({ "emission": 1, "emission_strength": 30 })");
    CHECK(draw(project, graph, "--zoom 0.3").brightness(125, 50) >
          draw(project, graph, "--zoom 0.3 --bloom 0").brightness(125, 50) + 20);
    project.write("g.procGraph", graphOf(R"("out": { "op": "mesh.cube" })", "", R"("preview": { "skye": 1 })"));
    CHECK(project.kiln("cook g.procGraph").status == 0);
    CHECK_SAYS(project.kiln("check g.procGraph").err, "warning: `preview` has no key `skye`");
    CHECK(project.kiln("preview g.procGraph -o p.png").status == 1);
    CHECK(project.kiln("preview g.procGraph -o p.gif").status == 2);
}

TEST_CASE("one camera holds the whole timeline, in frames, sheets and animations") {
    const Project project;
    project.write("g.mat", R"({ "color": [1, 0, 0] })");
    const std::string graph = graphOf(
        R"("box": { "op": "mesh.cube" }, "out": { "op": "geo.transform", "in": "@box", "translate": ["frame", 0, 0] })",
        "", R"("timeline": { "fps": 10, "frames": 4 }, "preview": { "yaw": 0 })");
    const auto first = draw(project, graph, "--frame 0").where(isRed);
    const auto last = draw(project, graph, "--frame 3").where(isRed);
    CHECK(first.min.x > 2);
    CHECK(first.max.x < 100);
    CHECK(last.min.x > 100);
    CHECK(last.max.x < 197);
    CHECK(project.kiln("preview g.procGraph -o p.png --frame 4").status == 1);
    const auto sheet = draw(project, graph, "--sheet").where(isRed);
    CHECK(near(sheet.max, {190, 90, 0}, 15));
    const auto framesIn = [&](const std::string& graphFile) {
        report(project, "preview " + graphFile + " -o p.webp --width 96");
        const std::string file = readFile(project.path("p.webp"));
        std::size_t frames = 0;
        for (std::size_t at = 0; (at = file.find("ANMF", at + 1)) != std::string::npos;) {
            ++frames;
        }
        return frames;
    };
    CHECK(framesIn("g.procGraph") == 4);
    CHECK(framesIn(example("boulder")) == 48);
}

TEST_CASE(
    "watch cooks again on each save, survives a broken one and a rename, and drops a long cook for a save or Ctrl-C") {
    const Project project;
    project.write("sizes.module", "let side = 1");
    project.write(
        "endless",
        graphOf(
            R"("flat": { "op": "terrain.grid", "size": 256 }, "out": { "op": "terrain.erode", "in": "@flat", "steps": 1000000 })"));
    project.write("g.procGraph",
                  graphOf(R"("out": { "op": "mesh.cube", "size": "side" })", "", R"("imports": ["sizes.module"])"));
    const Run run = shell(program() + R"x( watch g.procGraph -o out --width 64 2>log & watcher=$!
        await() { tries=0; until eval "$1"; do tries=$((tries + 1)); [ $tries -lt 1000 ] || { kill $watcher; exit 9; }; sleep 0.02; done; }
        await 'grep -q watching log'
        echo 'let side = ' >sizes.module
        await 'grep -q error log'
        rm out/g/preview.png
        echo 'let side = 6' >saved && mv saved sizes.module
        await 'grep -q "max.:.3" out/g/manifest.json'
        await '[ -f out/g/preview.png ]' && cp out/g/preview.png grey.png
        echo '{ "color": [1, 0, 0] }' >g.mat
        await '! cmp -s out/g/preview.png grey.png'
        cp g.procGraph quick && cp endless g.procGraph && sleep 0.3 && rm out/g/preview.png && cp quick g.procGraph
        await '[ -f out/g/preview.png ]'
        cp endless g.procGraph && sleep 0.3
        kill -INT $watcher && wait $watcher)x",
                          project.path());
    CHECK_MESSAGE(run.status == 0, readFile(project.path("log")));
    CHECK(Picture{formats::decodeImage(runtime::bytesOf(readFile(project.path("out/g/preview.png"))))}
              .where(isRed)
              .count > 100);
}

}  // namespace kiln::test
