// Tests that an import keeps what a file says: compressed geometry, samplers, UV sets, extensions, parts and clips.
#include "finishing/scenes.h"
#include "runtime/bytes.h"

namespace kiln::test::finishing {
namespace {

std::string importOf(const std::string& file, const std::string& ports = "") {
    return R"("out": { "op": "mesh.import", "file": ")" + file + "\"" + ports + " }";
}

/// A GLB whose document a test writes by itself.
struct HandmadeGlb {
    Json gltf{{"asset", {{"version", "2.0"}}}};
    std::string binary;

    std::size_t addView(std::string_view bytes) {
        gltf["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
        binary += bytes;
        binary.resize((binary.size() + 3) / 4 * 4);
        return gltf["bufferViews"].size() - 1;
    }

    std::size_t addFloats(std::size_t width, const std::vector<float>& values) {
        const std::map<std::size_t, std::string> types{
            {1, "SCALAR"}, {2, "VEC2"}, {3, "VEC3"}, {4, "VEC4"}, {16, "MAT4"}};
        const std::size_t view = addView(runtime::textOf(std::as_bytes(std::span(values))));
        gltf["accessors"].push_back({{"bufferView", view},
                                     {"componentType", 5126},
                                     {"count", values.size() / width},
                                     {"type", types.at(width)}});
        return gltf["accessors"].size() - 1;
    }

    std::string bytes() {
        gltf["buffers"] = {{{"byteLength", binary.size()}}};
        std::string text = gltf.dump();
        text.resize((text.size() + 3) / 4 * 4, ' ');
        const auto word = [](std::size_t number) {
            const auto narrow = static_cast<std::uint32_t>(number);
            return std::string(reinterpret_cast<const char*>(&narrow), sizeof narrow);
        };
        return "glTF" + word(2) + word(28 + text.size() + binary.size()) + word(text.size()) + "JSON" + text +
               word(binary.size()) + std::string("BIN\0", 4) + binary;
    }
};

/// A triangle of 2 m with two sets of UVs, and a texture that is red on the left and blue on the right.
HandmadeGlb texturedTriangle(const char* material) {
    HandmadeGlb glb;
    glb.gltf["meshes"][0]["primitives"][0] = {
        {"material", 0},
        {"attributes",
         {{"POSITION", glb.addFloats(3, {0, 0, 0, 2, 0, 0, 0, 2, 0})},
          {"TEXCOORD_0", glb.addFloats(2, {0, 0, 4, 0, 0, -1})},
          {"TEXCOORD_1", glb.addFloats(2, {0.1F, 0.2F, 0.3F, 0.2F, 0.1F, 0.1F})}}}};
    const std::string png = formats::encodePng({.width = 2, .height = 1, .rgba = {255, 0, 0, 255, 0, 0, 255, 255}});
    glb.gltf["images"] = {{{"bufferView", glb.addView(png)}, {"mimeType", "image/png"}}};
    glb.gltf["samplers"] = Json::parse(R"([{ "magFilter": 9728, "minFilter": 9728, "wrapS": 33071, "wrapT": 33648 }])");
    glb.gltf["textures"] = Json::parse(R"([{ "source": 0, "sampler": 0 }, { "source": 0 }])");
    glb.gltf["materials"] = Json::array({Json::parse(material)});
    return glb;
}

/// A triangle on two joints with a morph target, and a second one on a node. The clip `bend` moves them all.
HandmadeGlb riggedTriangles() {
    HandmadeGlb glb;
    glb.gltf.update(Json::parse(R"({
        "scenes": [{ "nodes": [0, 1] }],
        "nodes": [{ "mesh": 0, "skin": 0, "translation": [9, 9, 9] }, { "children": [2], "translation": [0, 0, 1] },
                  { "translation": [0, 1, 0], "children": [3] }, { "mesh": 1, "scale": [1, 2, 1] }],
        "skins": [{ "joints": [1, 2] }],
        "animations": [
            { "name": "rest", "channels": [{ "sampler": 0, "target": { "node": 1, "path": "scale" } }] },
            { "name": "bend", "channels": [{ "sampler": 0, "target": { "node": 2, "path": "rotation" } },
                                           { "sampler": 1, "target": { "node": 1, "path": "translation" } },
                                           { "sampler": 2, "target": { "node": 0, "path": "weights" } },
                                           { "sampler": 3, "target": { "node": 3, "path": "scale" } }] }] })"));
    const std::size_t positions = glb.addFloats(3, {0, 0, 0, 1, 1, 0, 0, 2, 0});
    const std::size_t joints = glb.addView(std::string("\0\1\0\0\0\1\0\0\0\1\0\0", 12));
    glb.gltf["accessors"].push_back({{"bufferView", joints}, {"componentType", 5121}, {"count", 3}, {"type", "VEC4"}});
    glb.gltf["meshes"][0]["primitives"][0] = {
        {"attributes",
         {{"POSITION", positions},
          {"JOINTS_0", 1},
          {"WEIGHTS_0", glb.addFloats(4, {1, 0, 0, 0, 0.4F, 0.6F, 0, 0, 0, 1, 0, 0})}}},
        {"targets", {{{"POSITION", glb.addFloats(3, {0, 0, 0.5F, 1, 0, 0, 0, 0.3F, 0})}}}}};
    glb.gltf["meshes"][1]["primitives"][0]["attributes"]["POSITION"] = positions;
    glb.gltf["skins"][0]["inverseBindMatrices"] = glb.addFloats(
        16, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1});

