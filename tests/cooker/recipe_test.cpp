// Tests recipes: their language, their shapes, their inputs and levels, and their error messages.
#include <fmt/printf.h>

#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

const std::string recipeImports =
    "import \"core:procedural_geom\" import \"core:vec3\" as vec3 import \"core:vec2\" import \"std:math\" as math\n";

/// A recipe with its imports on line 1, the definitions on line 2, and the body of `main` from line 4.
std::string recipeOf(const std::string& body, const std::string& definitions = "") {
    return recipeImports + definitions + "\nfn main() : Mesh {\n" + body + "\n}\n";
}

Cooked cookRecipe(const Project& project, const std::string& text, const std::vector<std::string>& params = {}) {
    project.write("r.lpg", text);
    return project.cookFile("r.lpg", params);
}

/// The surface of an expression that gives a mesh.
Surface recipeSurface(const std::string& mesh, const std::string& definitions = "") {
    const Project project;
    const Cooked cooked = cookRecipe(project, recipeOf("return " + mesh + ";", definitions));
    return Surface(*cooked.frame());
}

/// What the statements leave in `x`. The value leaves the recipe as a texture coordinate.
float recipeValue(const std::string& statements, const std::string& definitions = "") {
    constexpr const char* body = R"(
        var x : f32 = 0;
        { %s }
        const m = cube(1, 1, 1);
        m.vertices.values[0].uv.x = x;
        return m;)";
    const Project project;
    const Cooked cooked = cookRecipe(project, recipeOf(fmt::sprintf(body, statements), definitions));
    return cooked.frame()->shapes[0].mesh.vertices.floats("uv")[0];
}

std::string recipeErrors(const std::string& text, const std::string& meta = "") {
    const Project project;
    project.write("r.lpg", text);
    project.write("r.lpg.meta", meta);
    const Run run = project.kiln("cook r.lpg");
    CHECK_MESSAGE(run.status == 1, text);
    return run.err;
}

void checkRecipeShape(const std::string& mesh, Point low, Point high, double volume) {
    CAPTURE(mesh);
    const Surface surface = recipeSurface(mesh);
    CHECK(near(surface.min, low, 0.01));
    CHECK(near(surface.max, high, 0.01));
    CHECK(surface.volume() == Approx(volume).epsilon(0.01));
    CHECK(surface.worstNormal > 0.5);
}

}  // namespace

