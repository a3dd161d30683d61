#include <random>

#include "image/image_file.h"
#include "runtime/bytes.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

std::string caller(const std::string& ports, const std::string& graphKeys = "") {
    return graphOf(R"("out": { "op": "graph.call", )" + ports + "}", "", graphKeys);
}

std::string flatPng(std::uint8_t shade) { return formats::encodePng({1, 1, {shade, shade, shade, 255}}); }

formats::Pixels16 pixelsOf(const runtime::Asset& asset, const runtime::Blob& blob) {
    return formats::decodeImage(asset.file(blob)->bytes);
}

}  // namespace

TEST_CASE("a called graph takes numbers, text and geometry, and runs once for each item") {
    const Project project;
    project.write("kiln.json", "{}");
    project.write(
        "parts/shift.procGraph",
        R"({ "procGraph": 1, "inputs": { "shape": { "type": "geometry" }, "x": { "type": "float", "step": 1 }, "paint": { "type": "string", "default": "red" } },
        "nodes": { "moved": { "op": "geo.transform", "in": "$shape", "translate": ["$x", 0, 0] }, "painted": { "op": "mesh.material", "in": "@moved", "name": "$paint" } },
        "outputs": { "plain": { "from": "$shape" }, "moved": { "from": "@painted" } } })");
    const Cooked cooked = project.cook(graphOf(R"x("box": { "op": "mesh.cube" },
        "row": { "op": "graph.each", "graph": "parts.shift", "count": 3, "with": { "shape": "@box", "x": "2.1 * index + count", "paint": "blue" } },
        "out": { "op": "geo.set", "in": "@row.moved" })x"));
    CHECK(Surface(*cooked.frame()).volume() == Approx(3));
    CHECK(Surface(*cooked.frame()).max.x == 7.5);
    CHECK(cooked.output().materials.at(0).name == "blue");
    CHECK(std::ranges::count(cooked.ran, "row[2]/moved") == 1);
    CHECK(report(project, "check .")["ok"] == true);
    CHECK_SAYS(project.errors(caller(R"("graph": "parts/shift.procGraph", "with": { "y": 1 })")),
               "needs the input `shape`");
    CHECK_SAYS(project.errors(caller(R"("graph": "parts.shfit")")), "did you mean `parts.shift`?");
}

TEST_CASE("a called graph runs on time - start, and its emitter moves between frames") {
    const Project project;
    project.write(
        "jet.procGraph",
        graphOf(R"("out": { "op": "particles.simulate", "rate": 40, "birth": "position.x = $x; position.y = time" })",
                "", R"("inputs": { "x": { "type": "float" } })"));
    const Cooked cooked = project.cook(caller(R"("graph": "jet.procGraph", "start": 0.2, "with": { "x": "time * 10" })",
                                              R"("timeline": { "fps": 10, "frames": 5 })"));
    CHECK(cooked.frame(1)->points.rows == 0);
    REQUIRE(cooked.frame(4)->points.rows == 9);
    for (std::size_t row = 0; row < 9; ++row) {
        CHECK(near(vectorAt(cooked.frame(4)->points, "position", row),
                   {2 + static_cast<double>(row) / 4, static_cast<double>(row) / 40, 0}, 0.001));
    }
}

TEST_CASE("cycles of calls, calls too deep or too many, and clashing names are errors") {
    const Project project;
    project.write("other.procGraph", caller(R"("graph": "g.procGraph")"));
    CHECK_SAYS(project.errors(caller(R"("graph": "other.procGraph")")),
               "g.procGraph -> other.procGraph -> g.procGraph");
    project.write("0.procGraph", graphOf(R"("out": { "op": "mesh.cube" })"));
    for (int depth = 1; depth <= 33; ++depth) {
        const std::string call = R"({ "op": "graph.call", "graph": ")" + std::to_string(depth - 1) + ".procGraph\" }";
        project.write(std::to_string(depth) + ".procGraph", graphOf("\"twin\": " + call + ", \"out\": " += call));
    }
    CHECK_SAYS(project.errors(caller(R"("graph": "33.procGraph")")), "the limit is 32");
    CHECK_SAYS(project.errors(caller(R"("graph": "30.procGraph")")), "the limit is 100,000");
    project.write("pack/kiln.json", "{}");
    project.write("pack/a/b.procGraph", readFile(project.path("0.procGraph")));
    CHECK(shell(program() + " cook a.b", project.path("pack/a")).status == 0);
    CHECK(std::filesystem::exists(project.path("pack/.kiln")));
    project.write("pack/a.b.procGraph", readFile(project.path("0.procGraph")));
    CHECK_SAYS(project.kiln("cook pack/a/b.procGraph").err, "both have the asset name `a.b`");
}

