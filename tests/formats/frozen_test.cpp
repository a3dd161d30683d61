// The files in tests/frozen were written by released versions of Kiln. They never change, and must always open.
#include "runtime/mapped_file.h"
#include "runtime/sequence_reader.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

void checkKinds(const runtime::Result<runtime::Asset>& found) {
    REQUIRE_MESSAGE(found, found.error().message);
    const auto frame = [&](const char* output, std::size_t index = 0, std::size_t level = 0) {
        return *found->frame(output, index, level);
    };
    CHECK(Surface(*frame("model")).volume() == Approx(8));
    CHECK(Surface(*frame("model", 0, 1)).volume() == Approx(4.0 / 3));
    CHECK(found->output("model")->materials.at(0).colorTexture == found->output("image")->levels.at(0).file);
    CHECK(near(vectorAt(frame("points", 2)->points, "position", 1), {1, -2, 0}, 0.001));
    CHECK(near(Surface(*frame("instances", 2)).min, {-1, -3, -1}, 0.001));
    CHECK(frame("terrain")->points.floats("height").back() == 3);
    CHECK(runtime::sampleField(*found->output("field"), *frame("field"), {0, 0, 0})[2] == -1);
    CHECK(std::ranges::max(frame("volume", 2)->cells.floats("density")) == Approx(1).epsilon(0.002));
    CHECK(runtime::voxelsOf(*frame("voxels", 2)) == std::vector<runtime::Voxel>{{{2, 0, 0}, 7}});
}

}  // namespace

TEST_CASE("version 1 of the graph, the cache, the pack and the sequence opens") {
    const Project project;
    std::filesystem::copy(sourcePath("tests/frozen/1"), project.path(), std::filesystem::copy_options::recursive);
    for (const char* stored : {"cache", "kinds.kpack"}) {
        checkKinds(runtime::Library::open(project.path(stored))->find("kinds", {{"side", 2}}));
    }
    CHECK(project.kiln("cache verify --cache cache").status == 0);
    CHECK(runtime::SequenceReader(runtime::mapFile(project.path("points.kseq")).value()).read(2).points.rows == 2);
    checkKinds(project.cookFile("kinds.procGraph", {"side=2"}, "cache").asset);
}

}  // namespace kiln::test