TEST_CASE("a recipe's literals take their type from their use, and operators bind as documented") {
    struct Calculation {
        std::string statements;
        float expected;
    };
    const std::vector<Calculation> calculations{
        {"x = 1 / 2;", 0.5F},
        {"comptime half = 3 / 2; x = half + math.max(1, 2);", 3.5F},
        {"const n : i32 = 16.0; x = n as f32;", 16},
        {"var i : i32 = -1; var u : u32 = 4000000000; x = i < u ? 1 : 0;", 1},
        {"x = math.sin(1000000.0);", -0.349994F},
        {"const n : i32 = -7 / 2; x = n as f32;", -3},
        {"comptime n = 3; var i : u32 = n; x = n * 0.5 + i as f32;", 4.5F},
        {"var u : u32 = 4294967295; u += 2; x = u as f32;", 1},
        {"var i = 2147483647; i *= 2; x = (i % 5) as f32;", -2},
        {"var big : f64 = 16777216; big += 1; x = (big - 16777216) as f32;", 1},
        {"x = (-2.9 as i32) as f32 + 2 * 3 - 1;", 3},
        {"x = not 1 > 2 and 2 == 2 or false ? 1 : 2;", 1},
        {"x = false ? 1 : true ? 2 : 3;", 2},
        {"for i in 2..5 { x += i as f32; } for i in 3..3 { x = 0; }", 9},
        {"while true { x += 1; if x < 3 { continue; } else if x > 4 { break; } }", 5},
        {"var v = vec3.Vec3 { 1, 2, 3 }; v.y *= 4; v += -v / 2; x = vec3.dot(v, 2 * Vec3 { 1, 1, 1 });", 12},
        {"var v = Vec3 { 1, 2, 3 }; const p = &v; const q = &p.z; q.*= 7; p.*.x -= 3; x = v.z + v.x;", 5},
        {"x = vec3.length(vec3.cross({ 2, 0, 0 }, vec3.normalize({ 0, 9, 0 })))"
         " + length(Vec2 { 3, 4 }) + vec3.normalizeSafe({ 0, 0, 0 }).x;",
         7},
        {"x = vec3.lerp({ 0, 2, 0 }, { 0, 4, 0 }, 0.25).y;", 2.5F},
        {"x = math.sin(math.pi / 6) + math.pow(2, 3) + math.floor(-0.5)"
         " + math.max(1, 2) as f32 + math.sqrt(math.abs(-16.0));",
         13.5F},
        {"const m = cube(1, 1, 1); var v = m.vertices.values[1]; v.uv.y = 9; m.vertices.values[2] = v; "
         "x = m.vertices.values[2].uv.y + (m.vertices.values[1].uv.y > 1 ? 1 : 0);",
         9},
        {R"(x = ("a" == "a" and "a" != "b") as f32;)", 1},
    };
    for (const Calculation& calculation : calculations) {
        CAPTURE(calculation.statements);
        CHECK(recipeValue(calculation.statements) == Approx(calculation.expected));
    }

    const std::string functions = R"(
        var calls = 0;
        fn factorial(n : f32) : f32 { calls += 1; return n < 2 ? 1 : n * factorial(n - 1); }
        fn twice(a : f32) : f32 { return 2 * a; }
        fn apply(f : fn(f32) : f32, a : f32) : f32 { return f(a); }
        fn bump(p : *f32) : void { p.* += 1; })";
    CHECK(recipeValue("x = apply(twice, factorial(4)); bump(&x); x += calls as f32;", functions) == 53);
}

TEST_CASE("a recipe's shapes stand as documented, and face outward") {
    checkRecipeShape("cube(1, 2, 3)", {-0.5, -1, -1.5}, {0.5, 1, 1.5}, 6);
    checkRecipeShape("sphere(1, 64, 32)", Point(-1), Point(1), 4.18);
    checkRecipeShape("cone(1, 3, 64)", {-1, -1, 0}, {1, 1, 3}, 3.14);
    checkRecipeShape("cylinder(1, 4, 64)", {-1, -1, -2}, {1, 1, 2}, 12.55);
    checkRecipeShape("translate(grid(3, 2), { 0, 0, 3 })", {-1, -1, 3}, {1, 1, 3}, 4);
    checkRecipeShape("scale(cube(1, 1, 1), { -2, 1, 1 })", {-1, -0.5, -0.5}, {1, 0.5, 0.5}, 2);
    checkRecipeShape("rotate(cone(1, 3, 64), { -math.pi / 2, 0, math.pi / 2 })", {-3, -1, -1}, {0, 1, 1}, 3.14);
    checkRecipeShape("extrude(circle(0.5, 64), circle(2, 64))", {-2.5, -2.5, -0.5}, {2.5, 2.5, 0.5}, 9.84);
    checkRecipeShape("placeInstancesAtPoints(circle(2, 4), cube(1, 0.2, 0.4))", {-2.1, -2.1, -0.2}, {2.1, 2.1, 0.2},
                     0.32);
    checkRecipeShape("placeInstancesAtPoints(line(4, 2), cube(1, 1, 1))", {-2.5, -0.5, -0.5}, {2.5, 0.5, 0.5}, 3);

    const Surface tube = recipeSurface("extrude(circle(0.1, 8), line(2, 4))");
    const Surface spring = recipeSurface("extrude(circle(0.01, 8), spiral(3, 1, 2, 2, 32))");
    const Surface arch = recipeSurface("extrude(circle(0.01, 8), spline([{ 0, 0, 0 }, { 1, 2, 0 }, { 2, 0, 0 }], 8))");
    CHECK(tube.openEdges() == 16);
    CHECK(spring.max.z == Approx(3).epsilon(0.01));
    CHECK(arch.max.y == Approx(2.01).epsilon(0.01));
    CHECK(recipeValue("x = cube(1, 1, 1).vertices.size as f32;") == 24);
    CHECK(recipeValue("x = distributePointsOnFaces(grid(9, 9), 500, 3).vertices.size as f32;") ==
          Approx(2000).epsilon(0.02));

    const std::string tilt =
        "fn tilt(p : Vec3, index : i32) : Vec3 { return Vec3 { p.x, p.y, p.x + (index / 9) as f32 }; }";
    const Surface tilted = recipeSurface("mapPositions(grid(2, 2), tilt)", tilt);
    CHECK(tilted.area() == Approx(4 * std::sqrt(2)));
    CHECK(tilted.worstNormal > 0.999);

    const std::string swell = "fn swell(p : *Vec3, n : *Vec3, t : *Vec3, uv : *Vec2) : void { p.* += n.*; }";
    const Surface swollen = recipeSurface("map(sphere(1, 64, 32), swell)", swell);
    CHECK(swollen.volume() == Approx(33.4).epsilon(0.01));
}

