// Tests that images of data keep 16 bits a channel from their source to their output.
#include "image/wide_png.h"
#include "runtime/bytes.h"
#include "support/picture.h"
#include "support/report.h"

namespace kiln::test {
namespace {

std::string pngOfImageOutput(const Cooked& cooked) {
    return std::string(runtime::textOf(cooked.asset.file(cooked.output().levels[0].file)->bytes));
}

int bitDepthOfPng(const std::string& file) { return file.at(24); }

std::string pngOfImportedImage(const Project& project, const formats::Pixels16& pixels, const std::string& ports) {
    project.write("source.png", formats::encodeWidePng(pixels));
    return pngOfImageOutput(
        project.cook(graphOf(R"("out": { "op": "image.import", "file": "source.png")" + ports + "}")));
}

}  // namespace

TEST_CASE("every code of a 16-bit data image reaches the output") {
    formats::Pixels16 grey{.width = 256, .height = 256};
    formats::Pixels16 packed = grey;
    for (int index = 0; index <= UINT16_MAX; ++index) {
        const auto code = static_cast<std::uint16_t>(index);
        const auto reversed = static_cast<std::uint16_t>(UINT16_MAX - index);
        grey.rgba.insert(grey.rgba.end(), {code, code, code, UINT16_MAX});
        packed.rgba.insert(packed.rgba.end(), {reversed, 1000, code, code});
    }

    const Project project;
    for (const formats::Pixels16& pixels : {grey, packed}) {
        const std::string png = pngOfImportedImage(project, pixels, R"(, "data": true)");
        CHECK(Picture(png).pixels.rgba == pixels.rgba);
    }
    CHECK(project.kiln("preview g.procGraph --width 32 -o shown.png").status == 0);
}

TEST_CASE("colours, and data that 8 bits hold, stay at 8 bits") {
    const Project project;
    CHECK(bitDepthOfPng(pngOfImportedImage(project, {1, 1, {1000, 2000, 3000, 65535}}, "")) == 8);
    CHECK(bitDepthOfPng(pngOfImportedImage(project, {1, 1, {257, 514, 0, 65535}}, R"(, "data": true)")) == 8);
}

TEST_CASE("`wide` gives painted data 16 bits, through an atlas too, and leaves its content hash alone") {
    const Project project;
    const std::string paint = R"x({ "op": "image.make", "size": 2, "data": true, "code": "color = vec4(0.3)")x";
    const Cooked narrow = project.cook(graphOf(R"("out": )" + paint + "}"));
    const Cooked wide = project.cook(graphOf(R"("out": )" + paint + R"(, "wide": true })"));
    CHECK(bitDepthOfPng(pngOfImageOutput(narrow)) == 8);
    CHECK(Picture(pngOfImageOutput(wide)).pixels.rgba[0] == 19661);
    CHECK(wide.output().content == narrow.output().content);

    const std::string cell = R"("cell": )" + paint + R"(, "wide": true },)";
    const Cooked atlas = project.cook(graphOf(cell + R"("out": { "op": "image.atlas", "in": ["@cell"] })"));
    CHECK(Picture(pngOfImageOutput(atlas)).pixels.rgba[0] == 19661);
    const Cooked packed = project.cook(graphOf(cell + R"("out": { "op": "image.channels", "red": "@cell" })"));
    CHECK(Picture(pngOfImageOutput(packed)).pixels.rgba[0] == 19661);
    const Cooked normals =
        project.cook(graphOf(cell + R"("out": { "op": "image.normal_map", "in": "@cell", "wide": true })"));
    CHECK(Picture(pngOfImageOutput(normals)).pixels.rgba[0] == 32768);

    CHECK_SAYS(project.errors(graphOf(R"x("out": { "op": "image.make", "wide": true, "code": "color = vec4(1)" })x")),
               "only data can have 16 bits");
}

TEST_CASE("data that a PNG must clamp gets a warning") {
    const Project project;
    const Cooked cooked = project.cook(
        graphOf(R"x("out": { "op": "image.make", "size": 2, "data": true, "code": "color.g = uv.x * 8" })x"));
    CHECK_SAYS(cooked.warnings, "`color.g` runs from 2 to 6");
}

}  // namespace kiln::test
