#include "ops/terrain/grid.h"

#include "math/parallel.h"
#include "ops/mesh/lattice.h"
#include "values/cook_error.h"

namespace kiln {

Terrain makeTerrain(glm::dvec2 size, double cell, std::size_t margin) {
    const glm::dvec2 samples = glm::max(glm::floor(size / cell + 0.5), 1.0) + 1.0 + 2 * static_cast<double>(margin);
    expectMemory(samples.x * samples.y * 4);
    Terrain terrain{static_cast<std::size_t>(samples.x), static_cast<std::size_t>(samples.y), cell, margin, {}};
    terrain.layers.size = terrain.columns * terrain.rows;
    terrain.layers.columns["height"] = terrain.layers.get("height");
    return terrain;
}

Terrain runCode(Terrain terrain, const Code& code) {
    // A derived layer is worked out only if the code reads it.
    Attributes samples = terrain.layers;
    for (const auto& [name, type] : derivedLayers()) {
        samples.columns.try_emplace(name, Column{type, {}});
    }
    for (const std::string& name : code.attributesRead(samples)) {
        samples.columns[name] = terrain.layer(name);
    }
    const std::set<std::string> written = code.run(samples);
    for (const std::string& name : written) {
        if (name == "slope" || name == "curvature") {
            throw CookError("a terrain's `" + name + "` follows from its heights, and cannot be written",
                            "write `height`, or a layer of your own", "code");
        }
        if (name != "position") {
            terrain.layers.columns[name] = samples.at(name);
        }
    }
    if (written.contains("position")) {
        const Column places = terrain.layer("position");
        const Column& moved = samples.at("position");
        if (!std::ranges::equal(places.floats(0), moved.floats(0)) ||
            !std::ranges::equal(places.floats(2), moved.floats(2))) {
            throw CookError("a terrain's samples can only move up and down",
                            "write `height`, or move the result of `terrain.mesh`", "code");
        }
        terrain.layers.columns["height"].components[0] =
            written.contains("height") ? samples.at("height").components[0] : moved.components[1];
    }
    return terrain;
}

Terrain resampled(const Terrain& terrain, double cell) {
    const glm::dvec2 size =
        glm::dvec2(terrain.columns - 1 - 2 * terrain.margin, terrain.rows - 1 - 2 * terrain.margin) * terrain.cell;
    Terrain result = makeTerrain(size, cell, terrain.margin);
    Array<Blend> places(result.layers.size);
    parallelFor(places.size(),
                [&, out = places.edit()](std::size_t sample) { out[sample] = terrain.at(result.placeOf(sample)); });
    result.layers = blend(terrain.layers, places.span());
    return result;
}

Mesh meshOf(Terrain terrain) {
    expectMemory(static_cast<double>(terrain.layers.size) * 60);
    for (const char* name : {"position", "normal", "uv", "slope"}) {
        terrain.layers.columns[name] = terrain.layer(name);
    }
    const Terrain inner = terrain.withoutMargin();
    Mesh mesh{inner.layers, Indices((inner.columns - 1) * (inner.rows - 1) * 6)};
    triangulateLattice(inner.columns - 1, inner.rows - 1, 0, mesh.indices.edit());
    return mesh;
}

}  // namespace kiln