TEST_CASE("a recipe writes vertices through a parameter, and what it has merged stays as it was") {
    const Project project;
    const std::string body = R"(
        var m = empty();
        triangle(&m, 0, 1, 2);
        for i in 0..3 { vertex(&m, { (i % 2) as f32, (i / 2) as f32, 0 }, { 0, 0, 1 }, { 0, 1, 0 }, 0, 0); }
        const both = merge(m, m);
        lift(m);
        return merge(both, m);)";
    const std::string lift =
        "fn lift(mesh : Mesh) { for i in 0..mesh.vertices.size { mesh.vertices.values[i].position.z += 5; } }";
    const Cooked made = cookRecipe(project, recipeOf(body, lift));
    const Surface surface(*made.frame());
    const auto isLifted = [](const Surface::Triangle& triangle) { return triangle[0].z == 5; };
    CHECK(made.asset.outputs().at(0).name == "model");
    CHECK(std::ranges::count_if(surface.triangles, isLifted) == 1);
    CHECK(surface.area() == 1.5);
    CHECK(made.frame()->shapes[0].mesh.vertices.floats("tangent")[1] == 1);
}

TEST_CASE("the parameters of main are inputs, for sweeps and for graphs, and imports are dependencies") {
    const Project project;
    project.write("parts/size.evox", "comptime SIDE = 2;");
    const std::string recipe = recipeImports + R"(import "parts/size.evox" as size
        fn main(height : f32 = size.SIDE / 4, copies : u32 = 1, paint : string = "red", at : Vec3 = { 0, -1, 0 }) : Mesh {
            return withMaterial(translate(cube(size.SIDE, height, copies as f32), at), paint); })";
    project.write("r_blue.mat", R"({ "color": [0, 0, 1] })");
    CHECK(Surface(*cookRecipe(project, recipe).frame()).volume() == Approx(1));

    const Cooked blue = cookRecipe(project, recipe, {"paint=blue"});
    CHECK(blue.asset.output("model")->materials.at(0).color[0] == 0);
    CHECK(report(project, "sweep r.lpg --vary copies=1..3")["assets"].size() == 3);
    CHECK(cookRecipe(project, "// A remark.\n" + recipe).ran.empty());

    project.write("parts/size.evox", "comptime SIDE = 4;");
    CHECK(Surface(*cookRecipe(project, recipe).frame()).volume() == Approx(4));

    report(project, "cook r --depfile r.d");
    CHECK_SAYS(project.read("r.d"), "parts/size.evox");

    const std::string node =
        R"("out": { "op": "mesh.recipe", "file": "r.lpg", "with": { "height": "1 + time", "paint": "blue" } })";
    const Cooked called = project.cook(graphOf(node, /*outputKeys=*/"", timelineOf(1, 2)));
    CHECK(Surface(*called.frame(1)).volume() == Approx(8).epsilon(0.001));
    CHECK(called.output().materials.at(0).color[0] == 0);
}

