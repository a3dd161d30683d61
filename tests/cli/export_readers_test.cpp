// Exports, as readers that are no part of Kiln see them.
#include "image/image_file.h"
#include "runtime/bytes.h"
#include "support/samples.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using doctest::Approx;

std::string reader(const std::string& name) { return test::quoted(sourcePath("tests/support/readers/" + name)); }
bool hasNodePackage(const std::string& name) { return available("node -e 'require.resolve(\"" + name + "\")'", name); }

Json resultOf(const std::string& command, const Project& project) {
    const Run run = shell(command, project.path());
    REQUIRE_MESSAGE(run.status == 0, run.out, run.err);
    const std::size_t start = contains(run.out, "RESULT ") ? run.out.find("RESULT ") + 7 : 0;
    return Json::parse(run.out.substr(start, run.out.find('\n', start) - start));
}

void exportSample(const Project& project, const std::string& arguments, const std::string& folder = "out") {
    onSamples("export " + arguments + " -o " + test::quoted(project.path(folder)));
}

Json inBlender(const Project& project, const std::string& arguments) {
    return resultOf("PATH=$(getconf PATH) blender -b --factory-startup --python-exit-code 1 -P " +
                        reader("blender.py") + " -- " + arguments,
                    project);
}

bool isBoxOf(const Json& box, const Surface& surface, double tolerance) {
    return near({box[0][0], box[0][1], box[0][2]}, surface.min, tolerance) &&
           near({box[1][0], box[1][1], box[1][2]}, surface.max, tolerance);
}

}  // namespace

TEST_CASE("each sample goes to the validator as each kind of glTF") {
    std::string names;
    for (const Json& asset : cookedSamples()["assets"]) {
        const bool suits = std::ranges::any_of(asset["outputs"], [](const Json& output) {
            return output["kind"] == "model" || output["kind"] == "voxels";
        });
        names += suits || asset["outputs"].contains("light") ? " " + asset["name"].get<std::string>() : "";
    }
    const Project project;
    for (const char* options :
         {"--lods names --collision", "--lods msft --instancing --quantize", "--compress --instancing"}) {
        exportSample(project, names + " --as gltf " + options, options);
    }
    exportSample(project, "effects.blast.wall_blast effects.waterfall.wf_water --as vat");
    std::size_t count = 0;
    for (const fs::path& file : project.filesIn("")) {
        if (file.extension() == ".glb") {
            fs::copy_file(file, modelsToValidate() / (std::to_string(++count) + file.filename().string()));
        }
    }
    CHECK(count > 80);
}

TEST_CASE("glTF-Transform decodes a compressed export to the plain one's triangles") {
    const Project project;
    exportSample(project, "house --as gltf", "plain");
    exportSample(project, "house --as gltf --compress", "packed");
    CHECK_FALSE(contains(readFile(project.path("plain/house/house.glb")), "extensionsRequired"));
    if (hasNodePackage("@gltf-transform/core")) {
        const Json read =
            resultOf("node " + reader("decode.cjs") + " plain/house/house.glb packed/house/house.glb", project);
        CHECK(read["plain"] == Surface(**sample("house").frame("house")).triangles.size());
        CHECK(read["packed"] == read["plain"]);
        CHECK(read["apart"] < 0.01);
    }
}

