#include "math/parallel.h"
#include "math/random.h"
#include "preview/passes.h"

namespace kiln::preview {
namespace {

/// For each cell: the light that a metre of it sends toward the eye, and its thickness.
std::vector<vec4> lit(const Cloud& cloud, const Shot& shot) {
    const Environment& environment = *shot.environment;
    const CellGrid& grid = cloud.grid;
    std::vector<vec4> cells(grid.size());
    parallelFor(
        cells.size(),
        [&](std::size_t index) {
            const float thickness = cloud.thickness[index];
            vec3 light(0);
            if (thickness > 0) {
                const vec3 centre = grid.centreOf(grid.placeOf(index));
                const float sun = shot.surfaces->transmission(centre, environment.sunDirection, endless);
                // Light that has scattered many times gets deeper in than what comes straight.
                light = environment.sunLight * (0.27F * sun + 0.05F * std::sqrt(std::sqrt(sun))) +
                        environment.ambient(vec3(0)) *
                            (0.3F + 0.7F * std::sqrt(cloud.transmission(centre, {0, 1, 0}, endless)));
                for (const Light& lamp : shot.scene->lights) {
                    const vec3 offset = lamp.position - centre;
                    const float squared = glm::dot(offset, offset);
                    const bool reaches = lamp.range == 0 || squared < lamp.range * lamp.range;
                    light += reaches ? lamp.intensity * (0.2F * std::sqrt(cloud.transmission(centre, offset, 1)) /
                                                         (squared + 64 * grid.cell * grid.cell))
                                     : vec3(0);
                }
            }
            cells[index] = {light * cloud.stuff[index].color * thickness + cloud.stuff[index].glow, thickness};
        },
        4096);
    return cells;
}

vec4 sampleAt(const std::vector<vec4>& cells, const CellGrid& grid, vec3 point) {
    const vec3 steps = glm::clamp((point - grid.corner) / grid.cell - 0.5F, vec3(0), vec3(grid.counts) - 1.001F);
    const ivec3 first = steps;
    const vec3 share = steps - vec3(first);
    const auto row = [&](int y, int z) {
        const vec4* pair = &cells[grid.indexOf(first + ivec3(0, y, z))];
        return glm::mix(pair[0], pair[1], share.x);
    };
    return glm::mix(glm::mix(row(0, 0), row(1, 0), share.y), glm::mix(row(0, 1), row(1, 1), share.y), share.z);
}

}  // namespace

void drawClouds(const Shot& shot, Grid<float>& depths, Film& film) {
    std::vector<const Cloud*> clouds;
    std::ranges::transform(shot.scene->clouds, std::back_inserter(clouds), [](const Cloud& cloud) { return &cloud; });
    std::ranges::stable_sort(clouds, {},
                             [&](const Cloud* cloud) { return -shot.camera.depthOf(cloud->grid.box().center()); });
    const Grid<float> surfaces = depths;
    for (const Cloud* cloud : clouds) {
        const std::vector<vec4> cells = lit(*cloud, shot);
        forEachRow(film.height, [&](int y) {
            for (int x = 0; x < film.width; ++x) {
                const vec3 ray = shot.camera.ray(vec2(x, y) + 0.5F);
                const auto [enter, leave] = cloud->stretchOf(shot.camera.eye, ray, surfaces.at(x, y));
                const float stride = 0.7F * cloud->grid.cell;
                const float step = stride / glm::length(ray);
                const float first = enter + step * Random(y, static_cast<std::uint64_t>(x)).unit(0);
                vec3 light(0);
                float clear = 1;
                for (int steps = 0; first + step * static_cast<float>(steps) < leave && clear > 0.004F; ++steps) {
                    const float depth = first + step * static_cast<float>(steps);
                    if (const vec4 here = sampleAt(cells, cloud->grid, shot.camera.eye + ray * depth);
                        here != vec4(0)) {
                        const float passes = std::exp(-here.a * stride);
                        light += vec3(here) * (clear * (here.a > 1e-3F ? (1 - passes) / here.a : stride));
                        clear *= passes;
                        // Points are drawn afterwards, and those behind thick smoke must not show.
                        depths.at(x, y) = clear < 0.15F ? std::min(depths.at(x, y), depth) : depths.at(x, y);
                    }
                }
                const float clarity = shot.environment->clarity(enter);
                film.at(x, y) =
                    film.at(x, y) * clear + glm::mix(shot.environment->horizon * (1 - clear), light, clarity);
            }
        });
    }
}

}  // namespace kiln::preview