TEST_CASE("a recipe's levels follow its .meta file, and its materials are written only on request") {
    const Project project;
    project.write("r.lpg.meta",
                  "lod_count = 3\r\n"
                  "lod1_distance = 20\n"
                  "lod2_distance=50\n"
                  "autolod1 = 0.9\n"
                  "autolod2 = 0.25\n"
                  "physics = {\n  kind = 1\n}\n");
    const std::string body = R"(return merge(sphere(1, 32, 16), withLod(withMaterial(cube(1, 1, 1), "roof"), 1));)";
    const Cooked cooked = cookRecipe(project, recipeOf(body));
    const std::vector<runtime::Level>& levels = cooked.asset.output("model")->levels;
    REQUIRE(levels.size() == 3);
    CHECK(levels[1].triangles == 12);
    CHECK(levels[2].distance == 50);
    CHECK(static_cast<double>(levels[2].triangles) == Approx(240).epsilon(0.05));
    CHECK_SAYS(project.kiln("cook r.lpg").err, "r.lpg.meta:6:1: warning: Kiln does not use `physics`");
    CHECK_FALSE(project.has("r.mat"));
    CHECK(report(project, "cook r.lpg --write-materials")["files"] == Json::array({"r.mat", "r_roof.mat"}));

    project.write("tidy.lpg", recipeOf(R"(return withMaterial(cube(1, 1, 1), "roof");)"));
    project.write("tidy/default.mat", "{}");
    CHECK(report(project, "cook tidy.lpg --write-materials")["files"] == Json::array({"tidy/roof.mat"}));

    const std::string plain = recipeOf("return cube(1, 1, 1);");
    CHECK_SAYS(recipeErrors(plain, "lod_count = 2"),
               "r.lpg.meta:1:13: error: level 1 has neither triangles nor `autolod1`");
    CHECK_SAYS(recipeErrors(plain, "lod_count = 5"), "must be 1, 2, 3 or 4");
    CHECK_SAYS(recipeErrors(plain, "lod_count = 2\nautolod1 = 0,5"), "write decimals with a point");
    CHECK_SAYS(recipeErrors(plain, "lod_count = 3\nlod1_distance = 9\nlod2_distance = 9"), "must be a number above 9");
    CHECK_SAYS(recipeErrors(recipeOf("return merge(cube(1, 1, 1), withLod(cube(1, 1, 1), 1));")),
               "on level 1, but `lod_count` is 1");
    CHECK_SAYS(recipeErrors(recipeOf("return withLod(cube(1, 1, 1), 1);"), "lod_count = 2"), "no triangles on level 0");
}

TEST_CASE("a recipe's .meta file gives it a collision") {
    const Project project;
    const std::string twoCubes = recipeOf("return merge(cube(1, 1, 1), translate(cube(1, 1, 1), { 3, 0, 0 }));");
    const auto collisionVolume = [&](const std::string& meta) {
        project.write("r.lpg.meta", meta);
        return Surface(**cookRecipe(project, twoCubes).asset.collision("model")).volume();
    };
    CHECK(collisionVolume("collision = triangles") == Approx(2));
    CHECK(collisionVolume("collision = hull") == Approx(4));

    project.write("g.procGraph", R"({ "procGraph": 1, "nodes": { "part": { "op": "mesh.recipe", "file": "r.lpg" } },
                                      "outputs": { "out": { "from": "@part" } } })");
    CHECK(report(project, "cook g.procGraph")["diagnostics"] == Json::array());

    project.write("r.lpg.meta", "collision = capsule");
    CHECK_SAYS(project.kiln("cook r.lpg").err, "r.lpg.meta:1:13: warning: Kiln does not use `collision = capsule`");
    CHECK_FALSE(cookRecipe(project, twoCubes).asset.output("model")->collision);
}