TEST_CASE("modules hold statements, and read no inputs") {
    const Project project;
    project.write("sizes.module", "// Sizes\r\nlet unit = 0.5; fn twice(x) = (x\r\n  * 2)\r\n");
    const std::string graph =
        graphOf(R"x("out": { "op": "mesh.cube", "size": "twice(unit) * 3" })x", "",
                R"("imports": ["sizes.module"], "inputs": { "n": { "type": "int", "default": 1 } })");
    CHECK(Surface(*project.cook(graph).frame()).volume() == Approx(27));
    project.write("sizes.module", "fn twice(x) = 2 * x\nlet unit = $n");
    CHECK_SAYS(project.errors(graph), "sizes.module:2:12: error: a module cannot read inputs");
}

TEST_CASE("a material is found beside its graph, then in materials folders up to the package, else it is grey") {
    const Project project;
    project.write(
        "pack/a/house.procGraph",
        graphOf(
            R"("box": { "op": "mesh.cube" }, "out": { "op": "mesh.material", "in": "@box", "name": "roof", "where": "normal.y > 0" })"));
    project.write("pack/kiln.json", "{}");
    const auto roughnessAfter = [&](const std::string& file, const std::string& value) {
        project.write(file, R"({ "roughness": )" + value + "}");
        return project.cookFile("pack/a/house.procGraph").output().materials.at(1).roughness;
    };
    CHECK(roughnessAfter("materials/roof.mat", "0.1") == 0.8F);
    CHECK(roughnessAfter("pack/materials/roof.mat", "0.2") == 0.2F);
    CHECK(roughnessAfter("pack/a/materials/roof.mat", "0.3") == 0.3F);
    CHECK(roughnessAfter("pack/a/house_roof.mat", "0.4") == 0.4F);
    project.write(
        "pack/a/house.mat",
        R"({ "color": "#ff0000", "blend": "mask", "cutoff": 0.25, "emission": [1, 0.5, 0], "emission_strength": 4, "double_sided": true })");
    const Json material = glbJson(project.cookFile("pack/a/house.procGraph").asset)["materials"][0];
    CHECK(material["pbrMetallicRoughness"]["baseColorFactor"] == Json{1, 0, 0, 1});
    CHECK(material["alphaMode"] == "MASK");
    CHECK(material["doubleSided"] == true);
    CHECK(material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] == 4);
}

TEST_CASE("bad materials and names get clear errors") {
    const Project project;
    const auto named = [](const std::string& name) {
        return graphOf(R"("box": { "op": "mesh.cube" }, "out": { "op": "mesh.material", "in": "@box", "name": ")" +
                       name + "\" }");
    };
    for (const std::string& name : std::vector<std::string>{"", "a/b", "a.b", "c:", "a\\\\b", std::string(65, 'x')}) {
        CHECK_SAYS(project.errors(named(name)), "cannot name a material");
    }
    project.write("g_a.mat", R"({ "roughnes": 1, "metallic": 2 })");
    CHECK_SAYS(project.errors(named("a")), "g_a.mat:1:3: error");
    CHECK_SAYS(project.errors(named("a")), "0 to 1");
    project.write("g_a.mat", R"({ "color_texture": "wood.png" })");
    CHECK_SAYS(project.errors(named("a")), "there is no file");
    project.write("wood.png", flatPng(9).substr(0, 40));
    CHECK_SAYS(project.errors(named("a")), "truncated");
}

