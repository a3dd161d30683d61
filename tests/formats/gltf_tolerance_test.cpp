// Tests that glTF files open as other tools write them, and that a warning names what was missing or guessed.
#include "image/image_file.h"
#include "runtime/bytes.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

std::string gltfTestTexture(std::uint8_t red) {
    return formats::encodePng({.width = 1, .height = 1, .rgba = {red, 0, 0, 255}});
}

std::string gltfFloatBytes(const std::vector<float>& values) {
    return std::string(runtime::textOf(std::as_bytes(std::span(values))));
}

/// A textured triangle of area 0.01, in a project of its own.
struct GltfTriangle {
    GltfTriangle() {
        project.write("m.bin", vertices);
        project.write("t.png", gltfTestTexture(1));
    }

    std::string save(const std::string& morePorts = "") const {
        project.write("m.gltf", gltf.dump());
        return graphOf(R"("out": { "op": "mesh.import", "file": "m.gltf")" + morePorts + "}");
    }

    /// Cooks the model, and checks that its geometry is whole.
    Cooked cook(const std::string& morePorts = "") const {
        Cooked cooked = project.cook(save(morePorts));
        CHECK(Surface(*cooked.frame()).area() * 100 == doctest::Approx(1));
        return cooked;
    }

    Project project;
    std::string vertices = gltfFloatBytes({0, 0, 0, 0.2F, 0, 0, 0, 0.1F, 0});
    Json gltf = Json::parse(R"({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "m.bin", "byteLength": 36 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "images": [{ "uri": "t.png" }],
        "textures": [{ "source": 0 }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
                        "emissiveTexture": { "index": 0 }, "emissiveFactor": [1, 1, 1] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "nodes": [{ "mesh": 0 }] })");
};

std::string colorTextureOfCookedGltf(const Cooked& cooked) {
    const auto& texture = cooked.output().materials.at(0).colorTexture;
    if (!texture) {
        return "";
    }
    return std::string(runtime::textOf(cooked.asset.file(*texture)->bytes));
}

std::string glbWord(std::size_t number) {
    const auto word = static_cast<std::uint32_t>(number);
    return {reinterpret_cast<const char*>(&word), sizeof word};
}

}  // namespace

TEST_CASE("glTF: `+` in a URI is a plus, and percent signs are decoded where they can be") {
    GltfTriangle model;
    model.project.write("a+b.bin", model.vertices);
    model.project.write("a+b.png", gltfTestTexture(2));
    model.project.write("a b.png", gltfTestTexture(3));
    model.project.write("100% \u00E9.png", gltfTestTexture(4));
    model.gltf["buffers"][0]["uri"] = "a+b.bin";

    const std::map<std::string, std::uint8_t> redByUri{
        {"a+b.png", 2}, {"a%2bb.png", 2}, {"a%20b.png", 3}, {"a b.png", 3}, {"100% %C3%A9.png", 4}};
    for (const auto& [uri, red] : redByUri) {
        model.gltf["images"][0]["uri"] = uri;
        const Cooked cooked = model.cook();
        CHECK(colorTextureOfCookedGltf(cooked) == gltfTestTexture(red));
        CHECK(cooked.warnings == "");
    }
}

TEST_CASE("glTF: a file that is not where its URI says is sought by other spellings and by its name") {
    GltfTriangle model;
    model.project.write("a b.png", gltfTestTexture(1));
    model.project.write("c%20d.png", gltfTestTexture(1));
    for (const char* uri : {"a+b.png", "c%20d.png", R"(D:\art\t.png)", "file:///C:/My%20Art/t.png"}) {
        model.gltf["images"][0]["uri"] = uri;
        const Cooked cooked = model.cook();
        CHECK(colorTextureOfCookedGltf(cooked) == gltfTestTexture(1));
        CHECK_SAYS(cooked.warnings, "so the import reads others");
    }
}

TEST_CASE("glTF: a texture that is absent or cannot be read is left out and named, and its glow with it") {
    GltfTriangle model;
    model.project.write("empty.png", "");
    model.project.write("t.dds", "DDS and more");
    const std::vector<Refusal> images{
        {R"({ "uri": "gone.png" })", "without them: `gone.png`"},
        {R"({ "uri": "empty.png" })", "cannot read: `empty.png`"},
        {R"({ "uri": "t.dds" })", "cannot read: `t.dds`"},
        {R"({ "uri": "data:image/webp;base64,UklGRg==" })", "cannot read: image 0"},
        {R"({ "uri": "data:image/png;base64," })", "cannot read: texture 0"},
        {R"({ "bufferView": 7 })", "buffer view 7"},
        {"{}", "neither a URI nor a buffer view"},
    };
    for (const auto& [image, warning] : images) {
        model.gltf["images"][0] = Json::parse(image);
        const Cooked cooked = model.cook();
        CHECK_SAYS(cooked.warnings, warning);
        CHECK(colorTextureOfCookedGltf(cooked) == "");
        CHECK(cooked.output().materials.at(0).emission[0] == 0);
    }

    model.gltf["images"][0]["uri"] = "gone.png";
    model.cook();
    model.project.write("gone.png", gltfTestTexture(5));
    const Cooked whole = model.cook();
    CHECK(colorTextureOfCookedGltf(whole) == gltfTestTexture(5));
    CHECK(whole.output().materials.at(0).emission[0] == 1);

    model.gltf["extensionsRequired"] = {"KHR_texture_basisu"};
    model.gltf["textures"][0] = Json::parse(R"({ "extensions": { "KHR_texture_basisu": { "source": 0 } } })");
    CHECK_SAYS(model.cook().warnings, "neither PNG nor JPEG");
}

