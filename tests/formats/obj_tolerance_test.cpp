// Tests that OBJ and MTL files open as other tools write them, and that a warning names what was missing or guessed.
#include <fmt/core.h>

#include "common/format_error.h"
#include "image/image_file.h"
#include "obj/obj_reader.h"
#include "runtime/bytes.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

constexpr const char* objTriangleVertices = "v 0 0 0\nv 2 0 0\nv 0 1 0\n";

std::string objTestTexture(std::uint8_t red) {
    return formats::encodePng({.width = 1, .height = 1, .rgba = {red, 0, 0, 255}});
}

std::string objUsingPaint(const std::string& mtllibArguments) {
    return fmt::format("mtllib {}\n{}usemtl paint\nf 1 2 3\n", mtllibArguments, objTriangleVertices);
}

std::string graphOfObjImport(const std::string& morePorts = "") {
    return graphOf(R"("out": { "op": "mesh.import", "file": "art/m.obj")" + morePorts + "}");
}

/// A model that is read from files in memory.
struct ObjInMemory {
    ObjInMemory(const std::string& obj, const std::map<std::string, std::string>& files) {
        const formats::Companions companions = [&](const std::string& name) {
            std::optional<std::span<const std::byte>> bytes;
            if (files.contains(name)) {
                bytes = runtime::bytesOf(files.at(name));
            }
            return bytes;
        };
        model = formats::readObj(obj, companions, {.modelName = "m"});
        for (const formats::ImportWarning& warning : model.notes.warnings()) {
            warnings += warning.message + "\n";
        }
    }

    const runtime::Material& values() const { return model.materials.at(0).values; }
    std::string colorTexture() const { return model.materials.at(0).textures.at("color_texture"); }

    formats::ImportedModel model;
    std::string warnings;
};

/// A triangle whose material has these lines. The file `t.png` lies beside it.
ObjInMemory objWithMtlLines(const std::string& lines) {
    return {objUsingPaint("m.mtl"), {{"m.mtl", "newmtl paint\n" + lines + "\n"}, {"t.png", objTestTexture(1)}}};
}

std::string errorOfObjText(const std::string& text) {
    try {
        return ObjInMemory(text, {}).warnings;
    } catch (const formats::FormatError& error) {
        return std::string("error: ") + error.what();
    }
}

}  // namespace

TEST_CASE("MTL: a black colour does not tint its texture, and any other colour does") {
    CHECK(objWithMtlLines("Kd 0 0 0\nmap_Kd t.png").values().color == std::array{1.0F, 1.0F, 1.0F, 1.0F});
    CHECK(objWithMtlLines("Kd 0 0 0\nmap_Kd t.png").warnings == "");
    CHECK(objWithMtlLines("Kd 0 0 0\nmap_Kd gone.png").values().color[0] == 1);
    CHECK(objWithMtlLines("Kd 0 0.5 0\nmap_Kd t.png").values().color == std::array{0.0F, 0.5F, 0.0F, 1.0F});
    CHECK(objWithMtlLines("Kd 0 0 0").values().color[0] == 0);

    CHECK(objWithMtlLines("Ke 0 0 0\nmap_Ke t.png").values().emission[0] == 1);
    CHECK(objWithMtlLines("Ke 1 1 1\nmap_Ke gone.png").values().emission[0] == 0);
    CHECK(objWithMtlLines("Ke 2 2 2").values().emission[0] == 2);
}

TEST_CASE("MTL: `d` decides over `Tr`, and no material vanishes in silence") {
    struct Case {
        const char* lines;
        float opacity;
        const char* warning;
    };
    const std::vector<Case> cases{
        {"Tr 1.000000", 1, "taken as opaque, as scanning tools mean it: `paint`"},
        {"Tr 0", 1, ""},
        {"Tr 0.25", 0.75F, ""},
        {"d 1\nTr 1", 1, ""},
        {"Tr 0.5\nd 0.25", 0.25F, ""},
        {"d 0\nTr 1", 0, "invisible: `paint`"},
        {"d -halo 0.5", 0.5F, ""},
        {"d 0,5", 0.5F, "`d 0,5` of `paint`"},
        {"d", 1, "is left out"},
    };
    for (const Case& given : cases) {
        CAPTURE(std::string(given.lines));
        const ObjInMemory read = objWithMtlLines(given.lines);
        CHECK(read.values().color[3] == given.opacity);
        CHECK((read.values().blend == runtime::Blend::Opaque) == (given.opacity == 1));
        CHECK_SAYS(read.warnings, given.warning);
        CHECK(read.warnings.empty() == std::string(given.warning).empty());
    }
}

