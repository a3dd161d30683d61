#include "ops/gas/pressure.h"

#include <numeric>

#include "math/portable.h"

namespace kiln {
namespace {

/// The matrix: for a cell, the flow that a pressure would drive out of it.
struct Stencil {
    Stencil(const GasGrid& grid, const Faces& weights)
        : x(weights[0].data()),
          y(weights[1].data()),
          z(weights[2].data()),
          row(grid.strides[1]),
          layer(grid.strides[2]) {}

    float operator()(const float* p, std::ptrdiff_t at) const {
        const float own = p[at];
        return x[at] * (own - p[at - 1]) + x[at + 1] * (own - p[at + 1]) + y[at] * (own - p[at - row]) +
               y[at + row] * (own - p[at + row]) + z[at] * (own - p[at - layer]) +
               z[at + layer] * (own - p[at + layer]);
    }

    const float* x;
    const float* y;
    const float* z;
    std::ptrdiff_t row;
    std::ptrdiff_t layer;
};

/// In an order that depends on neither threads nor the width of vectors. Borders are zero, so they count too.
double dot(const GasGrid& grid, const GasArray& a, const GasArray& b) {
    std::vector<double> layers(static_cast<std::size_t>(grid.counts.z) + 1);
    grid.forEachLayer(grid.counts, [&](int z) {
        std::array<float, 16> sums{};
        for (std::size_t at = grid.indexOf({0, 1, z}), end = grid.indexOf({0, grid.counts.y + 1, z}); at < end;
             at += sums.size()) {
            const std::size_t count = std::min(sums.size(), end - at);
#pragma omp simd
            for (std::size_t lane = 0; lane < sums.size(); ++lane) {
                const float product = a[at + lane] * b[at + lane];
                sums[lane] += static_cast<int>(lane) < static_cast<int>(count) ? product : 0.0F;
            }
        }
        layers[static_cast<std::size_t>(z)] = std::accumulate(sums.begin(), sums.end(), 0.0);
    });
    return std::accumulate(layers.begin(), layers.end(), 0.0);
}

float largestIn(const GasArray& values) {
    const FloatRange range = rangeOf(values);
    return std::max(-range.low, range.high);
}

/// A coarse face conducts as its four fine ones do, over twice the distance.
Faces coarsened(const GasGrid& fine, const Faces& weights, const GasGrid& coarse) {
    Faces result;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        result[axis] = coarse.array();
        const auto along = static_cast<int>(axis);
        forEachPlace(ivec3(1), coarse.last(axis), [&](ivec3 place) {
            ivec3 first = glm::min(place * 2 - 1, fine.last(axis));
            ivec3 last = glm::min(place * 2, fine.counts);
            last[along] = first[along];
            forEachPlace(first, last, [&](ivec3 face) {
                result[axis][coarse.indexOf(place)] += weights[axis][fine.indexOf(face)] / 2;
            });
        });
    }
    return result;
}

}  // namespace

PressureSolver::PressureSolver(const GasGrid& grid, const Faces& open)
    : pressure_(grid.array()), search_(grid.array()) {
    addLevel(grid, open);
    while (levels_.back().grid.counts != ivec3(1)) {
        const Level& fine = levels_.back();
        const GasGrid coarse((fine.grid.counts + 1) / 2);
        addLevel(coarse, coarsened(fine.grid, fine.weights, coarse));
    }
}

void PressureSolver::addLevel(const GasGrid& grid, Faces weights) {
    Level& level =
        levels_.emplace_back(Level{grid, std::move(weights), grid.array(), grid.array(), grid.array(), grid.array()});
    grid.forEach(grid.counts,
                 [w = Stencil(grid, level.weights), out = level.inverseDiagonal.data()](std::ptrdiff_t at) {
                     const float sum = w.x[at] + w.x[at + 1] + w.y[at] + w.y[at + w.row] + w.z[at] + w.z[at + w.layer];
                     out[at] = sum > 0 ? 1 / sum : 0;
                 });
}

void PressureSolver::relax(Level& level, float weight) {
    level.grid.forEach(level.grid.counts,
                       [weight, apply = Stencil(level.grid, level.weights), p = level.solution.data(),
                        b = level.right.data(), inverse = level.inverseDiagonal.data(), out = level.spare.data()](
                           std::ptrdiff_t at) { out[at] = p[at] + weight * inverse[at] * (b[at] - apply(p, at)); });
    level.solution.swap(level.spare);
}

