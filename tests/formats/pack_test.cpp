// Tests packs, and the loader's reading of damaged packs and sequences.
#include "runtime/bytes.h"
#include "support/report.h"

namespace kiln::test {
namespace {

constexpr const char* packedGraph = R"({ "procGraph": 1,
    "timeline": { "fps": 10, "frames": 3 },
    "inputs": { "count": { "type": "int", "default": 2 } },
    "nodes": {
        "dots": { "op": "particles.simulate", "burst": "$count", "gravity": 9 },
        "box": { "op": "mesh.cube" } },
    "outputs": { "dots": { "from": "@dots" }, "shell": { "from": "@box" } } })";

/// The bytes of the positions in every frame of every output of one variant.
std::string allPositionBytes(const runtime::Library& library, int count) {
    const auto asset = library.find("g", {{"count", count}});
    REQUIRE_MESSAGE(asset, asset.error().message);

    std::string bytes;
    for (const runtime::Output& output : asset->outputs()) {
        for (std::size_t index = 0; index < output.frames; ++index) {
            const auto frame = frameOf(*asset, output.name, index);
            const runtime::Table& table = frame->shapes.empty() ? frame->points : frame->shapes[0].mesh.vertices;
            bytes += runtime::textOf(table.find("position")->bytes);
        }
    }
    return bytes;
}

void checkDamageIsNoticed(const Project& project, const std::string& arguments, int frameCount) {
    const Run run = project.run(program("kiln_damage") + " " + arguments);
    CHECK_MESSAGE(run.out == std::to_string(frameCount) + " frames, 0 wrong readings\n", run.err);
    CHECK(run.status == 0);
}

}  // namespace

TEST_CASE("a pack holds the chosen variants once, has the same bytes every time, and opens without its cache") {
    const Project project;
    project.write("g.procGraph", packedGraph);
    report(project, "pack g.procGraph --vary count=1,2,3 -o packs/a.kpack");
    report(project, "pack g.procGraph --vary count=3,1,2 -o b.kpack -j 1 --cache other");
    const std::string bytes = project.read("packs/a.kpack");
    CHECK(bytes == project.read("b.kpack"));
    CHECK(bytes.find("glTF") == bytes.rfind("glTF"));

    const std::string expected = allPositionBytes(project.library(), 3);
    std::filesystem::remove_all(project.path(".kiln"));
    const runtime::Library library = project.library("b.kpack");
    CHECK(allPositionBytes(library, 3) == expected);
    CHECK(library.variants("g")->size() == 3);
    CHECK(library.find("g", {{"count", 4}}).error().code == runtime::ErrorCode::NotFound);

    const std::string shifted = "x" + bytes;
    const runtime::FileBytes unaligned{runtime::bytesOf(shifted).subspan(1), nullptr};
    const auto inMemory = runtime::Library::openMemory(unaligned);
    REQUIRE_MESSAGE(inMemory, inMemory.error().message);
    CHECK(allPositionBytes(*inMemory, 3) == expected);

    // A pack that fails leaves the old file alone.
    CHECK(project.kiln("pack g.procGraph --vary count=1,-1 -o b.kpack").status == 1);
    CHECK(project.read("b.kpack") == bytes);
}

TEST_CASE(
    "under AddressSanitizer, every truncation and flipped byte of a pack or sequence gives an error or the right "
    "data") {
    const Project project;
    project.write("g.procGraph", packedGraph);
    const std::string movingNodes = R"(
        "dots": { "op": "particles.simulate", "rate": 9, "gravity": 9, "birth": "life = 0.3" },
        "shape": { "op": "mesh.octahedron", "subdivisions": 0, "radius": "1 + time" },
        "out": { "op": "geo.instance", "in": "@shape", "on": "@dots" })";
    project.write("moving.procGraph", graphOf(movingNodes, /*outputKeys=*/"", timelineOf(10, 5)));
    report(project, "pack g.procGraph -o g.kpack");
    report(project, "cook g.procGraph moving.procGraph -o .");

    checkDamageIsNoticed(project, "g.kpack g", /*frameCount=*/4);
    checkDamageIsNoticed(project, "g/dots.kseq", /*frameCount=*/3);
    checkDamageIsNoticed(project, "moving/out.kseq", /*frameCount=*/5);
}

}  // namespace kiln::test
