#include "runtime/bytes.h"
#include "support/report.h"

namespace kiln::test {
namespace {

constexpr const char* graph =
    R"({ "procGraph": 1, "timeline": { "fps": 10, "frames": 3 }, "inputs": { "count": { "type": "int", "default": 2 } },
    "nodes": { "dots": { "op": "particles.simulate", "burst": "$count", "gravity": 9 }, "box": { "op": "mesh.cube" } },
    "outputs": { "dots": { "from": "@dots" }, "shell": { "from": "@box" } } })";

/// The positions in every frame of every output, or nothing after any error.
std::optional<std::string> everythingIn(const runtime::Result<runtime::Library>& library, int count) {
    const auto asset = library ? library->find("g", {{"count", count}}) : library.error();
    std::string all;
    for (const runtime::Output& output : asset ? asset->outputs() : std::vector<runtime::Output>()) {
        for (std::size_t index = 0; index < output.frames; ++index) {
            const auto frame = asset->frame(output.name, index);
            if (!frame) {
                return std::nullopt;
            }
            all += runtime::textOf(((*frame)->shapes.empty() ? (*frame)->points : (*frame)->shapes[0].mesh.vertices)
                                       .find("position")
                                       ->bytes);
        }
    }
    return asset ? std::optional(all) : std::nullopt;
}

}  // namespace

TEST_CASE("a pack holds the chosen variants once, has the same bytes every time, and opens without its cache") {
    const Project project;
    project.write("g.procGraph", graph);
    report(project, "pack g.procGraph --vary count=1,2,3 -o packs/a.kpack");
    report(project, "pack g.procGraph --vary count=3,1,2 -o b.kpack -j 1 --cache other");
    const std::string bytes = readFile(project.path("packs/a.kpack"));
    CHECK(bytes == readFile(project.path("b.kpack")));
    CHECK(bytes.find("glTF") == bytes.rfind("glTF"));
    const auto expected = everythingIn(runtime::Library::open(project.path(".kiln")), 3);
    REQUIRE(expected.has_value());
    std::filesystem::remove_all(project.path(".kiln"));
    const auto library = runtime::Library::open(project.path("b.kpack"));
    CHECK(everythingIn(library, 3) == expected);
    CHECK(library->variants("g")->size() == 3);
    CHECK(library->find("g", {{"count", 4}}).error().code == runtime::ErrorCode::NotFound);
    const std::string unaligned = "x" + bytes;
    CHECK(everythingIn(runtime::Library::openMemory({runtime::bytesOf(unaligned).subspan(1), nullptr}), 3) == expected);
    CHECK(project.kiln("pack g.procGraph --vary count=1,-1 -o b.kpack").status == 1);
    CHECK(readFile(project.path("b.kpack")) == bytes);
}

TEST_CASE(
    "under AddressSanitizer, every truncation and flipped byte of a pack or sequence gives an error or the right "
    "data") {
    const Project project;
    project.write("g.procGraph", graph);
    project.write("moving.procGraph",
                  graphOf(R"x("dots": { "op": "particles.simulate", "rate": 9, "gravity": 9, "birth": "life = 0.3" },
        "shape": { "op": "mesh.octahedron", "subdivisions": 0, "radius": "1 + time" }, "out": { "op": "geo.instance", "in": "@shape", "on": "@dots" })x",
                          "", R"("timeline": { "fps": 10, "frames": 5 })"));
    report(project, "pack g.procGraph -o g.kpack");
    report(project, "cook g.procGraph moving.procGraph -o .");
    for (const auto& [file, frames] : {std::pair("g.kpack g", "4"), {"g/dots.kseq", "3"}, {"moving/out.kseq", "5"}}) {
        const Run run = shell(program("kiln_damage") + " " + file, project.path());
        CHECK_MESSAGE(run.out == frames + std::string(" frames, 0 wrong readings\n"), run.err);
        CHECK(run.status == 0);
    }
}

}  // namespace kiln::test
