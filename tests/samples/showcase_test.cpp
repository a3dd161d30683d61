// Tests that the showcase effects do what their descriptions say, and that the tutorial works.
#include "support/samples.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

runtime::FramePtr frameAtTime(const runtime::Asset& asset, const std::string& output, double seconds) {
    const long index = std::lround(seconds * asset.output(output)->fps);
    return frameOf(asset, output, static_cast<std::size_t>(index));
}

Point meanOf(const runtime::Table& table, const char* name) {
    REQUIRE(table.rows > 0);
    Point sum(0);
    for (std::size_t row = 0; row < table.rows; ++row) {
        sum += vectorAt(table, name, row);
    }
    return sum / static_cast<double>(table.rows);
}

Point meanPointPosition(const runtime::FramePtr& frame) { return meanOf(frame->points, "position"); }

/// A frame's points, or else its instances, or else its vertices.
const runtime::Table& visibleElementsOf(const runtime::Frame& frame) {
    if (frame.shapes.empty()) {
        return frame.points;
    }
    const runtime::Shape& root = frame.shapes[0];
    return root.instances.rows > 0 ? root.instances : root.mesh.vertices;
}

/// How many elements a frame shows, and where their middle is.
struct VisibleMass {
    double count = 0;
    Point centre{0};
};

VisibleMass visibleMassOf(const runtime::FramePtr& frame) {
    const runtime::Table& elements = visibleElementsOf(*frame);
    if (elements.rows == 0) {
        return {};
    }
    return {.count = static_cast<double>(elements.rows), .centre = meanOf(elements, "position")};
}

void checkLightningStrike(const runtime::Asset& storm, double time, Point place) {
    CAPTURE(time);
    const auto boltBefore = frameAtTime(storm, "bolts", time - 1.0 / 30);
    const auto bolt = frameAtTime(storm, "bolts", time);
    constexpr std::size_t tipOfBolt = 72;
    CHECK(boltBefore->points.rows == 0);
    CHECK(bolt->points.rows > 1000);
    CHECK(near(positionAt(bolt->points, tipOfBolt), place, 0.02));
    CHECK(frameAtTime(storm, "light", time)->points.floats("intensity")[0] > 2000);

    const auto sparks = frameAtTime(storm, "sparks", time + 0.1);
    std::size_t sparksNearby = 0;
    for (const Point spark : positionsIn(sparks->points)) {
        if (near(spark, place, 2)) {
            ++sparksNearby;
        }
    }
    CHECK(sparksNearby > 130);
}

/// Checks that an output's last frame shows about as much as its first, and in about the same place.
void checkLoopDoesNotPop(const runtime::Asset& asset, const runtime::Output& output) {
    CAPTURE(output.name);
    const VisibleMass first = visibleMassOf(frameOf(asset, output.name, 0));
    const VisibleMass last = visibleMassOf(frameOf(asset, output.name, output.frames - 1));
    const double countSlack = first.count > 0 ? 2 : 0;
    const float width = output.bounds->max[0] - output.bounds->min[0];
    CHECK(output.loop);
    CHECK(std::abs(first.count - last.count) <= 0.05 * first.count + countSlack);
    CHECK(glm::distance(first.centre, last.centre) < 0.02 * width + 0.01);
}

/// A fenced block of the tutorial: either shell commands, or a file to save.
struct TutorialBlock {
    std::string text;
    bool isShell = false;
    std::string fileName;
};

/// The last file name that the page gives before a position.
std::string fileNameBefore(const std::string& page, std::size_t position) {
    const std::string lead = "Save this as `";
    const std::size_t start = page.rfind(lead, position) + lead.size();
    const std::size_t end = page.find('`', start);
    return page.substr(start, end - start);
}

std::vector<TutorialBlock> tutorialBlocks() {
    const std::string page = readFile(sourcePath("docs/tutorial.md"));
    const std::string fence = "```";
    std::vector<TutorialBlock> blocks;

    std::size_t opening = page.find(fence);
    while (opening != std::string::npos) {
        const std::size_t start = page.find('\n', opening) + 1;
        const std::size_t closing = page.find(fence, start);

        TutorialBlock block;
        block.text = page.substr(start, closing - start);
        block.isShell = page.substr(opening, start - opening) == "```sh\n";
        if (!block.isShell) {
            block.fileName = fileNameBefore(page, opening);
        }
        blocks.push_back(block);

        opening = page.find(fence, closing + fence.size());
    }
    return blocks;
}

}  // namespace

TEST_CASE("rain leans with the wind and stays out of the tower, and strikes fall on the schedule") {
    const runtime::Asset storm = sample("effects.storm.storm");
    const runtime::FramePtr rain = frameAtTime(storm, "rain", 1);
    const Point meanTail = meanOf(rain->points, "tail");
    CHECK(meanTail.x / meanTail.y == Approx(-6.0 / 17).epsilon(0.05));

    for (const Point drop : positionsIn(rain->points)) {
        const Point offset = glm::abs(drop);
        const bool isInTower = offset.x < 3.5 && offset.z < 3.5 && offset.y < 14;
        REQUIRE_FALSE(isInTower);
    }

    checkLightningStrike(storm, 0.5, {3.75, 18, 3.75});
    checkLightningStrike(storm, 2.2, {-19, 0, 4});
    checkLightningStrike(storm, 3.6, {15, 0, -14});
    checkLightningStrike(storm, 5.6, {-3.75, 18, 3.75});
}