TEST_CASE("Blender imports materials, lights, rigid bodies and morph targets") {
    if (!available("command -v blender", "Blender")) {
        return;
    }
    const Project project;
    exportSample(project, "house effects.blast.wall_blast --as gltf");
    const Json house = inBlender(project, "out/house/house.glb 30");
    CHECK(house["materials"] == Json::array({"glass", "roof", "stone", "walls", "wood"}));
    CHECK(house["triangles"] == Surface(**sample("house").frame("house")).triangles.size());

    const Json blast = inBlender(project, "out/*blast/*blast.glb 30 0 40 200");
    CHECK(blast["lights"] == 2);
    const runtime::Asset baked = sample("effects.blast.wall_blast");
    for (std::size_t at = 0; const std::size_t index : {0U, 40U, 200U}) {
        const runtime::FramePtr frame = *baked.frame("wall", index);
        const runtime::Table& blocks = frame->shapes[0].instances;
        REQUIRE(blocks.rows > 100);
        std::size_t row = 0;
        runtime::forEachPlacement(*frame, [&](const runtime::Placement& copy) {
            const Json& box = blast["boxes"][at]["wall_" + std::to_string(blocks.ints("id")[row++])];
            const runtime::Table& vertices = frame->shapes[copy.shape].mesh.vertices;
            Point low(1e9);
            for (std::size_t vertex = 0; vertex < vertices.rows; ++vertex) {
                const Point own = vectorAt(vertices, "position", vertex);
                const auto axis = [&](std::size_t first) {
                    return Point(copy.transform[first], copy.transform[first + 1], copy.transform[first + 2]);
                };
                low = glm::min(low, axis(0) * own.x + axis(3) * own.y + axis(6) * own.z + axis(9));
            }
            CHECK(near({box[0][0], box[0][1], box[0][2]}, low, 0.002));
        });
        ++at;
    }

    const Cooked wave = project.cook(graphOf(
        R"x("ball": { "op": "mesh.sphere" }, "out": { "op": "geo.set", "in": "@ball", "code": "position.y *= 1 + time" })x",
        "", R"("timeline": { "fps": 10, "frames": 5 })"));
    report(project, "export g.procGraph --as gltf --quantize -o out");
    CHECK(isBoxOf(inBlender(project, "out/g/g.glb 10 3")["boxes"][0].front(), Surface(*wave.frame(3)), 0.002));
}

TEST_CASE("OpenVDB's tools read every frame of smoke, with the same grids and the right counts") {
    if (!available("command -v vdb_print", "vdb_print")) {
        return;
    }
    const Project project;
    const Cooked smoke = project.cook(
        graphOf(R"x("puff": { "op": "particles.simulate", "burst": 1, "start": 0.2, "birth": "size = 0.5" },
        "out": { "op": "smoke.simulate", "from": "@puff", "cell": 0.1 })x",
                "", R"("timeline": { "fps": 10, "frames": 5 })"));
    report(project, "export g.procGraph --as vdb -o out");
    CHECK(smoke.frame(0)->bricks.empty());
    for (const std::size_t index : {0U, 4U}) {
        const Run run = shell("vdb_print -l out/g/out.000" + std::to_string(index) + ".vdb", project.path());
        CHECK_SAYS(run.out, "Name: density");
        CHECK_SAYS(run.out, "Name: temperature");
        CHECK_SAYS(run.out, "fps: 10");
        CHECK_SAYS(run.out, "file_voxel_count: " +
                                std::to_string(std::ranges::count_if(smoke.frame(index)->cells.floats("density"),
                                                                     [](float value) { return value != 0; })) +
                                "\n");
    }
}

TEST_CASE("three.js reads voxels, points and heights") {
    if (!hasNodePackage("three")) {
        return;
    }
    const Project project;
    const auto read = [&](const std::string& file) {
        return resultOf("node " + reader("three.cjs") + " " + file, project);
    };
    exportSample(project, "voxel_muzzle_flash --as vox");
    const Json models = read("out/voxel_muzzle_flash/flash.vox");
    const runtime::Asset flash = sample("voxel_muzzle_flash");
    REQUIRE(models.size() == 21);
    for (std::size_t index = 0; index < 21; ++index) {
        CHECK(models[index]["voxels"] == runtime::voxelsOf(**flash.frame("flash", index)).size());
    }

    project.write(
        "g.procGraph",
        graphOf(
            R"x("row": { "op": "points.grid", "count": [2, 1, 1] }, "out": { "op": "geo.set", "in": "@row", "code": "color = vec3(id, 0, 1); age = 3" })x"));
    report(project, "export g.procGraph --as ply -o out");
    CHECK(read("out/g/out.ply")["position"] == Json::array({-0.5, 0, 0, 0.5, 0, 0}));
    CHECK(read("out/g/out.ply")["color"].size() == 6);

    project.write(
        "g.procGraph",
        graphOf(
            R"("flat": { "op": "terrain.grid", "size": [2, 1] }, "out": { "op": "geo.set", "in": "@flat", "code": "height = 7.25 + index" })"));
    report(project, "export g.procGraph --as exr -o out");
    CHECK(read("out/g/out.exr")["width"] == 3);
    CHECK(read("out/g/out.exr")["values"][0] == 10.25);
}