TEST_CASE("MTL: colours with comments, decimal commas or a spectrum are not black") {
    CHECK(objWithMtlLines("KD 0.5 # grey").values().color == std::array{0.5F, 0.5F, 0.5F, 1.0F});
    CHECK(objWithMtlLines("Kd 0,5 0,25 1,0").values().color == std::array{0.5F, 0.25F, 1.0F, 1.0F});

    const ObjInMemory spectral = objWithMtlLines("Kd spectral gold.rfl");
    CHECK(spectral.values().color[0] == 1);
    CHECK_SAYS(spectral.warnings, "`Kd spectral gold.rfl` of `paint` is left out");
}

TEST_CASE("MTL: options, quotes and the keyword's case do not hide a texture's name") {
    for (const char* line : {"map_kd t.png", "map_Kd \"t.png\"", "map_Kd -s 1 1 t.png", "map_Kd -o 0 t.png",
                             "map_Kd -cc on -mm 0 1 -bm 1 -clamp off -texres 512 t.png", "\tmap_Kd\tt.png \r"}) {
        CAPTURE(std::string(line));
        const ObjInMemory read = objWithMtlLines(line);
        CHECK(read.colorTexture() == objTestTexture(1));
        CHECK(read.warnings == "");
        CHECK(read.model.notes.leftOut.empty());
    }
    CHECK(objWithMtlLines("norm -bm 0.5 t.png").values().normalScale == 0.5F);

    const std::string mtl = "newmtl paint\nmap_Kd -s 1 2 old wall.png\n";
    const ObjInMemory numbered(objUsingPaint("m.mtl"), {{"m.mtl", mtl}, {"old wall.png", objTestTexture(2)}});
    CHECK(numbered.colorTexture() == objTestTexture(2));
    CHECK(numbered.model.notes.leftOut.contains("the scale and offset of textures"));
}

TEST_CASE("MTL: a texture that is not at its path is sought by the ends of that path") {
    struct Case {
        const char* written;
        const char* found;
    };
    const std::vector<Case> cases{
        {R"(C:\My Art\t.png)", "lib/t.png"},
        {R"(\\server\share\wood\t.png)", "lib/wood/t.png"},
        {"/Users/someone/wood/t.png", "lib/wood/t.png"},
        {"../../elsewhere/t.png", "lib/t.png"},
        {"t.png # the wall", "lib/t.png"},
        {"t.png -bm 1", "lib/t.png"},
        {"old_wall.png", "lib/old wall.png"},
        {"beside the model.png", "beside the model.png"},
    };
    std::map<std::string, std::string> files{{"lib/t.png", objTestTexture(1)},
                                             {"lib/wood/t.png", objTestTexture(2)},
                                             {"lib/old wall.png", objTestTexture(3)},
                                             {"beside the model.png", objTestTexture(4)}};
    for (const Case& given : cases) {
        files["lib/m.mtl"] = fmt::format("newmtl paint\nmap_Kd {}\n", given.written);
        const ObjInMemory read(objUsingPaint("lib\\m.mtl"), files);
        CHECK_SAYS(read.warnings, fmt::format("`{}` for `{}`", given.found, given.written));
        CHECK(read.colorTexture() == files.at(given.found));
    }
}