    const std::size_t times = glb.addFloats(1, {0, 2});
    const std::size_t scales = glb.addFloats(3, {1, 3, 1, 2, 2, 2});
    const auto sampler = [&](std::size_t output, const char* interpolation) {
        return Json{{"input", times}, {"output", output}, {"interpolation", interpolation}};
    };
    glb.gltf["animations"][0]["samplers"].push_back(sampler(scales, "STEP"));
    glb.gltf["animations"][1]["samplers"] = {
        sampler(glb.addFloats(4, {0, 0, 0, 1, -0.48F, 0, -0.64F, -0.6F}), "LINEAR"),
        sampler(glb.addFloats(3, {0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 3, 0, 2, 1, 0, 0, 0, 0}), "CUBICSPLINE"),
        sampler(glb.addFloats(1, {0.2F, 1}), "LINEAR"), sampler(scales, "STEP")};
    return glb;
}

/// Each triangle of the copy must be close to one of the original, in its place and its UVs.
void checkSameTriangles(const runtime::Frame& original, const runtime::Frame& copy) {
    const std::vector<UvTriangle> originals = uvTrianglesOf(original);
    const std::vector<UvTriangle> copies = uvTrianglesOf(copy);
    REQUIRE(copies.size() == originals.size());

    const auto middleUv = [](const UvTriangle& triangle) {
        return (triangle.uvs[0] + triangle.uvs[1] + triangle.uvs[2]) / 3.0;
    };
    std::size_t strays = 0;
    for (const UvTriangle& triangle : copies) {
        const auto isSame = [&](const UvTriangle& other) {
            return near(other.centre(), triangle.centre(), 0.003) && near(middleUv(other), middleUv(triangle), 0.001);
        };
        strays += std::ranges::any_of(originals, isSame) ? 0U : 1U;
    }
    CHECK(strays == 0);
    CHECK(Surface(copy).volume() == Approx(Surface(original).volume()).epsilon(0.002));
    CHECK(Surface(copy).worstNormal == Approx(Surface(original).worstNormal).epsilon(0.02));
}

/// Three copies, one of them mirrored, of a rock that has only a normal map.
const std::string copiesOfRock = rockNodes(10) + R"x(
    "bumps": { "op": "image.make", "size": 4, "data": true, "code": "color = vec3(0.5, 0.5, 1)" },
    "dressed": { "op": "mesh.material", "in": "@rock", "name": "m", "normal_texture": "@bumps" },
    "spots": { "op": "points.random", "count": 3, "size": 6 },
    "posed": { "op": "geo.set", "in": "@spots", "code": "rotation = euler(position * 40); scale = vec3(id == 1 ? -1 : 1, 1.5, 1)" },
    "copies": { "op": "geo.instance", "in": "@dressed", "on": "@posed" },)x";

}  // namespace