TEST_CASE("the web page shows a LOD chain, instances, a VAT and a flipbook") {
    if (!available("command -v chromium", "Chromium") || !hasNodePackage("playwright-core")) {
        return;
    }
    const Project project;
    std::istringstream readme(readFile(sourcePath("samples/web/README.md")));
    for (std::string line; std::getline(readme, line);) {
        if (line.starts_with("kiln export ../")) {
            exportSample(project, line.substr(15, line.find(" -o ") - 15), "assets");
        }
    }
    for (const char* file : {"index.html", "kiln.mjs", "page.mjs"}) {
        fs::copy_file(sourcePath("samples/web") / file, project.path(file));
    }
    const Json result = resultOf("ln -s \"$NODE_PATH\" node_modules && node " + reader("browse.cjs") +
                                     " \"$(command -v chromium)\" 0 1.1 2.5 4.8",
                                 project);
    fs::copy_file(project.path("2.5.png"), fs::path(KILN_BUILD) / "web.png", fs::copy_options::overwrite_existing);
    CHECK(result["errors"] == Json::array());
    const auto levels = sample("arch").output("rock")->levels;
    for (std::size_t level = 0; level < 4; ++level) {
        CHECK(result["drawn"][level]["lods"]["triangles"] == levels.at(level).triangles);
    }
    CHECK(result["drawn"][0]["instances"]["calls"] == 1);
    CHECK(result["drawn"][0]["instances"]["triangles"] ==
          Surface(**sample("rock_field").frame("rocks")).triangles.size());

    // The share of a part of a panel that has some colour.
    const auto shareOf = [&](const char* time, int panel, std::array<int, 4> part, bool (*isIt)(int, int, int)) {
        const formats::Pixels16 shot =
            formats::decodeImage(runtime::bytesOf(readFile(project.path(time + std::string(".png")))));
        double count = 0;
        for (int at = 0; at < part[2] * part[3]; ++at) {
            const std::uint16_t* pixel = shot.rgba.data() + 4L * ((panel / 2 * 360 + part[1] + at / part[2]) * 960 +
                                                                  panel % 2 * 480 + part[0] + at % part[2]);
            count += isIt(pixel[0] / 257, pixel[1] / 257, pixel[2] / 257) ? 1 : 0;
        }
        return count / part[2] / part[3];
    };
    const auto isLit = [](int red, int, int) { return red > 45; };
    const auto isWarm = [](int red, int, int blue) { return red > 90 && red > blue + 50; };
    constexpr std::array whole{0, 30, 480, 330};
    CHECK(shareOf("0", 0, whole, isWarm) > 0.08);
    CHECK(shareOf("4.8", 0, whole, isWarm) / shareOf("0", 0, whole, isWarm) == Approx(1).epsilon(0.15));
    CHECK(shareOf("0", 1, whole, isLit) > 0.05);
    constexpr std::array breach{265, 150, 20, 20};
    CHECK(shareOf("0", 2, breach, isLit) > 0.9);
    CHECK(shareOf("4.8", 2, {0, 260, 480, 100}, isLit) > shareOf("0", 2, {0, 260, 480, 100}, isLit) + 0.01);
    CHECK(shareOf("2.5", 3, whole, isWarm) > 0.01);
    CHECK(shareOf("2.5", 3, {0, 30, 480, 120}, isLit) > shareOf("0", 3, {0, 30, 480, 120}, isLit) + 0.01);
}

}  // namespace kiln::test