TEST_CASE("MTL: a texture that is absent or not an image is left out and named") {
    const std::string mtl = "newmtl paint\nKd 1 0 0\nmap_Kd t.tga\nnorm gone.png\nmap_Ke cut.png\n";
    const ObjInMemory read(objUsingPaint("m.mtl"),
                           {{"m.mtl", mtl}, {"t.tga", "no image"}, {"cut.png", objTestTexture(1).substr(0, 40)}});
    CHECK(read.model.materials.at(0).textures.empty());
    CHECK(read.values().color == std::array{1.0F, 0.0F, 0.0F, 1.0F});
    for (const char* name : {"`t.tga`", "`gone.png`", "`cut.png`"}) {
        CHECK_SAYS(read.warnings, name);
    }
}

TEST_CASE("OBJ: `mtllib` may name several files, with spaces or quotes, or a file that has been renamed") {
    const std::map<std::string, std::string> files{{"A b.MTL", "newmtl other\n"}, {"c d.mtl", "newmtl paint\nKd 0.5"}};
    for (const char* names :
         {"A b.MTL\tc d.mtl", R"("c d.mtl" "A b.MTL")", "c d.mtl # why", "c d.mtl\nmtllib A b.MTL"}) {
        CAPTURE(std::string(names));
        const ObjInMemory read(objUsingPaint(names), files);
        CHECK(read.values().color[0] == 0.5F);
        CHECK(read.warnings == "");
    }

    const ObjInMemory partly(objUsingPaint("gone.mtl c d.mtl"), files);
    CHECK(partly.values().color[0] == 0.5F);
    CHECK_SAYS(partly.warnings, "`gone.mtl`");

    const ObjInMemory renamed(objUsingPaint("untitled.mtl"), {{"m.mtl", "newmtl paint\nKd 0.25"}});
    CHECK(renamed.values().color[0] == 0.25F);
    CHECK_SAYS(renamed.warnings, "`m.mtl` for `untitled.mtl`");

    CHECK_SAYS(ObjInMemory(objUsingPaint("A b.MTL"), files).warnings, "do not define: `paint`");
    CHECK(ObjInMemory(objTriangleVertices + std::string("usemtl paint\nf 1 2 3\n"), {}).warnings == "");
}

TEST_CASE("OBJ: faces open without the normals and UVs that they name, and before their vertices") {
    const std::string vertices = objTriangleVertices;
    const std::vector<Refusal> flaws{
        {vertices + "f 1//1 2//1 3//1\n", "line 4, `1//1` names a normal that does not exist (the first of 3)"},
        {vertices + "f 1/0 2/0 3/0\n", "line 4, `1/0` names a UV that does not exist"},
        {vertices + "vn -1.#IND00 0 0\nf 1//1 2//1 3//1\n", "line 4, `-1.#IND00` is not a finite number"},
        {vertices + "vt 0 -nan(ind)\nf 1/1 2/1 3/1\n", "UVs cannot be used"},
        {vertices + "f 1 2\nf 1 2 3\n", "line 4, `f 1 2` has no area"},
        {"f 1 2 +3\n" + vertices, ""},
    };
    for (const auto& [text, warning] : flaws) {
        const ObjInMemory read(text, {});
        CHECK_SAYS(read.warnings, warning);
        REQUIRE(read.model.meshes.size() == 1);
        CHECK(read.model.meshes[0].positions == std::vector<float>{0, 0, 0, 2, 0, 0, 0, 1, 0});
        CHECK(read.model.meshes[0].indices.size() == 3);
        CHECK(read.model.meshes[0].normals.empty());
    }
}

TEST_CASE("OBJ: a position must be a number that a float holds, and its line is counted as an editor counts it") {
    for (const char* word : {"1e999", "-1e999", "1e39", "+", "-", "+-1", "1e"}) {
        CHECK_SAYS(errorOfObjText(fmt::format("v 0 {} 0\n", word)), fmt::format("error: line 1: `{}` is not", word));
    }
    CHECK(errorOfObjText("v +1 1e-999 .5\n") == "");

    CHECK_SAYS(errorOfObjText("v 0 0 0\r\nv 1 \\\r\n0 0\r\nv 0 1 0\rv x 0 0\r\n"), "error: line 5: `x`");
    CHECK_SAYS(errorOfObjText("v 0 0 0\nf 1 1 2\n"), "error: line 2: the face's corner `2` names a vertex");
}

