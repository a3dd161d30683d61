#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {

TEST_CASE("the voxel explosion burns on the ground, turns to smoke, clears for its loop, and leaves a crater") {
    const Project project;
    for (const auto& [size, stage, frames] :
         {std::tuple("small", runtime::Cell{64, 56, 64}, 30U), {"large", {128, 112, 128}, 78U}}) {
        const Cooked blast =
            project.cookFile(sourcePath("samples/voxel_explosion.procGraph"), {std::string("size=") + size});
        const runtime::Output& output = *blast.asset.output("blast");
        CHECK(output.cells->size == stage);
        CHECK(output.frames == frames);
        CHECK(output.loop);
        const auto voxelsAt = [&](std::size_t index) { return runtime::voxelsOf(**blast.asset.frame("blast", index)); };
        const auto isFire = [](const runtime::Voxel& voxel) { return voxel.slot <= 5; };
        CHECK(std::ranges::all_of(voxelsAt(frames / 12), isFire));
        CHECK(
            std::ranges::any_of(voxelsAt(frames / 12), [](const runtime::Voxel& voxel) { return voxel.cell[1] == 0; }));
        CHECK(voxelsAt(frames * 4 / 5).size() > 100);
        CHECK(std::ranges::count_if(voxelsAt(frames * 4 / 5), isFire) < 20);
        CHECK(voxelsAt(frames - 1).empty());
    }
    const Run run = shell(program("stamp_explosion"), project.path());
    REQUIRE_MESSAGE(run.status == 0, run.err);
    const std::string after = run.out.substr(run.out.find("after"));
    CHECK_SAYS(after, "#        ");
    CHECK_SAYS(after, "oo");
    CHECK(after.find_first_of("@%*+-:.") == std::string::npos);
}

TEST_CASE("each voxel muzzle flash is lit for 0.13 s in every 0.42 s, along -Z") {
    const Project project;
    for (const std::string type : {"star", "cone", "bloom"}) {
        const Cooked flash = project.cookFile(sourcePath("samples/voxel_muzzle_flash.procGraph"), {"type=" + type});
        const runtime::Output& output = *flash.asset.output("flash");
        CHECK(output.frames / output.fps == doctest::Approx(0.42));
        CHECK(output.cells->size == runtime::Cell{48, 48, 48});
        CHECK(output.bounds->max[2] < 0.001);
        for (std::size_t index = 0; index < output.frames; ++index) {
            CHECK((*flash.asset.frame("flash", index))->bricks.empty() == (index > 6));
        }
    }
}

TEST_CASE("the arch is closed at each level, and open beneath") {
    const Project project;
    const Cooked arch = project.cookFile(sourcePath("samples/arch.procGraph"));
    for (std::size_t level = 1; level < 4; ++level) {
        const Surface rock(**arch.asset.frame("rock", 0, level));
        CHECK(rock.openEdges() == 0);
        CHECK(rock.max.y > 7);
        CHECK(std::ranges::none_of(rock.triangles,
                                   [](const auto& corners) { return glm::distance(corners[0], {0, 3, 0}) < 2; }));
    }
}

}  // namespace kiln::test