TEST_CASE("what is wrong with a recipe is reported with its place") {
    const std::vector<Refusal> refusals{
        {"return empty();", "r.lpg:4:1: error: `main` returns an empty mesh"},
        {"return circle(1, 8);", "returns a path or points"},
        {"return grid(1000, 1000);", "the limits are 1,000,000 and 3,000,000"},
        {"var m = cube(1, 1, 1); for i in 0..999989 { triangle(&m, 0, 1, 2); } return m;",
         "24 vertices and 3000003 indices"},
        {"var m = cube(1, 1, 1); while true { m = merge(m, m); }", "a mesh grows too large"},
        {"return translate(cube(1, 1, 1), { math.sqrt(-1), 0, 0 });", "`position.x` of element 0 is NaN"},
        {"var m = cube(1, 1, 1); m.vertices.values[3].uv.x = 1 / 0; return m;", "`uv.x` of element 3 is infinite"},
        {"var m = cube(1, 1, 1);\ntriangle(&m, 0, 1, 24); return m;", "r.lpg:5:1: error: index 24 is out of range"},
        {"var m = cube(1, 1, 1); m.vertices.values[-1].uv.x = 1; return m;",
         "index -1 is out of range: the mesh has 24 vertices"},
        {"return withMaterial(cube(1, 1, 1), \"a.b\");", "r.lpg:4:36: error"},
        {"return withMaterial(cube(1, 1, 1), true ? \"\" : \"a\");", "material"},
        {"return merge(cube(1, 1, 1), line(1, 1));", "cannot join triangles with a path"},
        {"return sphere(1, 2, 8);", "argument 2 of `sphere(radius, segments, rings)` is 2, and must be at least 3"},
        {"setMesh(1, empty()); return empty();", "`setMesh` needs an engine's world"},
        {"return cueb(1, 1, 1);", "did you mean `cube`?"},
        {"return cube(1, 1);", "call it as `cube(width, height, depth)`"},
        {"for i in 0..2 { return cube(i, 1, 1); } return empty();", "convert it with `as f32`"},
        {"const a = 1; a = 2; return empty();", "`a` cannot change"},
        {"var a : u32 = -1; return empty();", "-1 does not fit u32"},
        {"var zero = 0; return sphere(1, 8 / zero, 8);", "divided by 0"},
        {"if true { return empty(); }", "can end without returning Mesh"},
        {"var m = empty(); translate(m, { 1, 0, 0 }); return m;", "nothing uses this value"},
        {"if true && true { }", "write `and`"},
        {"return empty()", "expected `;`"},
        {"return " + std::string(300, '(') + "1" + std::string(300, ')') + ";", "the limit is 200"},
        {"while true { }", "r.lpg:4:1: error: the recipe does not end"},
    };
    for (const auto& [body, message] : refusals) {
        CHECK_SAYS(recipeErrors(recipeOf(body)), message);
    }
    CHECK_SAYS(recipeErrors("import \"core:entity\"\n"), "`core:entity` needs an engine's world");
    CHECK_SAYS(recipeErrors("fn main() : *Mesh { }"), "not returned");
    CHECK_SAYS(recipeErrors("fn other() { }"), "has no `main`");

    const std::string globalsOutOfOrder = "var early = peek(); var late : f32 = 2; fn peek() : f32 { return late; }";
    CHECK_SAYS(recipeErrors(recipeOf("return cube(early, 1, 1);", globalsOutOfOrder)), "used before it is set");

    const std::string endless =
        recipeErrors(recipeOf("return deeper(1);", "fn deeper(n : i32) : Mesh { return deeper(n + 1); }"));
    CHECK_SAYS(endless, "r.lpg:2:36: error: calls are nested too deeply");
    CHECK_SAYS(endless, "in `deeper`, called at r.lpg:4\n  in `main`\n");
}

}  // namespace kiln::test
