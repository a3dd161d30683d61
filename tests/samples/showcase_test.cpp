#include "support/samples.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

runtime::FramePtr at(const runtime::Asset& asset, const std::string& output, double seconds) {
    return *asset.frame(output, static_cast<std::size_t>(std::lround(seconds * asset.output(output)->fps)));
}

Point meanOf(const runtime::Table& table, const char* name) {
    REQUIRE(table.rows > 0);
    Point sum(0);
    for (std::size_t row = 0; row < table.rows; ++row) {
        sum += vectorAt(table, name, row);
    }
    return sum / static_cast<double>(table.rows);
}

/// How much of it shows, and where that is.
std::pair<double, Point> massOf(const runtime::Frame& frame) {
    const runtime::Table& table = frame.shapes.empty()                 ? frame.points
                                  : frame.shapes[0].instances.rows > 0 ? frame.shapes[0].instances
                                                                       : frame.shapes[0].mesh.vertices;
    return {static_cast<double>(table.rows), table.rows > 0 ? meanOf(table, "position") : Point(0)};
}

}  // namespace

TEST_CASE("rain leans with the wind and stays out of the tower, and strikes fall on the schedule") {
    const runtime::Asset storm = sample("effects.storm.storm");
    const runtime::FramePtr rain = at(storm, "rain", 1);
    CHECK(meanOf(rain->points, "tail").x / meanOf(rain->points, "tail").y == Approx(-6.0 / 17).epsilon(0.05));
    for (std::size_t row = 0; row < rain->points.rows; ++row) {
        const Point drop = glm::abs(vectorAt(rain->points, "position", row));
        REQUIRE_FALSE((drop.x < 3.5 && drop.z < 3.5 && drop.y < 14));
    }
    for (const auto& [time, place] :
         {std::pair(0.5, Point(3.75, 18, 3.75)), {2.2, {-19, 0, 4}}, {3.6, {15, 0, -14}}, {5.6, {-3.75, 18, 3.75}}}) {
        CHECK(at(storm, "bolts", time - 1.0 / 30)->points.rows == 0);
        CHECK(at(storm, "bolts", time)->points.rows > 1000);
        CHECK(near(vectorAt(at(storm, "bolts", time)->points, "position", 72), place, 0.02));
        CHECK(at(storm, "light", time)->points.floats("intensity")[0] > 2000);
        const runtime::FramePtr sparks = at(storm, "sparks", time + 0.1);
        std::size_t fresh = 0;
        for (std::size_t row = 0; row < sparks->points.rows; ++row) {
            fresh += near(vectorAt(sparks->points, "position", row), place, 2) ? 1 : 0;
        }
        CHECK(fresh > 130);
    }
}

TEST_CASE("the rift opens, holds its rubble in the air, and closes") {
    const runtime::Asset rift = sample("effects.rift.arcane_rift");
    CHECK(Surface(*at(rift, "ground", 0)).max.y < 0.002);
    CHECK(Surface(*at(rift, "ground", 4)).max.y > 0.3);
    CHECK(Surface(*at(rift, "ground", 7.9)).max.y < 0.002);
    CHECK(massOf(*at(rift, "rubble", 5)).second.y > 1.5);
    CHECK(massOf(*at(rift, "rubble", 7.7)).first == 0);
    CHECK(meanOf(at(rift, "motes", 5)->points, "position").y > 0.5);
}

TEST_CASE("the dragon's jet sweeps from left to right, and the wall stops it") {
    const runtime::Asset dragon = sample("effects.dragon.dragon_breath");
    CHECK(meanOf(at(dragon, "flame", 1)->points, "position").x < -2);
    CHECK(meanOf(at(dragon, "flame", 3.2)->points, "position").x > 2);
    const runtime::FramePtr flame = at(dragon, "flame", 2);
    std::size_t atWall = 0;
    for (std::size_t row = 0; row < flame->points.rows; ++row) {
        const Point place = vectorAt(flame->points, "position", row);
        REQUIRE((place.z > -6.5 || place.y > 3.5));
        atWall += place.z < -5.5 ? 1 : 0;
    }
    CHECK(atWall > 20);
    CHECK(at(dragon, "smoke", 4)->bricks.size() > 20);
}

