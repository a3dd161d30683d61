#include <fmt/core.h>

#include <cmath>

#include "bench/measure.h"
#include "eval/sources.h"
#include "recipe/run.h"

namespace kiln::test {
namespace {

double secondsFor(const std::string& text) {
    const ScratchFolder folder;
    writeFile(folder.path / "r.lpg", "import \"core:procedural_geom\" import \"std:math\"\n" + text);
    Sources sources;
    const graphs::RecipePtr program = sources.workspace.graph(folder.path / "r.lpg")->nodes[0].arguments[0].recipe;
    return fastestOf([&] { recipe::run(*program, {}, "", {}); });
}

}  // namespace

void recipes() {
    const auto merging = [](int count) {
        return secondsFor(
            fmt::format("fn main() : Mesh {{ var m = empty(); for i in 0..{} {{ m = merge(m, translate(cube(1, 1, 1), "
                        "{{ i as f32, 0, 0 }})); }} return m; }}",
                        count));
    };
    const double kiln = secondsFor(
        R"(fn wave(p : *Vec3, n : *Vec3, t : *Vec3, uv : *Vec2) { for k in 1..21 { p.z += sin(p.x * k as f32 + p.y) / k as f32; } }
        fn main() : Mesh { return map(grid(499, 299), wave); })");
    std::vector<vec3> points(150'000);
    std::ranges::generate(points,
                          [at = 0]() mutable { return ++at, vec3(glm::ivec3(at % 500, at / 500, 0)) / 250.0F - 1.0F; });
    const double loop = fastestOf([&] {
        for (vec3& point : points) {
            for (int k = 1; k < 21; ++k) {
                point.z += std::sin(point.x * static_cast<float>(k) + point.y) / static_cast<float>(k);
            }
        }
    });
    fmt::print(
        "recipes  Kiln {:8.4f} s   the same C++ loop {:8.4f} s   {:.1f} times as long (target 30); 10,000 merges take "
        "{:.1f} times as long as 1,000 (target 12)\n",
        kiln, loop, kiln / loop, merging(10'000) / merging(1000));
}

}  // namespace kiln::test