TEST_CASE("every kind of glTF export imports to the same triangles and UVs") {
    const Project project;
    const auto original = cookNodes(copiesOfRock + R"("out": { "op": "geo.realize", "in": "@copies" })");
    project.write("rocks.procGraph", graphOf(copiesOfRock + R"("out": { "op": "geo.transform", "in": "@copies" })"));
    for (const std::string options : {"", "--quantize", "--compress", "--instancing", "--compress --instancing",
                                      "--quantize --textures webp --lods msft"}) {
        CAPTURE(options);
        report(project, "export rocks.procGraph --as gltf -o out " + options);
        const Cooked back = project.cook(graphOf(importOf("out/rocks/rocks.glb")));
        CHECK(back.warnings == "");
        checkSameTriangles(*original, *back.frame());
    }
}

TEST_CASE("an export with levels and collision imports as its level 0") {
    const Project project;
    const std::string nodes = copiesOfRock + R"("out": { "op": "geo.realize", "in": "@copies" },
        "hulls": { "op": "mesh.hull", "in": "@copies" })";
    const auto original = cookNodes(nodes);
    project.write("rocks.procGraph", graphOf(nodes, R"("lods": [{ "auto": 0.5 }], "collision": "@hulls")"));
    project.write("bare.procGraph", graphOf(nodes));
    const std::map<std::string, std::string> leftOutByOptions{{"--lods names", "coarser levels"},
                                                              {"--lods unreal --compress", "coarser levels"},
                                                              {"--collision --quantize", "collision"},
                                                              {"--collision --collision-names unreal", "collision"},
                                                              {"--lods unreal --collision", "collision"}};
    for (const auto& [options, leftOut] : leftOutByOptions) {
        const std::string flags = options;
        CAPTURE(flags);
        report(project, "export rocks.procGraph --as gltf -o out " + options);
        const Cooked back = project.cook(graphOf(importOf("out/rocks/rocks.glb")));
        CHECK_SAYS(back.warnings, leftOut);
        checkSameTriangles(*original, *back.frame());
    }

    report(project, "export bare.procGraph --as gltf --collision -o out");
    checkSameTriangles(*original, *project.cook(graphOf(importOf("out/bare/bare.glb"))).frame());
}

TEST_CASE("quantizing keeps unwrapped UVs that no texture uses") {
    const Project project;
    const Cooked box =
        project.cook(graphOf(R"("box": { "op": "mesh.cube" }, "out": { "op": "uv.unwrap", "in": "@box" })"));
    report(project, "export g.procGraph --as gltf --compress -o out");
    checkSameTriangles(*box.frame(), *project.cook(graphOf(importOf("out/g/g.glb"))).frame());
}

TEST_CASE("Draco's meshes are read, and damaged compression is named") {
    const Project project;
    const Cooked rocks = project.cook(graphOf(copiesOfRock + R"("out": { "op": "geo.realize", "in": "@copies" })"));
    report(project, "export g.procGraph --as gltf --compress -o out");
    project.write("bad.glb", replaceAll(project.read("out/g/g.glb"), R"("TRIANGLES")", R"("TRIANGLEZ")"));
    CHECK_SAYS(project.errors(graphOf(importOf("bad.glb"))), "that meshopt has compressed is damaged");

    if (hasNodePackage("draco3dgltf")) {
        project.write("plain.glb", bytesOfFile(rocks, rocks.output().levels[0].file));
        runNodeReader(project, "draco.cjs", "plain.glb draco.glb");
        CHECK_SAYS(project.read("draco.glb"), "DRACO");
        checkSameTriangles(*rocks.frame(), *project.cook(graphOf(importOf("draco.glb"))).frame());

        project.write("bad.glb", replaceAll(project.read("draco.glb"), "DRACO", "DRACK"));
        CHECK_SAYS(project.errors(graphOf(importOf("bad.glb"))), "that Draco has compressed is damaged");
    }
}