TEST_CASE(
    "--write-materials creates what is missing and overwrites nothing; a plain cook writes nothing beside sources") {
    const Project project;
    project.write(
        "src/house.procGraph",
        graphOf(
            R"("box": { "op": "mesh.cube" }, "a": { "op": "mesh.material", "in": "@box", "name": "roof", "where": "normal.y > 0" },
        "out": { "op": "mesh.material", "in": "@a", "name": "floor", "where": "normal.y < 0" })"));
    project.write("src/house_floor.mat", "{ }");
    report(project, "cook src");
    CHECK(project.filesIn("src").size() == 2);
    CHECK(report(project, "cook src --write-materials")["files"] == Json{"src/house.mat", "src/house_roof.mat"});
    CHECK(readFile(project.path("src/house_floor.mat")) == "{ }");
    CHECK(project.cookFile("src/house.procGraph").output().materials.at(1).color[0] == 0.5F);
}

TEST_CASE("a shader and its includes travel with the asset") {
    const Project project;
    project.write("fx/shaders/glow.glsl",
                  "#include <engine.h>\r\n  # include \"../common/noise.glsl\"\r\n/* #include \"no\"\r\n#include "
                  "\"nor\" */\r\n// #include \"none\"\r\n");
    project.write("fx/common/noise.glsl", "#include \"../shaders/glow.glsl\"\nfloat n;");
    project.write("g.mat", R"({ "shader": "fx/shaders/glow.glsl" })");
    const Cooked cooked = project.cook(graphOf(R"("out": { "op": "mesh.cube" })"));
    const auto& files = cooked.output().materials.at(0).shader;
    REQUIRE(files.size() == 2);
    CHECK(files[1].name == "common/noise.glsl");
    CHECK(runtime::textOf(cooked.asset.file(files[1].file)->bytes).ends_with("float n;"));
    report(project, "cook g.procGraph -o out");
    CHECK(std::filesystem::exists(project.path("out/g/shaders/default/shaders/glow.glsl")));
}

TEST_CASE("images are painted, read, turned into normal maps and packed into atlases") {
    const Project project;
    project.write("grey.png", flatPng(128));
    const auto image = [&](const std::string& out) {
        const Cooked cooked = project.cook(graphOf(
            R"x("ramp": { "op": "image.make", "size": [8, 4], "code": "color = vec3(uv.x + 2 * uv.y, 0.2158605, 0)" },
            "grey": { "op": "image.import", "file": "grey.png" }, "out": )x" +
            out));
        CHECK(cooked.output().kind == runtime::OutputKind::Image);
        return pixelsOf(cooked.asset, cooked.output().levels[0].file);
    };
    const auto atlas = image(R"({ "op": "image.atlas", "in": ["@ramp", "@grey"], "padding": 0.2 })");
    CHECK(atlas.width == 16);
    CHECK(atlas.rgba[std::size_t{7} * 4 + 1] == 128 * 257);
    CHECK(atlas.rgba[std::size_t{7} * 4 + 2] == 0);
    CHECK(atlas.rgba[std::size_t{8} * 4 + 2] == 128 * 257);
    // Heights that rise to the right and downward tilt the normal left and up.
    const auto normals = image(R"({ "op": "image.normal_map", "in": "@ramp", "depth": 0.25 })");
    const auto* pixel = &normals.rgba[std::size_t{8 + 3} * 4];
    CHECK(near(Point(pixel[0], pixel[1], pixel[2]) / 65535.0 * 2.0 - 1.0, glm::normalize(Point(-0.25, 1, 1)), 0.01));
}

TEST_CASE("a material takes a texture from a graph, and its own graph's follows the parameters") {
    const Project project;
    project.write(
        "g.mat",
        R"({ "color_texture": { "graph": "g.procGraph" }, "occlusion_texture": { "graph": "g", "output": "paint", "with": { "shade": 0.2 } } })");
    const Cooked cooked = project.cook(R"({ "procGraph": 1, "inputs": { "shade": { "type": "float", "default": 0 } },
        "nodes": { "box": { "op": "mesh.cube" }, "paint": { "op": "image.make", "size": 2, "code": "color.r = $shade" } },
        "outputs": { "out": { "from": "@box" }, "paint": { "from": "@paint" } } })",
                                       {"shade=0.2158605"});
    const runtime::Material& material = cooked.output().materials.at(0);
    CHECK(pixelsOf(cooked.asset, *material.colorTexture).rgba[0] == 128 * 257);
    CHECK(pixelsOf(cooked.asset, *material.occlusionTexture).rgba[0] == 51 * 257);
    CHECK(glbJson(cooked.asset)["images"].size() == 2);
}