TEST_CASE("the rift opens, holds its rubble in the air, and closes") {
    const runtime::Asset rift = sample("effects.rift.arcane_rift");
    CHECK(Surface(*frameAtTime(rift, "ground", 0)).max.y < 0.002);
    CHECK(Surface(*frameAtTime(rift, "ground", 4)).max.y > 0.3);
    CHECK(Surface(*frameAtTime(rift, "ground", 7.9)).max.y < 0.002);
    CHECK(visibleMassOf(frameAtTime(rift, "rubble", 5)).centre.y > 1.5);
    CHECK(visibleMassOf(frameAtTime(rift, "rubble", 7.7)).count == 0);
    CHECK(meanPointPosition(frameAtTime(rift, "motes", 5)).y > 0.5);
}

TEST_CASE("the dragon's jet sweeps from left to right, and the wall stops it") {
    const runtime::Asset dragon = sample("effects.dragon.dragon_breath");
    CHECK(meanPointPosition(frameAtTime(dragon, "flame", 1)).x < -2);
    CHECK(meanPointPosition(frameAtTime(dragon, "flame", 3.2)).x > 2);

    const runtime::FramePtr flame = frameAtTime(dragon, "flame", 2);
    std::size_t atWall = 0;
    for (const Point place : positionsIn(flame->points)) {
        const bool isBeforeOrOverWall = place.z > -6.5 || place.y > 3.5;
        REQUIRE(isBeforeOrOverWall);

        if (place.z < -5.5) {
            ++atWall;
        }
    }
    CHECK(atWall > 20);
    CHECK(frameAtTime(dragon, "smoke", 4)->bricks.size() > 20);
}

TEST_CASE("the rocket stands until liftoff, climbs ever faster, and has a haze with a shader") {
    const runtime::Asset launch = sample("effects.launch.launch");
    const auto altitude = [&](double seconds) {
        return visibleMassOf(frameAtTime(launch, "rocket", seconds)).centre.y;
    };
    CHECK(altitude(2.9) == Approx(altitude(0)));
    CHECK(altitude(6) > altitude(3) + 10);
    CHECK(altitude(9) - altitude(6) > 2 * (altitude(6) - altitude(3)));
    CHECK(meanPointPosition(frameAtTime(launch, "plume", 9)).y < altitude(9));
    CHECK(launch.output("haze")->materials.at(0).name == "rk_haze_mat");
    CHECK(launch.output("haze")->materials.at(0).shader.size() == 1);
}

TEST_CASE("the waterfall's parts meet where the water lands") {
    // The water leaves the lip at 2.3 m/s, and falls 12 m.
    const double landing = 2.3 * std::sqrt(2 * 12 / 9.81);
    const Surface fall(*frameOf(sample("effects.waterfall.wf_water"), "fall"));
    CHECK(fall.min.y == Approx(0).epsilon(0.5));
    CHECK(fall.max.z == Approx(landing).epsilon(0.15));

    const auto spray = frameOf(sample("effects.waterfall.wf_spray"), "bursts");
    const auto foam = frameOf(sample("effects.waterfall.wf_foam"), "foam");
    const auto mist = frameOf(sample("effects.waterfall.wf_mist"), "mist");
    CHECK(near(meanPointPosition(spray), {0, 0.5, landing + 0.7}, 0.7));
    CHECK(near(visibleMassOf(foam).centre, {0, 0.16, landing + 1.2}, 1));
    CHECK(near(meanPointPosition(mist), {0, 2, landing + 1}, 1.5));

    const Surface rock(*frameOf(sample("effects.waterfall.wf_env"), "rock"));
    CHECK(rock.trianglesNear({0, 1, landing}, 1.5) == 0);
}

TEST_CASE("no loop of the showcase pops") {
    for (const char* name : {"storm.storm", "rift.arcane_rift", "launch.launch", "waterfall.wf_water",
                             "waterfall.wf_spray", "waterfall.wf_foam", "waterfall.wf_mist"}) {
        const runtime::Asset asset = sample(std::string("effects.") + name);
        for (const runtime::Output& output : asset.outputs()) {
            if (output.animated) {
                checkLoopDoesNotPop(asset, output);
            }
        }
    }
}

TEST_CASE("the stair tower is as high as its steps, with a lighter level") {
    const runtime::Asset tower = sample("stair_tower");
    CHECK(tower.output("model")->bounds->max[1] == Approx(44 * 0.2 + 2).epsilon(0.04));
    CHECK(tower.output("model")->levels.at(1).triangles < tower.output("model")->levels[0].triangles);
    CHECK(Surface(*frameOf(tower, "model", /*index=*/0, /*level=*/1)).worstNormal > 0.9);
}

TEST_CASE("the tutorial works as it is printed") {
    const Project project;
    REQUIRE(project.run("cmake --install " + test::quoted(KILN_BUILD) + " --prefix installed").status == 0);

    Run last;
    for (const TutorialBlock& block : tutorialBlocks()) {
        if (block.isShell) {
            last = project.run("set -e; export PATH=$PWD/installed/bin:$PATH\n" + block.text);
            REQUIRE_MESSAGE(last.status == 0, last.out, last.err);
        } else {
            project.write(block.fileName, block.text);
        }
    }
    CHECK_SAYS(last.out, "the sparks reach 2.0 m");
}

}  // namespace kiln::test
