// Tests the import of glTF and OBJ models.
#include <fmt/core.h>
#include <fmt/printf.h>

#include "image/image_file.h"
#include "runtime/bytes.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

std::string graphImporting(const std::string& file) {
    return graphOf(fmt::sprintf(R"("out": { "op": "mesh.import", "file": "%s" })", file));
}

std::string tinyTexture() { return formats::encodePng({.width = 1, .height = 1, .rgba = {1, 2, 3, 255}}); }

std::string gltfVectorBytes(const std::array<float, 3>& vector) {
    return {reinterpret_cast<const char*>(vector.data()), sizeof vector};
}

std::string gltfFourBytes(const std::array<std::uint8_t, 4>& bytes) { return {bytes.begin(), bytes.end()}; }

/// Writes the buffer of a unit square, and returns its glTF. Its positions and normalised colours are interleaved, and
/// a sparse accessor corrects its last corner.
Json squareGltf(const Project& project) {
    const std::string color = gltfFourBytes({255, 51, 0, 0});
    std::string vertices;
    vertices += gltfVectorBytes({0, 0, 0}) + color;
    vertices += gltfVectorBytes({1, 0, 0}) + color;
    vertices += gltfVectorBytes({0, 1, 0}) + color;
    vertices += gltfVectorBytes({9, 9, 9}) + color;
    const std::string sparseValue = gltfVectorBytes({1, 1, 0});
    const std::string sparseIndex = gltfFourBytes({3, 0, 0, 0});
    const std::string fanIndices = gltfFourBytes({0, 1, 3, 2});
    project.write("the data.bin", vertices + sparseValue + sparseIndex + fanIndices);

    return Json::parse(R"({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "the%20data.bin", "byteLength": 84 }],
        "bufferViews": [
            { "buffer": 0, "byteLength": 64, "byteStride": 16 },
            { "buffer": 0, "byteOffset": 64, "byteLength": 12 },
            { "buffer": 0, "byteOffset": 76, "byteLength": 8 }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3",
              "sparse": { "count": 1, "indices": { "bufferView": 2, "componentType": 5121 },
                          "values": { "bufferView": 1 } } },
            { "bufferView": 0, "byteOffset": 12, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC3" },
            { "bufferView": 2, "byteOffset": 4, "componentType": 5121, "count": 4, "type": "SCALAR" }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "COLOR_0": 1 }, "mode": 5 }] }],
        "nodes": [{ "mesh": 0 }],
        "scenes": [{ "nodes": [0] }] })");
}

/// The OBJ lines of a unit disc as one polygon of 300 corners, with negative indices.
std::string objDisc() {
    constexpr int cornerCount = 300;
    constexpr double anglePerCorner = 0.020943951;
    std::string vertices;
    std::string face = "f";
    for (int corner = 0; corner < cornerCount; ++corner) {
        const double angle = corner * anglePerCorner;
        vertices += fmt::format("v {:f} {:f} 2\n", std::cos(angle), std::sin(angle));
        face += " " + std::to_string(corner - cornerCount);
    }
    return vertices + face;
}

double areaOfImportedObj(const std::string& text) {
    const Project project;
    project.write("m.obj", text);
    const Cooked cooked = project.cook(graphImporting("m.obj"));
    return Surface(*cooked.frame()).area();
}

}  // namespace

TEST_CASE("glTF: strips and fans, with and without indices, from interleaved, normalised and sparse accessors") {
    const Project project;
    const Json strip = squareGltf(project);
    Json indexedFan = strip;
    indexedFan["meshes"][0]["primitives"][0].update({{"mode", 6}, {"indices", 2}});

    for (const Json& gltf : {strip, indexedFan}) {
        project.write("m.gltf", gltf.dump());
        const auto frame = project.cook(graphImporting("m.gltf")).frame();
        CHECK(Surface(*frame).area() == Approx(1));
        CHECK(Surface(*frame).openEdges() == 4);
        CHECK(near(vectorAt(frame->shapes[0].mesh.vertices, "normal", 3), {0, 0, 1}));
        CHECK(near(vectorAt(frame->shapes[0].mesh.vertices, "color", 0), {1, 0.2, 0}));
        CHECK(frame->shapes[0].mesh.vertices.floats("color")[3] == 1);
    }
}