TEST_CASE("samplers, UV sets, transforms, strengths and extensions come back out of a cook and an export") {
    const Project project;
    HandmadeGlb glb = texturedTriangle(R"({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
        "occlusionTexture": { "index": 1, "texCoord": 1, "strength": 0.25 },
        "emissiveTexture": { "index": 1, "extensions": { "KHR_texture_transform": { "rotation": 0.5, "scale": [2, 3], "offset": [0.25, 0] } } },
        "extensions": { "KHR_materials_ior": { "ior": 1.25 },
                        "KHR_materials_clearcoat": { "clearcoatFactor": 1, "clearcoatTexture": { "index": 0, "texCoord": 1 } } } })");
    project.write("m.glb", glb.bytes());
    const Cooked cooked = project.cook(graphOf(importOf("m.glb"), R"("keep": ["normal"])"));
    CHECK(cooked.warnings == "");
    CHECK(cooked.output().texcoords == std::vector<std::string>{"uv", "uv1"});
    CHECK(near(uvTrianglesOf(*cooked.frame(), "uv1")[0].uvs[1], {0.3, 0.2, 0}));

    const Json written = glbJson(cooked.asset);
    const Json& material = written["materials"][0];
    CHECK(written["images"].size() == 1);
    CHECK(written["samplers"] == glb.gltf["samplers"]);
    CHECK(written["textures"] == glb.gltf["textures"]);
    for (const char* key : {"occlusionTexture", "emissiveTexture", "extensions"}) {
        CHECK(material[key] == glb.gltf["materials"][0][key]);
    }

    report(project, "export g.procGraph --as gltf --compress -o out");
    project.write("to validate/export.glb", project.read("out/g/g.glb"));
    CHECK_SAYS(project.errors(graphOf(importOf("m.glb"), R"("texcoords": ["uv"])")), "has a texture on TEXCOORD_1");

    const Cooked back = project.cook(graphOf(importOf("out/g/g.glb")));
    CHECK(glbJson(back.asset)["materials"] == written["materials"]);
    checkSameTriangles(*cooked.frame(), *back.frame());
}

