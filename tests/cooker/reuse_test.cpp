// Tests what a graph takes from other files: called graphs, modules, materials, shaders and images.
#include <fmt/printf.h>

#include <map>
#include <random>

#include "runtime/bytes.h"
#include "support/picture.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

std::string callingGraph(const std::string& ports, const std::string& graphKeys = "") {
    return graphOf(fmt::sprintf(R"("out": { "op": "graph.call", %s })", ports), /*outputKeys=*/"", graphKeys);
}

std::string onePixelPng(std::uint8_t shade) {
    return formats::encodePng({.width = 1, .height = 1, .rgba = {shade, shade, shade, 255}});
}

formats::Pixels16 pixelsOfBlob(const runtime::Asset& asset, const runtime::Blob& blob) {
    return formats::decodeImage(asset.file(blob)->bytes);
}

std::string cubeWithMaterial(const std::string& name) {
    constexpr const char* nodes = R"(
        "box": { "op": "mesh.cube" },
        "out": { "op": "mesh.material", "in": "@box", "name": "%s" })";
    return graphOf(fmt::sprintf(nodes, name));
}

/// Cooks an image node, which may read an 8 by 4 `ramp` and the project's `grey.png`.
formats::Pixels16 cookImage(const Project& project, const std::string& ports) {
    constexpr const char* nodes = R"x(
        "ramp": { "op": "image.make", "size": [8, 4], "code": "color = vec3(uv.x + 2 * uv.y, 0.2158605, 0)" },
        "grey": { "op": "image.import", "file": "grey.png" },
        "out": { %s })x";
    const Cooked cooked = project.cook(graphOf(fmt::sprintf(nodes, ports)));
    CHECK(cooked.output().kind == runtime::OutputKind::Image);
    return pixelsOfBlob(cooked.asset, cooked.output().levels[0].file);
}

/// The red, green and blue of a pixel, as 16-bit values.
Point wideColorAt(const formats::Pixels16& image, std::size_t x, std::size_t y) {
    const std::uint16_t* pixel = &image.rgba[(y * image.width + x) * 4];
    return {pixel[0], pixel[1], pixel[2]};
}

/// A source that an edit changes by putting another digit into it.
struct EditableSource {
    std::string file;
    std::string reachedOutput;  ///< The one output that an edit can change.
    std::string pattern;        ///< The text, with a blank for the digit. It is empty for an image.
};

const std::vector<EditableSource> editableSources{
    {"g.procGraph", "dust", R"({ "procGraph": 1, "timeline": { "fps": 10, "frames": 3 },
        "nodes": {
            "part": { "op": "graph.call", "graph": "sub/part.procGraph" },
            "scan": { "op": "mesh.import", "file": "scan.obj" },
            "dust": { "op": "particles.simulate", "step": { "file": "dust.step" }, "burst": %d } },
        "outputs": {
            "part": { "from": "@part", "lods": [{ "distance": 9, "auto": 0.5 }] },
            "scan": { "from": "@scan" },
            "dust": { "from": "@dust" } } })"},
    {"dust.step", "dust", "position.y = age * %d"},
    {"sub/part.procGraph", "part", R"({ "procGraph": 1, "imports": ["sizes.module"],
        "nodes": {
            "ball": { "op": "mesh.sphere", "radius": "radius", "rings": 70, "segments": 3%d },
            "wood": { "op": "mesh.material", "in": "@ball", "name": "wood" } },
        "outputs": { "o": { "from": "@wood" } } })"},
    {"sub/sizes.module", "part", "let radius = %d"},
    {"sub/materials/wood.mat", "part", R"({ "color_texture": "../wood.png", "shader": "wood.glsl",
        "normal_texture": { "graph": "../bumps.procGraph" }, "roughness": 0.%d })"},
    {"sub/part_wood.mat", "part", R"({ "metallic": 0.%d })"},
    {"sub/wood.png", "part", ""},
    {"sub/materials/wood.glsl", "part", "#include \"grain.glsl\"\n// %d"},
    {"sub/materials/grain.glsl", "part", "float grain = %d;"},
    {"sub/bumps.procGraph", "part", R"({ "procGraph": 1,
        "nodes": { "i": { "op": "image.make", "size": %d } },
        "outputs": { "o": { "from": "@i" } } })"},
    {"scan.obj", "scan", "mtllib scan.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 %d 0\nf 1 2 3\n"},
    {"scan.mtl", "scan", "newmtl skin\nKd 0.%d 0 0\n"},
};