TEST_CASE("glTF: only the positions of triangles must be finite") {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const std::map<std::string, std::string> typeOfAttributes{
        {"NORMAL", "VEC3"}, {"TEXCOORD_0", "VEC2"}, {"COLOR_0", "VEC3"}};
    for (const auto& [attribute, type] : typeOfAttributes) {
        GltfTriangle model;
        model.project.write("m.bin", model.vertices + gltfFloatBytes(std::vector(9, nan)));
        model.gltf["buffers"][0]["byteLength"] = 72;
        model.gltf["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", 36}, {"byteLength", 36}});
        model.gltf["accessors"].push_back({{"bufferView", 1}, {"componentType", 5126}, {"count", 3}, {"type", type}});
        model.gltf["meshes"][0]["primitives"][0]["attributes"][attribute] = 1;
        CHECK_SAYS(model.cook().warnings, "`" + attribute + "` is not always finite");
    }

    GltfTriangle model;
    model.project.write("m.bin", gltfFloatBytes({0, 0, 0, 0.2F, 0, 0, 0, nan, 0}));
    CHECK_SAYS(model.project.errors(model.save()), "vertex 2 is not a finite number");
}

TEST_CASE("glTF: faults outside the geometry do not keep a model from opening") {
    GltfTriangle model;
    model.project.write("m.bin", model.vertices + "padding");
    model.gltf["images"].push_back({{"uri", "unused.png"}});
    model.gltf["cameras"] = Json::parse(R"([{ "type": "perspective" }])");
    CHECK(model.cook().warnings == "");

    model.gltf["buffers"][0]["byteLength"] = 64;
    CHECK(model.cook().warnings == "");

    model.gltf["buffers"].push_back({{"uri", "walk.bin"}, {"byteLength", 8}});
    model.gltf["animations"] = Json::parse(R"([{ "channels": [], "samplers": [{}] }])");
    const std::string warnings = model.cook().warnings;
    CHECK_SAYS(warnings, "`walk.bin`");
    CHECK_SAYS(warnings, "leaves out animations");

    model.project.write("m.bin", model.vertices.substr(0, 30));
    CHECK_SAYS(model.project.errors(model.save()), "`m.bin` is truncated: it has 30 bytes, and the model needs 36");

    model.gltf["buffers"][0]["uri"] = "gone.bin";
    model.project.write("g.procGraph", model.save());
    CHECK_SAYS(model.project.kiln("check g.procGraph").err, "there is no file `gone.bin`");
}

TEST_CASE("glTF: a data URI may have any media type, and a GLB's chunks need no padding") {
    GltfTriangle model;
    // These are the corners (0, 0, 0), (2, 0, 0) and (0, 2, 0).
    model.gltf["buffers"][0]["uri"] = "data:model/gltf-binary;base64,AAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAAEAAAAAA";
    CHECK(Surface(*model.project.cook(model.save()).frame()).area() == 2);

    model.gltf["buffers"][0].erase("uri");
    const std::string text = model.gltf.dump();
    const std::string binary = model.vertices + "x";
    const std::string chunks =
        glbWord(text.size()) + "JSON" + text + glbWord(binary.size()) + std::string("BIN\0", 4) + binary;
    model.project.write("unpadded.GLB", "glTF" + glbWord(2) + glbWord(12 + chunks.size()) + chunks);
    const Cooked cooked = model.project.cook(graphOf(R"("out": { "op": "mesh.import", "file": "unpadded.GLB" })"));
    CHECK(near(Surface(*cooked.frame()).max, {0.2, 0.1, 0}));
}

TEST_CASE("glTF: translations in map coordinates keep their precision") {
    GltfTriangle model;
    // The parent turns Z up into Y up, so the child's (x, y, z) becomes (x, z, -y).
    model.gltf["nodes"] = Json::parse(R"([
        { "children": [1], "rotation": [-0.7071068, 0, 0, 0.7071068] },
        { "mesh": 0, "translation": [431000.15, 6100000.05, 7] }])");
    CHECK_SAYS(model.project.cook(model.save()).warnings, "m from the origin");

    const Cooked moved = model.cook(R"(, "origin": [431000, 7, -6100000])");
    CHECK(near(Surface(*moved.frame()).min, {0.15, 0, -0.15}));
    CHECK(moved.warnings == "");

    model.gltf["nodes"][0] = Json::parse(R"({ "children": [1],
        "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, -431000,-6100000,0,1] })");
    CHECK(near(Surface(*model.cook().frame()).min, {0.15, 0.05, 7}));
}

TEST_CASE("glTF: `origin` is exact for vertices that are far out themselves") {
    GltfTriangle model;
    model.project.write("m.bin", gltfFloatBytes({4000001, 0, 0, 4000002, 0, 0, 4000001, 1, 0}));
    model.gltf["nodes"][0]["scale"] = {1.1, 1, 1};
    const Cooked cooked = model.project.cook(model.save(R"(, "origin": [4400000, 0, 0])"));
    CHECK(near(Surface(*cooked.frame()).min, {1.1, 0, 0}, 1e-3));
    CHECK(near(Surface(*cooked.frame()).max, {2.2, 1, 0}, 1e-3));
}

}  // namespace kiln::test