TEST_CASE("OBJ: an absent file is a warning, on a cache hit too, and a dependency") {
    const Project project;
    project.write("art/m.obj", objUsingPaint("lib/gone.mtl"));
    const Cooked without = project.cook(graphOfObjImport());
    CHECK(Surface(*without.frame()).area() == 1);
    CHECK_SAYS(without.warnings, "`lib/gone.mtl`");

    const Cooked again = project.cookFile("g.procGraph");
    CHECK(again.ran.empty());
    CHECK(again.warnings == without.warnings);

    report(project, "cook g.procGraph -o out --depfile out/g.d");
    CHECK_SAYS(project.read("out/g.d"), "\nart:\n");

    // An empty file has no bytes to tell it from an absent one.
    project.write("art/lib/gone.mtl", "");
    CHECK_SAYS(project.cookFile("g.procGraph").warnings, "do not define");

    project.write("art/lib/gone.mtl", "newmtl paint\nmap_Kd Maps\\Wall.PNG\n");
    CHECK_SAYS(project.cookFile("g.procGraph").warnings, "imported without them: `Maps\\Wall.PNG`");

    project.write("art/lib/maps/other.txt", "");
    report(project, "cook g.procGraph -o out --depfile out/g.d");
    CHECK_SAYS(project.read("out/g.d"), "\nart/lib/maps:\n");

    project.write("art/lib/maps/wall.png", objTestTexture(1));
    const Cooked inOtherCase = project.cookFile("g.procGraph");
    CHECK(inOtherCase.output().materials.at(0).colorTexture.has_value());
    if (!project.has("art/lib/Maps")) {
        CHECK_SAYS(inOtherCase.warnings, "`lib/maps/wall.png` for `lib/Maps/Wall.PNG`");
    }

    project.write("art/lib/Maps/Wall.PNG", objTestTexture(2));
    const Cooked whole = project.cookFile("g.procGraph");
    CHECK(whole.warnings == "");
    CHECK(runtime::textOf(whole.asset.file(*whole.output().materials.at(0).colorTexture)->bytes) == objTestTexture(2));
}

TEST_CASE("OBJ: `watch` cooks again when an absent MTL file appears") {
    const Project project;
    project.write("art/m.obj", objUsingPaint("lib/late.mtl"));
    project.write("g.procGraph", graphOfObjImport());
    const Run run = project.run("kiln=" + program() + R"(
        "$kiln" watch g.procGraph -o out --width 64 2>log &
        watcher=$!
        await() {
            tries=0
            until grep -q "$1" log; do
                tries=$((tries + 1))
                if [ $tries -ge 1000 ]; then kill $watcher; exit 9; fi
                sleep 0.02
            done
        }
        await watching
        mkdir art/lib && printf 'newmtl paint\nTr 1\n' >art/lib/late.mtl
        await 'taken as opaque'
        kill -INT $watcher
        wait $watcher
        exit 0)");
    CHECK(run.status == 0);
}

TEST_CASE("OBJ: a model in map coordinates gets a warning, whose `origin` gives it back its shape") {
    const Project project;
    project.write("art/m.obj",
                  "v 431000.15 7 -6100000.05\nv 431000.45 7 -6100000.05\nv 431000.15 7 -6100000.25\nf 1 2 3\n");
    CHECK_SAYS(project.cook(graphOfObjImport()).warnings, R"("origin": [431000, 7, -6100000])");

    const Cooked moved = project.cook(graphOfObjImport(R"(, "origin": [431000, 7, -6100000])"));
    CHECK(Surface(*moved.frame()).area() == doctest::Approx(0.03).epsilon(1e-6));
    CHECK(near(Surface(*moved.frame()).min, {0.15, 0, -0.25}));
    CHECK(moved.warnings == "");

    project.write("art/m.obj", "v 0 0 0\nv 90000 0 0\nv 0 0 -90000\nf 1 2 3\n");
    CHECK(project.cook(graphOfObjImport()).warnings == "");
}

}  // namespace kiln::test