void writeEditableSource(const Project& project, const EditableSource& source, int digit) {
    if (source.pattern.empty()) {
        const auto shade = static_cast<std::uint8_t>('0' + digit);
        project.write(source.file, onePixelPng(shade));
    } else {
        project.write(source.file, fmt::sprintf(source.pattern, digit));
    }
}

}  // namespace

TEST_CASE("a called graph takes numbers, text and geometry, and runs once for each item") {
    const Project project;
    project.write("kiln.json", "{}");
    project.write("parts/shift.procGraph", R"({ "procGraph": 1,
        "inputs": {
            "shape": { "type": "geometry" },
            "x": { "type": "float", "step": 1 },
            "paint": { "type": "string", "default": "red" } },
        "nodes": {
            "moved": { "op": "geo.transform", "in": "$shape", "translate": ["$x", 0, 0] },
            "painted": { "op": "mesh.material", "in": "@moved", "name": "$paint" } },
        "outputs": { "plain": { "from": "$shape" }, "moved": { "from": "@painted" } } })");
    const Cooked cooked = project.cook(graphOf(R"x(
        "box": { "op": "mesh.cube" },
        "row": { "op": "graph.each", "graph": "parts.shift", "count": 3,
                 "with": { "shape": "@box", "x": "2.1 * index + count", "paint": "blue" } },
        "out": { "op": "geo.set", "in": "@row.moved" })x"));
    CHECK(Surface(*cooked.frame()).volume() == Approx(3));
    CHECK(Surface(*cooked.frame()).max.x == 7.5);
    CHECK(cooked.output().materials.at(0).name == "blue");
    CHECK(std::ranges::count(cooked.ran, "row[2]/moved") == 1);
    CHECK(report(project, "check .")["ok"] == true);
    CHECK_SAYS(project.errors(callingGraph(R"("graph": "parts/shift.procGraph", "with": { "y": 1 })")),
               "needs the input `shape`");
    CHECK_SAYS(project.errors(callingGraph(R"("graph": "parts.shfit")")), "did you mean `parts.shift`?");
}

TEST_CASE("a called graph runs on time - start, and its emitter moves between frames") {
    const Project project;
    const std::string jet =
        R"("out": { "op": "particles.simulate", "rate": 40, "birth": "position.x = $x; position.y = time" })";
    project.write("jet.procGraph", graphOf(jet, /*outputKeys=*/"", R"("inputs": { "x": { "type": "float" } })"));
    const std::string call = R"("graph": "jet.procGraph", "start": 0.2, "with": { "x": "time * 10" })";
    const Cooked cooked = project.cook(callingGraph(call, timelineOf(10, 5)));
    CHECK(cooked.frame(1)->points.rows == 0);

    const auto last = cooked.frame(4);
    REQUIRE(last->points.rows == 9);
    for (std::size_t row = 0; row < 9; ++row) {
        const auto number = static_cast<double>(row);
        const Point birthplace(2 + number / 4, number / 40, 0);
        CHECK(near(positionAt(last->points, row), birthplace, 0.001));
    }
}

