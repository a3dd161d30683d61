// Lucas and Kanade's method, from coarse to fine.
#include "export/flow.h"

namespace kiln::exports {
namespace {

using preview::Grid;

template <class Paint>
auto painted(int width, int height, const Paint& paint) {
    Grid<decltype(paint(0, 0))> grid(width, height);
    preview::forEachRow(height, [&](int y) {
        for (int x = 0; x < width; ++x) {
            grid.at(x, y) = paint(x, y);
        }
    });
    return grid;
}

template <class Pixel>
Pixel sampled(const Grid<Pixel>& grid, vec2 place) {
    const glm::ivec2 first = glm::floor(place);
    const vec2 share = place - vec2(first);
    const auto row = [&](int y) { return glm::mix(grid.near(first.x, y), grid.near(first.x + 1, y), share.x); };
    return glm::mix(row(first.y), row(first.y + 1), share.y);
}

template <class Pixel>
Grid<Pixel> blurred(Grid<Pixel> grid, int reach) {
    for (const glm::ivec2 along : {glm::ivec2(1, 0), glm::ivec2(0, 1)}) {
        grid = painted(grid.width, grid.height, [&](int x, int y) {
            Pixel sum(0);
            for (int step = -reach; step <= reach; ++step) {
                sum +=
                    grid.near(x + along.x * step, y + along.y * step) * static_cast<float>(reach + 1 - std::abs(step));
            }
            return sum / static_cast<float>((reach + 1) * (reach + 1));
        });
    }
    return grid;
}

Grid<vec2> flowBetween(const Grid<float>& from, const Grid<float>& to) {
    constexpr int reach = 5;
    Grid<vec2> flow(from.width, from.height, vec2(0));
    if (from.width >= 24) {
        const auto halved = [](const Grid<float>& grid) {
            return painted(grid.width / 2, grid.height / 2,
                           [soft = blurred(grid, 2)](int x, int y) { return soft.at(2 * x, 2 * y); });
        };
        flow = painted(from.width, from.height, [coarse = flowBetween(halved(from), halved(to))](int x, int y) {
            return 2.0F * sampled(coarse, vec2(x, y) / 2.0F);
        });
    }
    const auto slopes = painted(from.width, from.height, [&](int x, int y) {
        return vec2(from.near(x + 1, y) - from.near(x - 1, y), from.near(x, y + 1) - from.near(x, y - 1)) / 2.0F;
    });
    const auto spread =
        blurred(painted(from.width, from.height,
                        [&](int x, int y) {
                            return vec3(slopes.at(x, y) * slopes.at(x, y), slopes.at(x, y).x * slopes.at(x, y).y);
                        }),
                reach);
    for (int round = 0; round < 4; ++round) {
        const auto misfit =
            blurred(painted(from.width, from.height,
                            [&](int x, int y) {
                                return slopes.at(x, y) * (from.at(x, y) - sampled(to, vec2(x, y) + flow.at(x, y)));
                            }),
                    reach);
        flow = blurred(painted(from.width, from.height,
                               [&](int x, int y) {
                                   // The small addition holds flat places still.
                                   const vec3 sums = spread.at(x, y) + vec3(2e-5F, 2e-5F, 0);
                                   const vec2 pull = misfit.at(x, y);
                                   return flow.at(x, y) + glm::clamp(vec2(sums.y * pull.x - sums.z * pull.y,
                                                                          sums.x * pull.y - sums.z * pull.x) /
                                                                         (sums.x * sums.y - sums.z * sums.z),
                                                                     -1.0F, 1.0F);
                               }),
                       2);
    }
    return flow;
}

}  // namespace

Grid<vec2> opticalFlow(const formats::Pixels8& from, const formats::Pixels8& to) {
    const auto brightness = [](const formats::Pixels8& picture) {
        return blurred(
            painted(
                static_cast<int>(picture.width), static_cast<int>(picture.height),
                [&](int x, int y) {
                    const std::uint8_t* pixel =
                        &picture.rgba[(static_cast<std::size_t>(y) * picture.width + static_cast<std::size_t>(x)) * 4];
                    return static_cast<float>((pixel[0] + pixel[1] + pixel[2] + 255) * pixel[3]) / (1020.0F * 255);
                }),
            1);
    };
    return flowBetween(brightness(from), brightness(to));
}

}  // namespace kiln::exports