TEST_CASE("the set of the base colour is `uv`, and a preview and a bake honour its sampler") {
    const Project project;
    project.write("m.glb", texturedTriangle(
                               R"({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 1, "texCoord": 1 } } })")
                               .bytes());
    CHECK(near(uvTrianglesOf(*project.cook(graphOf(importOf("m.glb"))).frame())[0].uvs[1], {0.3, 0.2, 0}));

    // Clamped, the texture is blue wherever u is above a half, and with the nearest filter nothing is purple.
    project.write(
        "m.glb",
        texturedTriangle(R"({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "metallicFactor": 0 } })")
            .bytes());
    project.write("g.procGraph", graphOf(importOf("m.glb")));
    report(project, "preview g.procGraph --width 128 --height 128 --yaw 0 --pitch 0 --ground false -o p.png");
    const Picture picture(project.read("p.png"));
    const PixelPatch red = picture.where([](Point color) { return color.r > color.b + 60; });
    const PixelPatch blue = picture.where([](Point color) { return color.b > color.r + 120; });
    CHECK(red.count > 100);
    CHECK(red.max.x <= blue.min.x);

    const auto baked = project
                           .cook(graphOf(R"("model": { "op": "mesh.import", "file": "m.glb" },
        "out": { "op": "mesh.bake", "in": "@model", "map": "color" })"))
                           .frame();
    const runtime::Table& vertices = baked->shapes[0].mesh.vertices;
    for (std::size_t row = 0; row < vertices.rows; ++row) {
        CHECK(
            near(vectorAt(vertices, "color", row), positionAt(vertices, row).x > 1 ? Point(0, 0, 1) : Point(1, 0, 0)));
    }
}

TEST_CASE("whatever an import drops is named") {
    const Project project;
    HandmadeGlb glb = texturedTriangle("{}");
    glb.gltf["meshes"][0]["primitives"][0]["attributes"]["_HEAT"] = 0;
    glb.gltf.update(Json::parse(R"({ "extensionsUsed": ["KHR_lights_punctual", "ACME_glitter"],
        "nodes": [{ "mesh": 0, "camera": 0 }], "scenes": [{ "nodes": [0] }, { "nodes": [0] }] })"));
    project.write("m.glb", glb.bytes());
    const std::string warnings = project.cook(graphOf(importOf("m.glb"))).warnings;
    for (const char* name : {"_HEAT", "KHR_lights_punctual", "ACME_glitter", "cameras", "scenes other than"}) {
        CHECK_SAYS(warnings, name);
    }
}

TEST_CASE("parts are instances that share their shapes, also where a node mirrors or shears") {
    const Project project;
    project.write("rocks.procGraph", graphOf(copiesOfRock + R"("out": { "op": "geo.transform", "in": "@copies" })"));
    report(project, "cook rocks.procGraph -o .");

    const auto parts = project.cook(graphOf(importOf("rocks/out.glb", R"(, "parts": true)"))).frame();
    CHECK(parts->shapes.size() == 2);
    CHECK(parts->shapes[0].instances.ints("node").size() == 3);

    HandmadeGlb sheared = texturedTriangle("{}");
    sheared.gltf["nodes"] = Json::parse(R"([{ "mesh": 0, "children": [1], "scale": [3, 1, 1] },
                                            { "mesh": 0, "rotation": [0, 0, 0.28, 0.96], "translation": [0, 0, 1] }])");
    project.write("sheared.glb", sheared.bytes());
    for (const char* file : {"rocks/out.glb", "sheared.glb"}) {
        const Surface whole(*project.cook(graphOf(importOf(file))).frame());
        const Surface apart(*project.cook(graphOf(importOf(file, R"(, "parts": true)"))).frame());
        CHECK(near(apart.min, whole.min));
        CHECK(near(apart.max, whole.max));
        CHECK(apart.area() == Approx(whole.area()));
    }
}

TEST_CASE("a skinned and morphed clip is posed as three.js poses it") {
    const Project project;
    project.write("m.glb", riggedTriangles().bytes());
    CHECK_SAYS(project.cook(graphOf(importOf("m.glb"))).warnings, "name a clip in `animation`");
    CHECK_SAYS(project.errors(graphOf(importOf("m.glb", R"(, "animation": "run", "time": 0)"))),
               "no animation `run`, only 0 (`rest`), 1 (`bend`)");

    const Cooked played = project.cook(
        graphOf(importOf("m.glb", R"(, "animation": "bend")"), R"("precision": { "position": 0 })", timelineOf(3, 6)));
    const Cooked still = project.cook(graphOf(importOf("m.glb", R"(, "animation": 1, "time": 1)")));
    CHECK(played.warnings == "");
    CHECK_FALSE(still.output().animated);
    CHECK(near(Surface(*still.frame()).max, Surface(*played.frame(3)).max));
    if (!hasNodePackage("three")) {
        return;
    }

    const Json moments = runNodeReader(project, "pose.cjs", "m.glb bend 0 0.3333333 0.6666667 1 1.3333333 1.6666667");
    for (std::size_t frame = 0; frame < 6; ++frame) {
        const std::vector<Point> positions = positionsIn(played.frame(frame)->shapes[0].mesh.vertices);
        REQUIRE(moments[frame].size() == 6);
        for (const Json& vertex : moments[frame]) {
            const Point theirs(vertex[0], vertex[1], vertex[2]);
            CHECK(std::ranges::any_of(positions, [&](Point ours) { return near(ours, theirs, 1e-5); }));
        }
    }
}