TEST_CASE("cycles of calls, calls too deep or too many, and clashing names are errors") {
    const Project project;
    project.write("other.procGraph", callingGraph(R"("graph": "g.procGraph")"));
    CHECK_SAYS(project.errors(callingGraph(R"("graph": "other.procGraph")")),
               "g.procGraph -> other.procGraph -> g.procGraph");

    // Each graph calls the one before it twice, so the number of calls doubles with the depth.
    constexpr const char* twoCalls = R"(
        "twin": { "op": "graph.call", "graph": "%d.procGraph" },
        "out": { "op": "graph.call", "graph": "%d.procGraph" })";
    project.write("0.procGraph", graphOf(R"("out": { "op": "mesh.cube" })"));
    for (int depth = 1; depth <= 33; ++depth) {
        const int callee = depth - 1;
        project.write(std::to_string(depth) + ".procGraph", graphOf(fmt::sprintf(twoCalls, callee, callee)));
    }
    CHECK_SAYS(project.errors(callingGraph(R"("graph": "33.procGraph")")), "the limit is 32");
    CHECK_SAYS(project.errors(callingGraph(R"("graph": "30.procGraph")")), "the limit is 100,000");

    project.write("pack/kiln.json", "{}");
    project.write("pack/a/b.procGraph", project.read("0.procGraph"));
    CHECK(shell(program() + " cook a.b", project.path("pack/a")).status == 0);
    CHECK(project.has("pack/.kiln"));

    project.write("pack/a.b.procGraph", project.read("0.procGraph"));
    CHECK_SAYS(project.kiln("cook pack/a/b.procGraph").err, "both have the asset name `a.b`");
}

TEST_CASE("modules hold statements, and read no inputs") {
    const Project project;
    project.write("sizes.module", "// Sizes\r\nlet unit = 0.5; fn twice(x) = (x\r\n  * 2)\r\n");
    const std::string graphKeys = R"("imports": ["sizes.module"], "inputs": { "n": { "type": "int", "default": 1 } })";
    const std::string graph =
        graphOf(R"("out": { "op": "mesh.cube", "size": "twice(unit) * 3" })", /*outputKeys=*/"", graphKeys);
    CHECK(Surface(*project.cook(graph).frame()).volume() == Approx(27));

    project.write("sizes.module", "fn twice(x) = 2 * x\nlet unit = $n");
    CHECK_SAYS(project.errors(graph), "sizes.module:2:12: error: a module cannot read inputs");
}

TEST_CASE("a material is found beside its graph, then in materials folders up to the package, else it is grey") {
    const Project project;
    project.write("pack/a/house.procGraph", graphOf(R"(
        "box": { "op": "mesh.cube" },
        "out": { "op": "mesh.material", "in": "@box", "name": "roof", "where": "normal.y > 0" })"));
    project.write("pack/kiln.json", "{}");
    const auto roughnessAfter = [&](const std::string& file, const std::string& value) {
        project.write(file, R"({ "roughness": )" + value + "}");
        return project.cookFile("pack/a/house.procGraph").output().materials.at(1).roughness;
    };

    // The first file is outside the package, so the roof keeps the standard roughness.
    CHECK(roughnessAfter("materials/roof.mat", "0.1") == 0.8F);
    CHECK(roughnessAfter("pack/materials/roof.mat", "0.2") == 0.2F);
    CHECK(roughnessAfter("pack/a/materials/roof.mat", "0.3") == 0.3F);
    CHECK(roughnessAfter("pack/a/house_roof.mat", "0.4") == 0.4F);

    project.write("pack/a/house.mat", R"({ "color": "#ff0000", "blend": "mask", "cutoff": 0.25,
        "emission": [1, 0.5, 0], "emission_strength": 4, "double_sided": true })");
    const Cooked house = project.cookFile("pack/a/house.procGraph");
    const Json material = glbJson(house.asset)["materials"][0];
    CHECK(material["pbrMetallicRoughness"]["baseColorFactor"] == Json{1, 0, 0, 1});
    CHECK(material["alphaMode"] == "MASK");
    CHECK(material["doubleSided"] == true);
    CHECK(material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] == 4);
}

