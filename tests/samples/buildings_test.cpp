#include <set>

#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

/// Cooks a building, and checks what holds for all of them.
Cooked building(const Project& project, const std::string& file, const std::string& output,
                const std::vector<std::string>& params = {}) {
    Cooked cooked = project.cookFile(sourcePath("samples/" + file + ".procGraph"), params);
    const auto& levels = cooked.asset.output(output)->levels;
    CHECK(cooked.warnings.empty());
    CHECK(levels.size() >= 3);
    CHECK(std::ranges::adjacent_find(levels, std::less_equal(), &runtime::Level::triangles) == levels.end());
    CHECK(std::abs(cooked.asset.output(output)->bounds->min[1]) < 0.05);
    return cooked;
}

}  // namespace

TEST_CASE("the house has five materials, and grows by storeys") {
    const Project project;
    const Cooked house = building(project, "house", "house");
    std::set<std::string> names;
    for (const runtime::Material& material : house.asset.output("house")->materials) {
        names.insert(material.standard ? "undefined" : material.name);
    }
    CHECK(names == std::set<std::string>{"glass", "roof", "stone", "walls", "wood"});
    CHECK(building(project, "house", "house", {"storeys=3"}).asset.output("house")->bounds->max[1] >
          house.asset.output("house")->bounds->max[1] + 2);
}

TEST_CASE("the pagoda has one material, whose atlas follows its inputs") {
    const Project project;
    const auto materials = building(project, "pagoda", "pagoda").asset.output("pagoda")->materials;
    REQUIRE(materials.size() == 1);
    CHECK(materials[0].colorTexture.has_value());
    CHECK(building(project, "pagoda", "pagoda", {"roof_color=#00ff00"})
              .asset.output("pagoda")
              ->materials[0]
              .colorTexture != materials[0].colorTexture);
}

TEST_CASE("the tower is as high as it is told") {
    const Project project;
    CHECK(building(project, "effects/storm/tower", "tower", {"height=30"}).asset.output("tower")->bounds->max[1] ==
          doctest::Approx(30).epsilon(0.02));
}

}  // namespace kiln::test
