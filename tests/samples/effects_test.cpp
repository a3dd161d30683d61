#include "../../samples/programs/bench_scene.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

Cooked effect(const Project& project, const std::string& name, const std::vector<std::string>& params = {}) {
    return project.cookFile(sourcePath("samples/effects/" + name + ".procGraph"), params);
}

runtime::FramePtr frameOf(const Cooked& cooked, const std::string& output, std::size_t index) {
    return *cooked.asset.frame(output, index);
}

std::size_t countIn(const runtime::FramePtr& frame) {
    return frame->shapes.empty() ? frame->points.rows : frame->shapes[0].instances.rows;
}

}  // namespace

TEST_CASE("the muzzle flash is gone within three frames, and every layer of it and of the impact scales with size") {
    const Project project;
    const Cooked rifle = effect(project, "combat/muzzleFlash");
    CHECK(rifle.asset.params() == runtime::Params{{"light", 1}, {"size", 0.28}});
    for (const char* layer : {"flash", "flame", "light"}) {
        CHECK(countIn(frameOf(rifle, layer, 2)) > 0);
        CHECK(countIn(frameOf(rifle, layer, 3)) == 0);
    }
    CHECK(rifle.asset.output("flash")->materials[0].emissionTexture.has_value());
    for (const auto& [name, frames] : {std::pair("combat/muzzleFlash", 54U), std::pair("combat/impact", 66U)}) {
        const Cooked small = effect(project, name, {"size=1"});
        const Cooked large = effect(project, name, {"size=4", "light=2"});
        CHECK(small.asset.outputs().size() == 5);
        for (const runtime::Output& output : small.asset.outputs()) {
            CAPTURE(output.name);
            const runtime::Bounds other = *large.asset.output(output.name)->bounds;
            CHECK(output.frames == frames);
            CHECK(output.fps == 60);
            CHECK(output.bounds->min[2] < 0);
            CHECK(countIn(frameOf(small, output.name, frames - 1)) == 0);
            for (std::size_t axis = 0; axis < 3; ++axis) {
                CHECK(other.min[axis] == Approx(4 * output.bounds->min[axis]).epsilon(0.005));
                CHECK(other.max[axis] == Approx(4 * output.bounds->max[axis]).epsilon(0.005));
            }
        }
        CHECK(frameOf(large, "light", 0)->points.floats("intensity")[0] ==
              Approx(32 * frameOf(small, "light", 0)->points.floats("intensity")[0]));
    }
}

TEST_CASE("the wall stands still, is breached, settles above the ground, and is whole again for its loop") {
    const Project project;
    const Cooked blast = effect(project, "blast/wall_blast");
    const runtime::Output& wall = *blast.asset.output("wall");
    CHECK(wall.frames / wall.fps == Approx(9.6));
    CHECK(wall.loop);
    const auto furthestMove = [&](std::size_t from, std::size_t to) {
        double furthest = 0;
        for (std::size_t row = 0; row < countIn(frameOf(blast, "wall", 0)); ++row) {
            furthest = std::max(
                furthest, glm::distance(vectorAt(frameOf(blast, "wall", from)->shapes[0].instances, "position", row),
                                        vectorAt(frameOf(blast, "wall", to)->shapes[0].instances, "position", row)));
        }
        return furthest;
    };
    CHECK(furthestMove(0, 24) == 0);
    CHECK(furthestMove(230, 240) < 0.05);
    CHECK(furthestMove(287, 0) < 0.002);
    const auto cornersInBreach = [&](std::size_t index) {
        return std::ranges::count_if(Surface(*frameOf(blast, "wall", index)).triangles,
                                     [](const auto& corners) { return glm::distance(corners[0], {0, 1.7, 0}) < 0.6; });
    };
    CHECK(cornersInBreach(0) > 100);
    CHECK(cornersInBreach(240) == 0);
    CHECK(Surface(*frameOf(blast, "wall", 240)).min.y > -0.01);
    CHECK(report(project, "cook -j 1 --cache other " +
                              test::quoted(sourcePath("samples/effects/blast")))["assets"][0]["digest"] ==
          blast.asset.digest());
}

TEST_CASE("a gunner fires at its rate, owes at most two shots, and stands its impact at its distance") {
    const Project project;
    effect(project, "combat/muzzleFlash");
    effect(project, "combat/impact");
    effect(project, "combat/tracer", {"distance=30"});
    const runtime::Library library = *runtime::Library::open(project.path(".kiln"));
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
    CHECK(gun->effects[2].bounds()->min[2] ==
          Approx(-30 - gun->effects[2].asset()->output("flash")->bounds->max[2]).epsilon(0.001));
    CHECK(gun->effects[2].bounds()->max[2] > -29.5);
    auto idle = bench::BenchGunner::create(library, {.rate = 0, .tracer = ""}, {});
    idle->update(10);
    CHECK(idle->shots == 0);
    CHECK(idle->effects.size() == 2);
}

TEST_CASE("a regenerator cycles or steps, and past the input's range the last bake plays on") {
    const Project project;
    project.write("g.procGraph", graphOf(R"("out": { "op": "mesh.cube", "size": "9 + $cut" })", "",
                                         R"("inputs": { "cut": { "type": "float", "default": -3, "max": 0 } })"));
    report(project, "sweep g.procGraph --vary cut=-3..0");
    auto target = runtime::Generator::create(*runtime::Library::open(project.path(".kiln")), "g");
    std::vector<double> refused;
    bench::BenchRegenerator editor(*target, {"cut", {-2}, 5, true},
                                   [&](double value, const runtime::Error&) { refused.push_back(value); });
    std::vector<double> played(11);
    std::ranges::generate(played, [&] { return editor.update(2.5), target->asset()->params().at("cut").numbers[0]; });
    CHECK(played == std::vector<double>{-3, -2, -2, -1, -1, 0, 0, 0, 0, 0, 0});
    CHECK(refused == std::vector<double>{1, 2});
    CHECK(target->layers().size() == 1);
    CHECK(bench::BenchRegenerator(*target, {}, {}).valueAt(5) == 2);
}

TEST_CASE("on full auto the mixed bench cooks each effect once") {
    const Project project;
    const Run run =
        shell(program("bench_mixed") + " " + test::quoted(sourcePath("samples")) + " cache 11 8", project.path());
    CHECK_MESSAGE(run.status == 0, run.err);
    CHECK_SAYS(run.out, "99th percentile");
    for (const std::string name : {"muzzleFlash", "tracer", "impact"}) {
        CHECK_SAYS(run.out, "effects.combat." + name + ": cooks 1,");
    }
}

}  // namespace kiln::test