TEST_CASE("bad materials and names get clear errors") {
    const Project project;
    const std::vector<std::string> badNames{"", "a/b", "a.b", "c:", "a\\\\b", std::string(65, 'x')};
    for (const std::string& name : badNames) {
        CHECK_SAYS(project.errors(cubeWithMaterial(name)), "cannot name a material");
    }

    project.write("g_a.mat", R"({ "roughnes": 1, "metallic": 2 })");
    CHECK_SAYS(project.errors(cubeWithMaterial("a")), "g_a.mat:1:3: error");
    CHECK_SAYS(project.errors(cubeWithMaterial("a")), "0 to 1");

    project.write("g_a.mat", R"({ "color_texture": "wood.png" })");
    CHECK_SAYS(project.errors(cubeWithMaterial("a")), "there is no file");

    project.write("wood.png", onePixelPng(9).substr(0, 40));
    CHECK_SAYS(project.errors(cubeWithMaterial("a")), "truncated");
}

TEST_CASE(
    "--write-materials creates what is missing and overwrites nothing; a plain cook writes nothing beside sources") {
    const Project project;
    project.write("src/house.procGraph", graphOf(R"(
        "box": { "op": "mesh.cube" },
        "a": { "op": "mesh.material", "in": "@box", "name": "roof", "where": "normal.y > 0" },
        "out": { "op": "mesh.material", "in": "@a", "name": "floor", "where": "normal.y < 0" })"));
    project.write("src/house_floor.mat", "{ }");
    report(project, "cook src");
    CHECK(project.filesIn("src").size() == 2);
    CHECK(report(project, "cook src --write-materials")["files"] == Json{"src/house.mat", "src/house_roof.mat"});
    CHECK(project.read("src/house_floor.mat") == "{ }");
    CHECK(project.cookFile("src/house.procGraph").output().materials.at(1).color[0] == 0.5F);
}

TEST_CASE("a shader and its includes travel with the asset") {
    const Project project;

    // Only the second line includes a file of the project, and that file includes the shader again.
    project.write("fx/shaders/glow.glsl",
                  "#include <engine.h>\r\n"
                  "  # include \"../common/noise.glsl\"\r\n"
                  "/* #include \"no\"\r\n"
                  "#include \"nor\" */\r\n"
                  "// #include \"none\"\r\n");
    project.write("fx/common/noise.glsl", "#include \"../shaders/glow.glsl\"\nfloat n;");
    project.write("g.mat", R"({ "shader": "fx/shaders/glow.glsl" })");
    const Cooked cooked = project.cook(graphOf(R"("out": { "op": "mesh.cube" })"));
    const auto& files = cooked.output().materials.at(0).shader;
    REQUIRE(files.size() == 2);
    CHECK(files[1].name == "common/noise.glsl");
    CHECK(runtime::textOf(cooked.asset.file(files[1].file)->bytes).ends_with("float n;"));

    report(project, "cook g.procGraph -o out");
    CHECK(project.has("out/g/shaders/default/shaders/glow.glsl"));
}

TEST_CASE("images are painted, read, turned into normal maps and packed into atlases") {
    const Project project;
    project.write("grey.png", onePixelPng(128));

    // The ramp's cell ends with column 7, and the grey image's cell starts with column 8.
    const auto atlas = cookImage(project, R"("op": "image.atlas", "in": ["@ramp", "@grey"], "padding": 0.2)");
    CHECK(atlas.width == 16);
    CHECK(wideColorAt(atlas, 7, 0).g == 128 * wideChannelScale);
    CHECK(wideColorAt(atlas, 7, 0).b == 0);
    CHECK(wideColorAt(atlas, 8, 0).b == 128 * wideChannelScale);

    // Heights that rise to the right and downward tilt the normal left and up.
    const auto normals = cookImage(project, R"("op": "image.normal_map", "in": "@ramp", "depth": 0.25)");
    const Point normal = wideColorAt(normals, 3, 1) / 65535.0 * 2.0 - 1.0;
    CHECK(near(normal, glm::normalize(Point(-0.25, 1, 1)), 0.01));
}

TEST_CASE("a material takes a texture from a graph, and its own graph's follows the parameters") {
    const Project project;
    project.write("g.mat", R"({
        "color_texture": { "graph": "g.procGraph" },
        "occlusion_texture": { "graph": "g", "output": "paint", "with": { "shade": 0.2 } } })");
    const std::string graph = R"({ "procGraph": 1,
        "inputs": { "shade": { "type": "float", "default": 0 } },
        "nodes": {
            "box": { "op": "mesh.cube" },
            "paint": { "op": "image.make", "size": 2, "code": "color.r = $shade" } },
        "outputs": { "out": { "from": "@box" }, "paint": { "from": "@paint" } } })";
    const Cooked cooked = project.cook(graph, {"shade=0.2158605"});

    // The colour texture is stored as sRGB, and the occlusion texture is linear.
    const runtime::Material& material = cooked.output().materials.at(0);
    CHECK(pixelsOfBlob(cooked.asset, *material.colorTexture).rgba[0] == 128 * wideChannelScale);
    CHECK(pixelsOfBlob(cooked.asset, *material.occlusionTexture).rgba[0] == 51 * wideChannelScale);
    CHECK(glbJson(cooked.asset)["images"].size() == 2);
}