TEST_CASE("glTF: node transforms nest, and a mirror keeps faces outward") {
    const Project project;
    Json gltf = squareGltf(project);
    gltf["nodes"] = Json::parse(R"([
        { "children": [1], "matrix": [2,0,0,0, 0,2,0,0, 0,0,-2,0, 10,0,0,1] },
        { "mesh": 0, "translation": [0, 0, 1], "rotation": [0, 0, 0.70710678, 0.70710678] }])");
    project.write("m.gltf", gltf.dump());
    const auto frame = project.cook(graphImporting("m.gltf")).frame();
    CHECK(near(Surface(*frame).min, {8, 0, -2}));
    CHECK(near(Surface(*frame).max, {10, 2, -2}));
    CHECK(near(vectorAt(frame->shapes[0].mesh.vertices, "normal", 0), {0, 0, -1}));
    CHECK(Surface(*frame).worstNormal == Approx(1));
}

TEST_CASE("a GLB comes back with its materials and textures, unless a .mat file takes over") {
    const Project project;
    project.write("skin.png", tinyTexture());
    project.write("source_skin.mat", R"({ "color_texture": "skin.png", "metallic": 0.25,
        "emission": 1, "emission_strength": 3, "blend": "alpha" })");
    project.write("source.procGraph", graphOf(R"(
        "box": { "op": "mesh.cube" },
        "skin": { "op": "mesh.material", "in": "@box", "name": "skin" },
        "spots": { "op": "points.random", "count": 3 },
        "out": { "op": "geo.instance", "in": "@skin", "on": "@spots" })"));
    report(project, "cook source.procGraph -o .");
    const Cooked cooked = project.cook(graphImporting("source\\\\out.glb"));
    const runtime::Material& material = cooked.output().materials.at(0);
    CHECK(Surface(*cooked.frame()).volume() == Approx(3));
    CHECK(material.name == "skin");
    CHECK(material.metallic == 0.25F);
    CHECK(material.emission[0] == 3);
    CHECK(runtime::textOf(cooked.asset.file(*material.colorTexture)->bytes) == project.read("skin.png"));

    project.write("g_skin.mat", R"({ "metallic": 1 })");
    CHECK(project.cookFile("g.procGraph").output().materials.at(0).metallic == 1);

    const std::string whole = project.read("source/out.glb");
    for (std::size_t size = 0; size < whole.size(); size += 53) {
        project.write("cut.glb", whole.substr(0, size));
        CHECK_SAYS(project.errors(graphImporting("cut.glb")), "truncated");
    }
}

TEST_CASE("glTF: what cannot be read is named") {
    const Project project;
    const auto errorsWith = [&](const char* pointer, const Json& value) {
        Json gltf = squareGltf(project);
        gltf[Json::json_pointer(pointer)] = value;
        project.write("m.gltf", gltf.dump());
        return project.errors(graphImporting("m.gltf"));
    };
    CHECK_SAYS(errorsWith("/extensionsRequired", {"ACME_folded_meshes"}), "ACME_folded_meshes");
    CHECK_SAYS(errorsWith("/buffers/0/uri", "gone.bin"), "gone.bin");
    CHECK_SAYS(errorsWith("/accessors/0/count", 400), "past the end");
    CHECK_SAYS(errorsWith("/bufferViews/1/byteOffset", 80), "past the end");
    CHECK_SAYS(errorsWith("/nodes/0/children", Json::array({0})), "cycle");
    CHECK_SAYS(errorsWith("/nodes/0/mesh", 4), "mesh 4");
    CHECK_SAYS(errorsWith("/meshes/0/primitives/0/mode", 1), "only points and lines");
    CHECK_SAYS(errorsWith("/meshes/0/primitives/0/indices", 9), "not valid glTF");
    CHECK_SAYS(project.errors(graphImporting("nowhere.glb")), "there is no file");

    project.write("m.usd", "");
    CHECK_SAYS(project.errors(graphImporting("m.usd")), "it takes `.glb`, `.gltf`, `.obj`, `.fbx`, `.ply` or `.stl`");
}

TEST_CASE("OBJ: quads, concave and large polygons, negative indices, materials and textures") {
    const Project project;
    const std::string concaveHexagon =
        "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\n"
        "vt 0 0.25\n"
        "usemtl Paint.001\n"
        "f 3/1 4/1 5/1 6/1 1/1 2/1 # an L\n";
    const std::string concaveQuadAndLine =
        "v 0 0 1\nv 4 1 1\nv 3.5 0 1\nv 4 -1 1\n"
        "usemtl undefined\n"
        "f -1 -2 -3 \\\n -4\n"
        "l 1 2\n";
    project.write("m.OBJ", "mtllib my materials.mtl\n" + concaveHexagon + concaveQuadAndLine + objDisc());
    project.write("my materials.mtl", "newmtl Paint.001\r\nKd 1 0.5 0\r\nd 0.5\r\nmap_Kd maps\\paint.png\r\n");
    project.write("maps/paint.png", tinyTexture());

    const Cooked cooked = project.cook(graphImporting("m.OBJ"));
    CHECK(Surface(*cooked.frame()).area() == Approx(3 + 3.5 + 3.14136).epsilon(1e-4));
    CHECK(Surface(*cooked.frame()).worstNormal == Approx(1));
    CHECK(cooked.frame()->shapes[0].mesh.vertices.floats("uv")[1] == 0.75F);

    const auto& materials = cooked.output().materials;
    CHECK(materials.at(0).name == "Paint.001");
    CHECK(materials.at(0).color == std::array{1.0F, 0.5F, 0.0F, 0.5F});
    CHECK(materials.at(0).colorTexture.has_value());
    CHECK(materials.at(1).standard);
    CHECK_SAYS(cooked.warnings, "leaves out lines");
    CHECK(project.cookFile("g.procGraph").warnings == cooked.warnings);
}