void PressureSolver::cycle(std::size_t depth) {
    // Two Jacobi sweeps with Chebyshev's weights leave a fifth of any error that the next grid cannot show.
    constexpr float strong = 1.7319F;
    constexpr float gentle = 0.5695F;
    Level& level = levels_[depth];
    const GasGrid& grid = level.grid;
    const bool isLast = depth + 1 == levels_.size();
    grid.forEach(grid.counts,
                 [weight = isLast ? 1 : strong, b = level.right.data(), inverse = level.inverseDiagonal.data(),
                  out = level.solution.data()](std::ptrdiff_t at) { out[at] = weight * inverse[at] * b[at]; });
    if (isLast) {
        return;
    }
    relax(level, gentle);
    grid.forEach(grid.counts, [apply = Stencil(grid, level.weights), p = level.solution.data(), b = level.right.data(),
                               out = level.spare.data()](std::ptrdiff_t at) { out[at] = b[at] - apply(p, at); });
    Level& next = levels_[depth + 1];
    next.grid.forEachLayer(next.grid.counts, [&, row = grid.strides[1], layer = grid.strides[2]](int z) {
        for (int y = 1; y <= next.grid.counts.y; ++y) {
            const float* fine = &level.spare[grid.indexOf({1, 2 * y - 1, 2 * z - 1})];
            float* out = &next.right[next.grid.indexOf({1, y, z})];
            for (int x = 0; x < next.grid.counts.x; ++x, fine += 2) {
                out[x] = fine[0] + fine[1] + fine[row] + fine[row + 1] + fine[layer] + fine[layer + 1] +
                         fine[layer + row] + fine[layer + row + 1];
            }
        }
    });
    cycle(depth + 1);
    grid.forEachLayer(grid.counts, [&](int z) {
        for (int y = 1; y <= grid.counts.y; ++y) {
            const float* coarse = &next.solution[next.grid.indexOf({1, (y + 1) / 2, (z + 1) / 2})];
            float* out = &level.solution[grid.indexOf({1, y, z})];
            for (int x = 0; x < grid.counts.x; ++x) {
                out[x] += coarse[x / 2];
            }
        }
    });
    relax(level, gentle);
    relax(level, strong);
}

void PressureSolver::project(Faces& velocity) {
    constexpr double tolerance = 0.9e-3;
    constexpr int mostIterations = 200;
    Level& top = levels_.front();
    const GasGrid& grid = top.grid;
    const Stencil apply(grid, top.weights);
    GasArray& residual = top.right;
    grid.forEach(grid.counts, [flow = Stencil(grid, velocity), out = residual.data()](std::ptrdiff_t at) {
        out[at] =
            flow.x[at] - flow.x[at + 1] + flow.y[at] - flow.y[at + flow.row] + flow.z[at] - flow.z[at + flow.layer];
    });
    const double squaredGoal = dot(grid, residual, residual) * tolerance * tolerance;
    const double largestGoal = largestIn(residual) * tolerance;
    if (squaredGoal < 1e-24) {
        return;
    }
    grid.forEach(grid.counts,
                 [apply, p = pressure_.data(), out = residual.data()](std::ptrdiff_t at) { out[at] -= apply(p, at); });
    double lastFit = 0;
    for (int iteration = 0; iteration < mostIterations &&
                            (dot(grid, residual, residual) > squaredGoal || largestIn(residual) > largestGoal);
         ++iteration) {
        cycle(0);
        const double fit = dot(grid, residual, top.solution);
        grid.forEach(grid.counts,
                     [kept = iteration > 0 ? static_cast<float>(fit / lastFit) : 0, z = top.solution.data(),
                      out = search_.data()](std::ptrdiff_t at) { out[at] = z[at] + kept * out[at]; });
        grid.forEach(grid.counts, [apply, p = search_.data(), out = top.spare.data()](std::ptrdiff_t at) {
            out[at] = apply(p, at);
        });
        const double curvature = dot(grid, search_, top.spare);
        if (curvature <= 0 || fit <= 0) {
            break;
        }
        grid.forEach(grid.counts,
                     [step = static_cast<float>(fit / curvature), p = pressure_.data(), r = residual.data(),
                      along = search_.data(), change = top.spare.data()](std::ptrdiff_t at) {
                         p[at] += step * along[at];
                         r[at] -= step * change[at];
                     });
        lastFit = fit;
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        grid.forEach(grid.last(axis), [stride = grid.strides[axis], open = top.weights[axis].data(),
                                       p = pressure_.data(), out = velocity[axis].data()](std::ptrdiff_t at) {
            out[at] -= open[at] * (p[at] - p[at - stride]);
        });
    }
}

}  // namespace kiln