TEST_CASE("after any series of edits an incremental cook equals a clean one, and cooks only what the edit reaches") {
    const std::map<std::string, std::string> outputOfNode{
        {"part/ball", "part"}, {"part/wood", "part"}, {"bumps/i", "part"}, {"scan", "scan"}, {"dust", "dust"}};
    const Project project;
    for (const EditableSource& source : editableSources) {
        writeEditableSource(project, source, 1);
    }

    project.cookFile("g.procGraph");

    std::mt19937 random(11);
    for (int edit = 0; edit < 80; ++edit) {
        const EditableSource& source = editableSources[random() % editableSources.size()];
        CAPTURE(source.file);
        const auto digit = static_cast<int>(1 + random() % 4);
        writeEditableSource(project, source, digit);

        // This file hides the other wood material and its textures, so it is mostly deleted again.
        if (source.file == "sub/part_wood.mat") {
            const bool stays = random() % 4 == 0;
            if (!stays) {
                std::filesystem::remove(project.path(source.file));
            }
        }

        const Cooked incremental = project.cookFile("g.procGraph");
        const Cooked clean = project.cookFile("g.procGraph", {}, "clean" + std::to_string(edit));
        CHECK(incremental.asset.digest() == clean.asset.digest());
        for (const std::string& node : incremental.ran) {
            CHECK(outputOfNode.at(node) == source.reachedOutput);
        }
    }
}

TEST_CASE("a path is relative to the graph that spells it, also as an input's default") {
    const Project project;
    const std::string fileInput = R"("inputs": { "file": { "type": "string", "default": "a.obj" } })";
    project.write("parts/read.procGraph",
                  graphOf(R"("out": { "op": "mesh.import", "file": "$file" })", /*outputKeys=*/"", fileInput));
    project.write("a.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3");
    project.write("parts/a.obj", "v 0 0 0\nv 4 0 0\nv 0 1 0\nf 1 2 3");
    const Cooked withDefault = project.cook(callingGraph(R"("graph": "parts/read.procGraph")"));
    CHECK(Surface(*withDefault.frame()).area() == 2);

    const std::string passingOn = callingGraph(R"("graph": "parts/read.procGraph", "with": { "file": "$own" })",
                                               R"("inputs": { "own": { "type": "string", "default": "a.obj" } })");
    CHECK(Surface(*project.cook(passingOn).frame()).area() == 1);
}

TEST_CASE("a narrower range on a called graph's input is checked even though the value is cached") {
    const Project project;
    const std::string box = R"("out": { "op": "mesh.cube", "size": "$size" })";
    const std::string growing =
        callingGraph(R"("graph": "box.procGraph", "with": { "size": "1 + time" })", timelineOf(1, 3));

    project.write("box.procGraph",
                  graphOf(box, /*outputKeys=*/"", R"("inputs": { "size": { "type": "float", "max": 3 } })"));
    project.cook(growing);

    project.write("box.procGraph",
                  graphOf(box, /*outputKeys=*/"", R"("inputs": { "size": { "type": "float", "max": 2 } })"));
    CHECK_SAYS(project.errors(growing), "`size` is 3");
}

}  // namespace kiln::test