TEST_CASE("OBJ: Latin-1 names, colours to 255, zero normals, and maps without their colours") {
    const Project project;
    project.write("t.png", tinyTexture());
    project.write("m.mtl",
                  "newmtl Mat\xE9riau\nmap_Kd -s 2 2 1 t.png\nmap_Ke t.png\nmap_Bump t.png\nnewmtl grey\nKd 0.5\n");
    project.write("m.obj",
                  "mtllib m.mtl\n"
                  "v 0 0 0 255 0 0\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\nvn 0 0 0\n"
                  "usemtl Mat\xE9riau\nf 1//1 2//1 3//1\n"
                  "usemtl grey\nf 1 2 3\n");

    const Cooked cooked = project.cook(graphImporting("m.obj"));
    const auto& materials = cooked.output().materials;
    CHECK(materials.at(0).name == "Mat\u00E9riau");
    CHECK(materials.at(0).color[0] == 1);
    CHECK(materials.at(0).emission[0] == 1);
    CHECK(materials.at(1).color[2] == 0.5F);
    CHECK(cooked.frame()->shapes[0].mesh.vertices.floats("color")[0] == Approx(1));
    CHECK(Surface(*cooked.frame()).worstNormal == Approx(1));
    CHECK_SAYS(cooked.warnings, "map_Bump");
    CHECK_SAYS(cooked.warnings, "scale and offset");
}

TEST_CASE("OBJ: line ends change no key, and a broken file is placed") {
    const Project project;
    project.write("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    project.cook(graphImporting("m.obj"));
    project.write("m.obj", "v 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf 1 2 3\r\n");
    CHECK(project.cookFile("g.procGraph").ran.empty());

    const std::vector<Refusal> refusals{
        {"v 0 0 0\nv 1 0", "line 2: a vertex has too few numbers"},
        {"v 0 0 0\nf 1 1", "line 2: a face has fewer"},
        {"v 0 0 0\nf 1 1 2", "corner `2`"},
        {"v 0,5 0 0", "`0,5` is not a finite number"},
        {"f 1 2 3\nv 0 0 0\nv nan 0 0\nv 0 1 0", "line 3: `nan` is not a finite number"},
        {"mtllib gone.mtl", "no triangles"},
        {"hello", "no triangles"},
    };
    for (const auto& [text, message] : refusals) {
        project.write("m.obj", text);
        CHECK_SAYS(project.errors(graphImporting("m.obj")), message);
    }
}

TEST_CASE("OBJ: a vertex that no face uses need not be finite") {
    CHECK(areaOfImportedObj("v nan nan nan\nv 0 0 0\nv 2 0 0\nv 0 1 0\nf 2 3 4\n") == 1);
}

TEST_CASE("OBJ: a comment may end in a backslash, or follow a face after a tab") {
    CHECK(areaOfImportedObj("# saved in C:\\art\\\nv 0 0 0\nv 2 0 0\nv 0 1 0\n  f 1 2 3\t# the only one\n") == 1);
}

TEST_CASE("OBJ: a corner may end in slashes") {
    CHECK(areaOfImportedObj("v 0 0 0\nv 2 0 0\nv 0 1 0\nvt 0 0\nf 1// 2/ 3/1/\n") == 1);
}

TEST_CASE("glTF: colours that are only sparse are opaque") {
    const Project project;
    Json gltf = squareGltf(project);
    gltf["accessors"][1] = gltf["accessors"][0];
    gltf["accessors"][1].erase("bufferView");
    project.write("m.gltf", gltf.dump());
    const auto frame = project.cook(graphImporting("m.gltf")).frame();
    CHECK(frame->shapes[0].mesh.vertices.floats("color")[3] == 1);
}

}  // namespace kiln::test
