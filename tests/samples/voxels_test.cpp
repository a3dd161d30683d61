// Tests the samples that are made of voxels or of level sets.
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

bool isFireVoxel(const runtime::Voxel& voxel) { return voxel.slot <= 5; }

bool isVoxelOnGround(const runtime::Voxel& voxel) { return voxel.cell[1] == 0; }

void checkVoxelExplosion(const Project& project, const std::string& size, const runtime::Cell& gridSize,
                         std::uint32_t frames) {
    const Cooked blast = project.cookFile(sourcePath("samples/voxel_explosion.procGraph"), {"size=" + size});
    const runtime::Output& output = *blast.asset.output("blast");
    CHECK(output.cells->size == gridSize);
    CHECK(output.frames == frames);
    CHECK(output.loop);

    const auto early = runtime::voxelsOf(*frameOf(blast.asset, "blast", frames / 12));
    CHECK(std::ranges::all_of(early, isFireVoxel));
    CHECK(std::ranges::any_of(early, isVoxelOnGround));

    const auto late = runtime::voxelsOf(*frameOf(blast.asset, "blast", frames * 4 / 5));
    CHECK(late.size() > 100);
    CHECK(std::ranges::count_if(late, isFireVoxel) < 20);

    const auto last = runtime::voxelsOf(*frameOf(blast.asset, "blast", frames - 1));
    CHECK(last.empty());
}

}  // namespace

TEST_CASE("the voxel explosion burns on the ground, turns to smoke, clears for its loop, and leaves a crater") {
    const Project project;
    checkVoxelExplosion(project, "small", {64, 56, 64}, /*frames=*/30);
    checkVoxelExplosion(project, "large", {128, 112, 128}, /*frames=*/78);

    // The program draws a slice of its world as text. Afterward the slice has a crater, and no fire or smoke.
    const Run run = project.run(program("stamp_explosion"));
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
            const bool isDark = index > 6;
            CHECK(frameOf(flash.asset, "flash", index)->bricks.empty() == isDark);
        }
    }
}

TEST_CASE("the arch is closed at each level, and open beneath") {
    const Project project;
    const Cooked arch = project.cookFile(sourcePath("samples/arch.procGraph"));
    for (std::size_t level = 1; level < 4; ++level) {
        const Surface rock(*frameOf(arch.asset, "rock", 0, level));
        CHECK(rock.openEdges() == 0);
        CHECK(rock.max.y > 7);
        CHECK(rock.trianglesNear({0, 3, 0}, 2) == 0);
    }
}

}  // namespace kiln::test