TEST_CASE("after any series of edits an incremental cook equals a clean one, and cooks only what the edit reaches") {
    struct Source {
        std::string file;
        std::function<std::string(const std::string&)> text;
        std::string reaches;  ///< The one output that it can change.
    };
    const auto around = [](const std::string& before, const std::string& after) {
        return [=](const std::string& value) { return before + value + after; };
    };
    const std::vector<Source> sources{
        {"g.procGraph",
         around(
             R"x({ "procGraph": 1, "timeline": { "fps": 10, "frames": 3 }, "nodes": { "part": { "op": "graph.call", "graph": "sub/part.procGraph" },
            "scan": { "op": "mesh.import", "file": "scan.obj" }, "dust": { "op": "particles.simulate", "step": { "file": "dust.step" }, "burst": )x",
             R"x( } },
            "outputs": { "part": { "from": "@part", "lods": [{ "distance": 9, "auto": 0.5 }] }, "scan": { "from": "@scan" }, "dust": { "from": "@dust" } } })x"),
         "dust"},
        {"dust.step", around("position.y = age * ", ""), "dust"},
        {"sub/part.procGraph",
         around(
             R"({ "procGraph": 1, "imports": ["sizes.module"], "nodes": { "ball": { "op": "mesh.sphere", "radius": "radius", "rings": 70, "segments": 3)",
             R"( }, "wood": { "op": "mesh.material", "in": "@ball", "name": "wood" } }, "outputs": { "o": { "from": "@wood" } } })"),
         "part"},
        {"sub/sizes.module", around("let radius = ", ""), "part"},
        {"sub/materials/wood.mat",
         around(
             R"({ "color_texture": "../wood.png", "shader": "wood.glsl", "normal_texture": { "graph": "../bumps.procGraph" }, "roughness": 0.)",
             "}"),
         "part"},
        {"sub/part_wood.mat", around(R"({ "metallic": 0.)", "}"), "part"},
        {"sub/wood.png", [](const std::string& value) { return flatPng(static_cast<std::uint8_t>(value[0])); }, "part"},
        {"sub/materials/wood.glsl", around("#include \"grain.glsl\"\n// ", ""), "part"},
        {"sub/materials/grain.glsl", around("float grain = ", ";"), "part"},
        {"sub/bumps.procGraph",
         around(R"({ "procGraph": 1, "nodes": { "i": { "op": "image.make", "size": )",
                R"( } }, "outputs": { "o": { "from": "@i" } } })"),
         "part"},
        {"scan.obj", around("mtllib scan.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 ", " 0\nf 1 2 3\n"), "scan"},
        {"scan.mtl", around("newmtl skin\nKd 0.", " 0 0\n"), "scan"},
    };
    const std::map<std::string, std::string> outputOf{
        {"part/ball", "part"}, {"part/wood", "part"}, {"bumps/i", "part"}, {"scan", "scan"}, {"dust", "dust"}};
    const Project project;
    std::ranges::for_each(sources, [&](const Source& source) { project.write(source.file, source.text("1")); });
    project.cookFile("g.procGraph");
    std::mt19937 random(11);
    for (int edit = 0; edit < 80; ++edit) {
        const Source& source = sources[random() % sources.size()];
        CAPTURE(source.file);
        project.write(source.file, source.text(std::to_string(1 + random() % 4)));
        if (source.file == "sub/part_wood.mat" && random() % 4 != 0) {
            std::filesystem::remove(project.path(source.file));
        }
        const Cooked incremental = project.cookFile("g.procGraph");
        CHECK(incremental.asset.digest() ==
              project.cookFile("g.procGraph", {}, "clean" + std::to_string(edit)).asset.digest());
        for (const std::string& node : incremental.ran) {
            CHECK(outputOf.at(node) == source.reaches);
        }
    }
}

TEST_CASE("a path is relative to the graph that spells it, also as an input's default") {
    const Project project;
    project.write("parts/read.procGraph", graphOf(R"("out": { "op": "mesh.import", "file": "$file" })", "",
                                                  R"("inputs": { "file": { "type": "string", "default": "a.obj" } })"));
    project.write("a.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3");
    project.write("parts/a.obj", "v 0 0 0\nv 4 0 0\nv 0 1 0\nf 1 2 3");
    CHECK(Surface(*project.cook(caller(R"("graph": "parts/read.procGraph")")).frame()).area() == 2);
    const std::string passingOn = caller(R"("graph": "parts/read.procGraph", "with": { "file": "$own" })",
                                         R"("inputs": { "own": { "type": "string", "default": "a.obj" } })");
    CHECK(Surface(*project.cook(passingOn).frame()).area() == 1);
}

TEST_CASE("a narrower range on a called graph's input is checked even though the value is cached") {
    const Project project;
    const auto withMost = [&](const std::string& most) {
        project.write("box.procGraph", graphOf(R"("out": { "op": "mesh.cube", "size": "$size" })", "",
                                               R"("inputs": { "size": { "type": "float", "max": )" + most + "} }"));
        return caller(R"("graph": "box.procGraph", "with": { "size": "1 + time" })",
                      R"("timeline": { "fps": 1, "frames": 3 })");
    };
    project.cook(withMost("3"));
    CHECK_SAYS(project.errors(withMost("2")), "`size` is 3");
}

}  // namespace kiln::test
