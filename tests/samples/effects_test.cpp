// Tests the samples of combat effects, and the scene of the mixed benchmark that plays them.
#include "../../samples/programs/bench_scene.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

Cooked cookEffect(const Project& project, const std::string& name, const std::vector<std::string>& params = {}) {
    return project.cookFile(sourcePath("samples/effects/" + name + ".procGraph"), params);
}

/// The number of points or instances in a frame of an output.
std::size_t elementCount(const Cooked& cooked, const std::string& output, std::size_t index) {
    const auto frame = frameOf(cooked.asset, output, index);
    return frame->shapes.empty() ? frame->points.rows : frame->shapes[0].instances.rows;
}

float firstLightIntensity(const Cooked& cooked) {
    return frameOf(cooked.asset, "light")->points.floats("intensity")[0];
}

void checkEffectScales(const Project& project, const std::string& name, std::uint32_t frames) {
    const Cooked small = cookEffect(project, name, {"size=1"});
    const Cooked large = cookEffect(project, name, {"size=4", "light=2"});
    CHECK(small.asset.outputs().size() == 5);
    CHECK(firstLightIntensity(large) == Approx(32 * firstLightIntensity(small)));

    for (const runtime::Output& output : small.asset.outputs()) {
        CAPTURE(output.name);
        CHECK(output.frames == frames);
        CHECK(output.fps == 60);
        CHECK(output.bounds->min[2] < 0);
        CHECK(elementCount(small, output.name, frames - 1) == 0);

        const runtime::Bounds largeBounds = *large.asset.output(output.name)->bounds;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            CHECK(largeBounds.min[axis] == Approx(4 * output.bounds->min[axis]).epsilon(0.005));
            CHECK(largeBounds.max[axis] == Approx(4 * output.bounds->max[axis]).epsilon(0.005));
        }
    }
}

/// How far the block of the wall that moves furthest between two frames moves.
double furthestBlockMove(const Cooked& blast, std::size_t fromFrame, std::size_t toFrame) {
    const std::size_t blockCount = elementCount(blast, "wall", 0);
    const auto from = frameOf(blast.asset, "wall", fromFrame);
    const auto to = frameOf(blast.asset, "wall", toFrame);
    double furthest = 0;
    for (std::size_t row = 0; row < blockCount; ++row) {
        const Point start = positionAt(from->shapes[0].instances, row);
        const Point end = positionAt(to->shapes[0].instances, row);
        furthest = std::max(furthest, glm::distance(start, end));
    }
    return furthest;
}

}  // namespace

TEST_CASE("the muzzle flash is gone within three frames, and every layer of it and of the impact scales with size") {
    const Project project;
    const Cooked rifle = cookEffect(project, "combat/muzzleFlash");
    CHECK(rifle.asset.params() == runtime::Params{{"light", 1}, {"size", 0.28}});
    for (const char* layer : {"flash", "flame", "light"}) {
        CHECK(elementCount(rifle, layer, 2) > 0);
        CHECK(elementCount(rifle, layer, 3) == 0);
    }
    CHECK(rifle.asset.output("flash")->materials[0].emissionTexture.has_value());

    checkEffectScales(project, "combat/muzzleFlash", /*frames=*/54);
    checkEffectScales(project, "combat/impact", /*frames=*/66);
}

TEST_CASE("the wall stands still, is breached, settles above the ground, and is whole again for its loop") {
    const Project project;
    const Cooked blast = cookEffect(project, "blast/wall_blast");
    const runtime::Output& wall = *blast.asset.output("wall");
    CHECK(wall.frames / wall.fps == Approx(9.6));
    CHECK(wall.loop);
    CHECK(furthestBlockMove(blast, 0, 24) == 0);
    CHECK(furthestBlockMove(blast, 230, 240) < 0.05);
    CHECK(furthestBlockMove(blast, 287, 0) < 0.002);

    const Point breach(0, 1.7, 0);
    const Surface intact(*frameOf(blast.asset, "wall", 0));
    const Surface settled(*frameOf(blast.asset, "wall", 240));
    CHECK(intact.trianglesNear(breach, 0.6) > 100);
    CHECK(settled.trianglesNear(breach, 0.6) == 0);
    CHECK(settled.min.y > -0.01);

    const Json onOneThread = report(project, "cook -j 1 --cache other " + quotedSource("samples/effects/blast"));
    CHECK(onOneThread["assets"][0]["digest"] == blast.asset.digest());
}

TEST_CASE("a gunner fires at its rate, owes at most two shots, and stands its impact at its distance") {
    const Project project;
    cookEffect(project, "combat/muzzleFlash");
    cookEffect(project, "combat/impact");
    cookEffect(project, "combat/tracer", {"distance=30"});
    const runtime::Library library = project.library();
    auto gun = bench::BenchGunner::create(library, {}, {});
    REQUIRE(gun->effects.size() == 3);

    gun->update(0.05);
    CHECK_FALSE(gun->effects[0].isPlaying());
    for (int frame = 0; frame < 180; ++frame) {
        gun->update(1.0 / 60);
    }
    CHECK(gun->shots == 33);
    CHECK(gun->effects[1].time() < 1.0 / 11 + 1.0 / 60);

    gun->update(10);
    CHECK(gun->shots == 35);

    const runtime::Generator& impact = gun->effects[2];
    const float flashReach = impact.asset()->output("flash")->bounds->max[2];
    CHECK(impact.bounds()->min[2] == Approx(-30 - flashReach).epsilon(0.001));
    CHECK(impact.bounds()->max[2] > -29.5);

    auto idle = bench::BenchGunner::create(library, {.rate = 0, .tracer = ""}, {});
    idle->update(10);
    CHECK(idle->shots == 0);
    CHECK(idle->effects.size() == 2);
}

TEST_CASE("a regenerator cycles or steps, and past the input's range the last bake plays on") {
    const Project project;
    const std::string inputs = R"("inputs": { "cut": { "type": "float", "default": -3, "max": 0 } })";
    project.write("g.procGraph",
                  graphOf(R"("out": { "op": "mesh.cube", "size": "9 + $cut" })", /*outputKeys=*/"", inputs));
    report(project, "sweep g.procGraph --vary cut=-3..0");
    auto target = runtime::Generator::create(project.library(), "g");

    std::vector<double> refused;
    const auto onRefused = [&](double value, const runtime::Error&) { refused.push_back(value); };
    bench::BenchRegenerator editor(*target, {.input = "cut", .values = {-2}, .every = 5, .stepping = true}, onRefused);

    std::vector<double> played;
    for (int update = 0; update < 11; ++update) {
        editor.update(2.5);
        const runtime::Param& cut = target->asset()->params().at("cut");
        played.push_back(cut.numbers[0]);
    }
    CHECK(played == std::vector<double>{-3, -2, -2, -1, -1, 0, 0, 0, 0, 0, 0});
    CHECK(refused == std::vector<double>{1, 2});
    CHECK(target->layers().size() == 1);
    CHECK(bench::BenchRegenerator(*target, {}, {}).valueAt(5) == 2);
}

TEST_CASE("on full auto the mixed bench cooks each effect once") {
    const Project project;
    const Run run = project.run(program("bench_mixed") + " " + quotedSource("samples") + " cache 11 8");
    CHECK_MESSAGE(run.status == 0, run.err);
    CHECK_SAYS(run.out, "99th percentile");
    for (const std::string name : {"muzzleFlash", "tracer", "impact"}) {
        CHECK_SAYS(run.out, "effects.combat." + name + ": cooks 1,");
    }
}

}  // namespace kiln::test