TEST_CASE("the rocket stands until liftoff, climbs ever faster, and has a haze with a shader") {
    const runtime::Asset launch = sample("effects.launch.launch");
    const auto altitude = [&](double seconds) { return massOf(*at(launch, "rocket", seconds)).second.y; };
    CHECK(altitude(2.9) == Approx(altitude(0)));
    CHECK(altitude(6) > altitude(3) + 10);
    CHECK(altitude(9) - altitude(6) > 2 * (altitude(6) - altitude(3)));
    CHECK(meanOf(at(launch, "plume", 9)->points, "position").y < altitude(9));
    CHECK(launch.output("haze")->materials.at(0).name == "rk_haze_mat");
    CHECK(launch.output("haze")->materials.at(0).shader.size() == 1);
}

TEST_CASE("the waterfall's parts meet where the water lands") {
    const double landing = 2.3 * std::sqrt(2 * 12 / 9.81);
    const Surface fall(*at(sample("effects.waterfall.wf_water"), "fall", 0));
    CHECK(fall.min.y == Approx(0).epsilon(0.5));
    CHECK(fall.max.z == Approx(landing).epsilon(0.15));
    CHECK(near(meanOf(at(sample("effects.waterfall.wf_spray"), "bursts", 0)->points, "position"),
               {0, 0.5, landing + 0.7}, 0.7));
    CHECK(near(massOf(*at(sample("effects.waterfall.wf_foam"), "foam", 0)).second, {0, 0.16, landing + 1.2}, 1));
    CHECK(
        near(meanOf(at(sample("effects.waterfall.wf_mist"), "mist", 0)->points, "position"), {0, 2, landing + 1}, 1.5));
    CHECK(std::ranges::none_of(Surface(**sample("effects.waterfall.wf_env").frame("rock")).triangles,
                               [&](const auto& corners) { return glm::distance(corners[0], {0, 1, landing}) < 1.5; }));
}

TEST_CASE("no loop of the showcase pops") {
    for (const char* name : {"storm.storm", "rift.arcane_rift", "launch.launch", "waterfall.wf_water",
                             "waterfall.wf_spray", "waterfall.wf_foam", "waterfall.wf_mist"}) {
        const runtime::Asset asset = sample(std::string("effects.") + name);
        for (const runtime::Output& output : asset.outputs()) {
            CAPTURE(output.name);
            if (output.animated) {
                const auto [first, from] = massOf(**asset.frame(output.name, 0));
                const auto [last, to] = massOf(**asset.frame(output.name, output.frames - 1));
                CHECK(output.loop);
                CHECK(std::abs(first - last) <= 0.05 * first + (first > 0 ? 2 : 0));
                CHECK(glm::distance(from, to) < 0.02 * (output.bounds->max[0] - output.bounds->min[0]) + 0.01);
            }
        }
    }
}

TEST_CASE("the stair tower is as high as its steps, with a lighter level") {
    const runtime::Asset tower = sample("stair_tower");
    CHECK(tower.output("model")->bounds->max[1] == Approx(44 * 0.2 + 2).epsilon(0.04));
    CHECK(tower.output("model")->levels.at(1).triangles < tower.output("model")->levels[0].triangles);
    CHECK(Surface(**tower.frame("model", 0, 1)).worstNormal > 0.9);
}

TEST_CASE("the tutorial works as it is printed") {
    const Project project;
    const std::string page = readFile(sourcePath("docs/tutorial.md"));
    REQUIRE(shell("cmake --install " + test::quoted(KILN_BUILD) + " --prefix installed", project.path()).status == 0);
    Run last;
    for (std::size_t fence = page.find("```"); fence != std::string::npos;
         fence = page.find("```", page.find("```", fence + 3) + 3)) {
        const std::size_t start = page.find('\n', fence) + 1;
        const std::string block = page.substr(start, page.find("```", start) - start);
        if (page.compare(fence, 6, "```sh\n") == 0) {
            last = shell("set -e; export PATH=$PWD/installed/bin:$PATH\n" + block + "true", project.path());
            REQUIRE_MESSAGE(last.status == 0, last.out, last.err);
        } else {
            const std::size_t name = page.rfind("Save this as `", fence) + 14;
            project.write(page.substr(name, page.find('`', name) - name), block);
        }
    }
    CHECK_SAYS(last.out, "the sparks reach 2.0 m");
}

}  // namespace kiln::test