TEST_CASE("FBX files come in metres with Y up, with their textures and clips") {
    if (!hasBlender()) {
        return;
    }
    const Project project;
    project.write("paint.png", formats::encodePng({.width = 1, .height = 1, .rgba = {9, 99, 199, 255}}));
    for (const std::string up : {"Y", "Z"}) {
        CAPTURE(up);
        runBlenderReader(project, "blender_surfaces.py", "fbx " + up + " box.fbx");
        const Cooked cooked = project.cook(graphOf(importOf("box.fbx", R"(, "animation": 0, "time": 1)")));
        const Surface box(*cooked.frame());
        CHECK(near(box.min, {4.5, -0.5, -1}, 1e-4));
        CHECK(near(box.max, {5.5, 2.5, 1}, 1e-4));
        CHECK(box.volume() == Approx(6));

        const runtime::Material& paint = cooked.output().materials.at(0);
        CHECK(paint.name == "paint");
        CHECK((bytesOfFile(cooked, paint.colorTexture.value()) == project.read("paint.png")));
    }
    project.write("box.fbx", project.read("box.fbx").substr(0, 3000));
    CHECK_SAYS(project.errors(graphOf(importOf("box.fbx"))), "cannot read");
}

TEST_CASE("PLY and STL files are read") {
    const Project project;
    project.write("m.ply",
                  "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
                  "property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar "
                  "int vertex_indices\n"
                  "end_header\n0 0 0 255 128 0\n2 0 0 255 128 0\n2 1 0 255 128 0\n0 1 0 255 128 0\n4 0 1 2 3\n");
    const Cooked ply = project.cook(graphOf(importOf("m.ply")));
    CHECK(ply.warnings == "");
    CHECK(Surface(*ply.frame()).area() == Approx(2));
    CHECK(near(vectorAt(ply.frame()->shapes[0].mesh.vertices, "color", 0), {1, 0.2159, 0}, 0.001));

    project.write("m.stl",
                  "solid s\r\nfacet normal 0 0 0\r\nouter loop\r\nvertex 0 0 0\r\nvertex 3 0 0\r\nvertex 0 2 "
                  "0\r\nendloop\r\nendfacet\r\nendsolid s\r\n");
    const Surface stl(*project.cook(graphOf(importOf("m.stl"))).frame());
    CHECK(stl.area() == Approx(3));
    CHECK(stl.worstNormal == Approx(1));
}

TEST_CASE("a binary PLY file is read in either byte order, and one that is cut anywhere is an error") {
    const Project project;
    for (const std::string order : {"little", "big"}) {
        std::string file = "ply\r\nformat binary_" + order +
                           "_endian 1.0\r\nelement vertex 3\r\nproperty short x\r\nproperty short y\r\n"
                           "property short z\r\nelement face 1\r\nproperty list uchar uchar vertex_indices\r\n"
                           "end_header\r\n";
        // The first byte of the little-endian body is a line feed.
        for (const int coordinate : {10, 0, 0, 0, 4, 0, 0, 0, 0}) {
            const char low = static_cast<char>(coordinate);
            file += order == "little" ? std::string{low, 0} : std::string{0, low};
        }
        file += std::string{3, 0, 1, 2};
        project.write("m.ply", file);
        CHECK(Surface(*project.cook(graphOf(importOf("m.ply"))).frame()).area() == Approx(20));

        for (std::size_t size = 3; size < file.size(); size += 7) {
            project.write("m.ply", file.substr(0, size));
            CHECK_SAYS(project.errors(graphOf(importOf("m.ply"))), "error: node `out`: it");
        }
        project.write("m.ply", file.substr(0, file.size() - 8));
        CHECK_SAYS(project.errors(graphOf(importOf("m.ply"))), "it is cut short at vertex 3 of 3");
    }
}

}  // namespace kiln::test::finishing
