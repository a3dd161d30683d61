// Tests the samples of buildings.
#include <set>

#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

/// Cooks a building, checks what holds for all of them, and returns its output.
runtime::Output cookBuilding(const Project& project, const std::string& file, const std::string& outputName,
                             const std::vector<std::string>& params = {}) {
    const Cooked cooked = project.cookFile(sourcePath("samples/" + file + ".procGraph"), params);
    const runtime::Output& output = *cooked.asset.output(outputName);
    CHECK(cooked.warnings.empty());
    CHECK(std::abs(output.bounds->min[1]) < 0.05);
    CHECK(output.levels.size() >= 3);
    for (std::size_t level = 1; level < output.levels.size(); ++level) {
        CHECK(output.levels[level].triangles < output.levels[level - 1].triangles);
    }
    return output;
}

}  // namespace

TEST_CASE("the house has five materials, and grows by storeys") {
    const Project project;
    const runtime::Output house = cookBuilding(project, "house", "house");
    std::set<std::string> names;
    for (const runtime::Material& material : house.materials) {
        names.insert(material.standard ? "undefined" : material.name);
    }
    CHECK(names == std::set<std::string>{"glass", "roof", "stone", "walls", "wood"});

    const runtime::Output taller = cookBuilding(project, "house", "house", {"storeys=3"});
    CHECK(taller.bounds->max[1] > house.bounds->max[1] + 2);
}

TEST_CASE("the pagoda has one material, whose atlas follows its inputs") {
    const Project project;
    const runtime::Output pagoda = cookBuilding(project, "pagoda", "pagoda");
    REQUIRE(pagoda.materials.size() == 1);
    CHECK(pagoda.materials[0].colorTexture.has_value());

    const runtime::Output recoloured = cookBuilding(project, "pagoda", "pagoda", {"roof_color=#00ff00"});
    CHECK(recoloured.materials[0].colorTexture != pagoda.materials[0].colorTexture);
}

TEST_CASE("the tower is as high as it is told") {
    const Project project;
    const runtime::Output tower = cookBuilding(project, "effects/storm/tower", "tower", {"height=30"});
    CHECK(tower.bounds->max[1] == doctest::Approx(30).epsilon(0.02));
}

}  // namespace kiln::test
