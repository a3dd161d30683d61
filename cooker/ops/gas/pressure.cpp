#include "ops/gas/pressure.h"

#include <numeric>

#include "math/portable.h"

namespace kiln {
namespace {

/// Reads the values on the six faces around a cell.
struct FaceStencil {
    FaceStencil(const GasGrid& grid, const Faces& faces)
        : x(faces[0].data()), y(faces[1].data()), z(faces[2].data()), row(grid.strides[1]), layer(grid.strides[2]) {}

    float sum(std::ptrdiff_t index) const {
        return x[index] + x[index + 1] + y[index] + y[index + row] + z[index] + z[index + layer];
    }

    /// For faces that hold velocities: the net flow into the cell.
    float inflow(std::ptrdiff_t index) const {
        return x[index] - x[index + 1] + y[index] - y[index + row] + z[index] - z[index + layer];
    }

    /// For faces that hold weights: the flow that `pressure` drives out of the cell. This is one row of the matrix.
    float outflow(const float* pressure, std::ptrdiff_t index) const {
        const float own = pressure[index];
        const float left = x[index] * (own - pressure[index - 1]);
        const float right = x[index + 1] * (own - pressure[index + 1]);
        const float down = y[index] * (own - pressure[index - row]);
        const float up = y[index + row] * (own - pressure[index + row]);
        const float back = z[index] * (own - pressure[index - layer]);
        const float front = z[index + layer] * (own - pressure[index + layer]);
        return left + right + down + up + back + front;
    }

    const float* x;
    const float* y;
    const float* z;
    std::ptrdiff_t row;
    std::ptrdiff_t layer;
};

/// The matrix in a row of cells whose faces all have one weight. It gives the same bits from half as many reads.
struct EvenMatrix {
    float outflow(const float* pressure, std::ptrdiff_t index) const {
        const float own = pressure[index];
        const float left = own - pressure[index - 1];
        const float right = own - pressure[index + 1];
        const float down = own - pressure[index - row];
        const float up = own - pressure[index + row];
        const float back = own - pressure[index - layer];
        const float front = own - pressure[index + layer];
        return weight * (left + right + down + up + back + front);
    }
    float inverseDiagonalAt(std::ptrdiff_t /*index*/) const { return inverseDiagonal; }

    float weight;  ///< A power of two, so it does not matter when the sum is multiplied by it.
    float inverseDiagonal;
    std::ptrdiff_t row;
    std::ptrdiff_t layer;
};

/// The matrix in a row that touches an obstacle.
struct UnevenMatrix {
    float outflow(const float* pressure, std::ptrdiff_t index) const { return weights.outflow(pressure, index); }
    float inverseDiagonalAt(std::ptrdiff_t index) const { return inverseDiagonals[index]; }

    FaceStencil weights;
    const float* inverseDiagonals;
};

template <class Matrix, class Body>
void forEachInRow(Matrix matrix, Body body, std::size_t first, std::size_t count) {
#pragma omp simd
    for (std::size_t index = first; index < first + count; ++index) {
        body(matrix, static_cast<std::ptrdiff_t>(index));
    }
}

/// For each row, whether all the faces of its cells have this weight.
std::vector<bool> rowsWithOnlyWeight(const GasGrid& grid, const Faces& weights, float weight) {
    std::vector<bool> isEven(grid.rowOf(grid.indexOf(grid.counts)) + 1, true);
    forEachPlace(ivec3(1), grid.counts, [&](ivec3 cell) {
        const std::size_t index = grid.indexOf(cell);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::size_t next = index + static_cast<std::size_t>(grid.strides[axis]);
            if (weights[axis][index] != weight || weights[axis][next] != weight) {
                isEven[grid.rowOf(index)] = false;
            }
        }
    });
    return isEven;
}

/// Sums into a fixed number of lanes, so that the width of the CPU's vectors cannot change the result.
double dotOfCellRange(const GasArray& a, const GasArray& b, std::size_t begin, std::size_t end) {
    std::array<float, GasGrid::widestVector> sums{};
    for (std::size_t index = begin; index < end; index += sums.size()) {
        const std::size_t count = std::min(sums.size(), end - index);
#pragma omp simd
        for (std::size_t lane = 0; lane < sums.size(); ++lane) {
            const float product = a[index + lane] * b[index + lane];
            // The lanes are compared as ints, which are as wide as floats, so that the loop vectorises.
            sums[lane] += static_cast<int>(lane) < static_cast<int>(count) ? product : 0.0F;
        }
    }
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

/// Sums layer by layer, so that threads cannot change the result. The borders between rows are zeros, and add nothing.
double dotOfCells(const GasGrid& grid, const GasArray& a, const GasArray& b) {
    std::vector<double> layerSums(static_cast<std::size_t>(grid.counts.z) + 1);
    grid.forEachLayer(grid.counts, [&](int z) {
        const std::size_t begin = grid.indexOf({0, 1, z});
        const std::size_t end = grid.indexOf({0, grid.counts.y + 1, z});
        vectorised([&] { layerSums[static_cast<std::size_t>(z)] = dotOfCellRange(a, b, begin, end); });
    });
    return std::accumulate(layerSums.begin(), layerSums.end(), 0.0);
}

float largestResidual(const GasArray& residual) {
    const FloatRange range = rangeOf(residual);
    return std::max(-range.low, range.high);
}

/// A coarse face conducts as its four fine faces do, but over twice the distance.
Faces coarseFaceWeights(const GasGrid& fine, const Faces& fineWeights, const GasGrid& coarse) {
    Faces weights;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        weights[axis] = coarse.array();
        const auto along = static_cast<int>(axis);
        forEachPlace(ivec3(1), coarse.last(axis), [&](ivec3 coarseFace) {
            const ivec3 first = glm::min(coarseFace * 2 - 1, fine.last(axis));
            ivec3 last = glm::min(coarseFace * 2, fine.counts);
            last[along] = first[along];

            float& weight = weights[axis][coarse.indexOf(coarseFace)];
            forEachPlace(first, last, [&](ivec3 fineFace) { weight += fineWeights[axis][fine.indexOf(fineFace)] / 2; });
        });
    }
    return weights;
}

}  // namespace

template <class Body>
void PressureSolver::forEachCell(const Level& level, const Body& body) {
    const GasGrid& grid = level.grid;
    const EvenMatrix even{level.openWeight, 1 / (6 * level.openWeight), grid.strides[1], grid.strides[2]};
    const UnevenMatrix uneven{FaceStencil(grid, level.weights), level.inverseDiagonal.data()};
    grid.forEachLayer(grid.counts, [&](int z) {
        vectorised([&] {
            const auto count = static_cast<std::size_t>(grid.counts.x);
            const std::size_t layerRow = grid.rowOf(grid.indexOf({0, 0, z}));
            for (int y = 1; y <= grid.counts.y; ++y) {
                if (level.isRowOpen[layerRow + static_cast<std::size_t>(y)]) {
                    forEachInRow(even, body, grid.indexOf({1, y, z}), count);
                } else {
                    forEachInRow(uneven, body, grid.indexOf({1, y, z}), count);
                }
            }
        });
    });
}

PressureSolver::PressureSolver(const GasGrid& grid, const Faces& open)
    : pressure_(grid.array()), search_(grid.array()) {
    addLevel(grid, open);
    while (levels_.back().grid.counts != ivec3(1)) {
        const Level& fine = levels_.back();
        const GasGrid coarse((fine.grid.counts + 1) / 2);
        addLevel(coarse, coarseFaceWeights(fine.grid, fine.weights, coarse));
    }
}

void PressureSolver::addLevel(const GasGrid& grid, Faces weights) {
    const float openWeight = levels_.empty() ? 1 : 2 * levels_.back().openWeight;
    levels_.push_back({.grid = grid,
                       .openWeight = openWeight,
                       .isRowOpen = rowsWithOnlyWeight(grid, weights, openWeight),
                       .weights = std::move(weights),
                       .inverseDiagonal = grid.array(),
                       .solution = grid.array(),
                       .rightSide = grid.array(),
                       .scratch = grid.array()});

    Level& level = levels_.back();
    const FaceStencil matrix(grid, level.weights);
    float* inverseDiagonal = level.inverseDiagonal.data();
    grid.forEach(grid.counts, [=](std::ptrdiff_t index) {
        const float diagonal = matrix.sum(index);
        inverseDiagonal[index] = diagonal > 0 ? 1 / diagonal : 0;
    });
}

/// A weighted Jacobi sweep that starts from a solution of zeros, and so need not read the matrix.
void PressureSolver::sweepFromZero(Level& level, float weight) {
    const float* rightSide = level.rightSide.data();
    float* solution = level.solution.data();
    forEachCell(level, [=](const auto& matrix, std::ptrdiff_t index) {
        solution[index] = weight * matrix.inverseDiagonalAt(index) * rightSide[index];
    });
}

/// A weighted Jacobi sweep.
void PressureSolver::sweep(Level& level, float weight) {
    const float* solution = level.solution.data();
    const float* rightSide = level.rightSide.data();
    float* improved = level.scratch.data();
    forEachCell(level, [=](const auto& matrix, std::ptrdiff_t index) {
        const float residual = rightSide[index] - matrix.outflow(solution, index);
        improved[index] = solution[index] + weight * matrix.inverseDiagonalAt(index) * residual;
    });
    level.solution.swap(level.scratch);
}

/// Sets the right side of each coarse cell to the summed residual of its eight fine cells.
void PressureSolver::restrictResidual(Level& fine, Level& coarse) {
    const float* solution = fine.solution.data();
    const float* rightSide = fine.rightSide.data();
    float* residual = fine.scratch.data();
    forEachCell(fine, [=](const auto& matrix, std::ptrdiff_t index) {
        residual[index] = rightSide[index] - matrix.outflow(solution, index);
    });

    const std::ptrdiff_t row = fine.grid.strides[1];
    const std::ptrdiff_t layer = fine.grid.strides[2];
    coarse.grid.forEachLayer(coarse.grid.counts, [&, row, layer](int z) {
        for (int y = 1; y <= coarse.grid.counts.y; ++y) {
            const float* fineRow = &residual[fine.grid.indexOf({1, 2 * y - 1, 2 * z - 1})];
            float* coarseRow = &coarse.rightSide[coarse.grid.indexOf({1, y, z})];
            for (std::ptrdiff_t x = 0; x < coarse.grid.counts.x; ++x) {
                const float* front = fineRow + 2 * x;
                const float* back = front + layer;
                const float frontSum = front[0] + front[1] + front[row] + front[row + 1];
                coarseRow[x] = frontSum + back[0] + back[1] + back[row] + back[row + 1];
            }
        }
    });
}

/// Adds the solution of each coarse cell to its eight fine cells.
void PressureSolver::addCoarseCorrection(const Level& coarse, Level& fine) {
    fine.grid.forEachLayer(fine.grid.counts, [&](int z) {
        for (int y = 1; y <= fine.grid.counts.y; ++y) {
            const float* coarseRow = &coarse.solution[coarse.grid.indexOf({1, (y + 1) / 2, (z + 1) / 2})];
            float* fineRow = &fine.solution[fine.grid.indexOf({1, y, z})];
            const std::ptrdiff_t pairCount = fine.grid.counts.x / 2;
#pragma omp simd
            for (std::ptrdiff_t pair = 0; pair < pairCount; ++pair) {
                const float correction = coarseRow[pair];
                fineRow[2 * pair] += correction;
                fineRow[2 * pair + 1] += correction;
            }
            if (fine.grid.counts.x % 2 == 1) {
                fineRow[2 * pairCount] += coarseRow[pairCount];
            }
        }
    });
}

/// Leaves an approximate solution for the right side of the level at `depth`.
void PressureSolver::runVCycle(std::size_t depth) {
    // Two Jacobi sweeps with Chebyshev's weights leave a fifth of any error that the next grid cannot show.
    constexpr float strongWeight = 1.7319F;
    constexpr float gentleWeight = 0.5695F;
    Level& level = levels_[depth];
    if (depth + 1 == levels_.size()) {
        // The coarsest level is a single cell, which one plain sweep solves exactly.
        sweepFromZero(level, 1);
        return;
    }

    sweepFromZero(level, strongWeight);
    sweep(level, gentleWeight);

    Level& coarse = levels_[depth + 1];
    restrictResidual(level, coarse);
    runVCycle(depth + 1);
    addCoarseCorrection(coarse, level);

    sweep(level, gentleWeight);
    sweep(level, strongWeight);
}

/// The new direction is the preconditioned residual, plus a share of the old direction.
void PressureSolver::updateSearchDirection(float carriedShare) {
    const Level& finest = levels_.front();
    const float* preconditioned = finest.solution.data();
    float* search = search_.data();
    finest.grid.forEach(finest.grid.counts, [=](std::ptrdiff_t index) {
        search[index] = preconditioned[index] + carriedShare * search[index];
    });
}

/// Leaves the matrix times the search direction in the finest level's scratch array. Returns the curvature along that
/// direction.
double PressureSolver::applyMatrixToSearch() {
    Level& finest = levels_.front();
    const float* search = search_.data();
    float* product = finest.scratch.data();
    forEachCell(finest,
                [=](const auto& matrix, std::ptrdiff_t index) { product[index] = matrix.outflow(search, index); });
    return dotOfCells(finest.grid, search_, finest.scratch);
}

/// Updates the pressure and the residual, with the product that `applyMatrixToSearch` has left.
void PressureSolver::stepAlongSearch(float stepLength) {
    Level& finest = levels_.front();
    const float* search = search_.data();
    const float* product = finest.scratch.data();
    float* pressure = pressure_.data();
    float* residual = finest.rightSide.data();
    finest.grid.forEach(finest.grid.counts, [=](std::ptrdiff_t index) {
        pressure[index] += stepLength * search[index];
        residual[index] -= stepLength * product[index];
    });
}

/// Runs preconditioned conjugate gradients until the residual's sum of squares and its largest value meet their goals.
void PressureSolver::solve(double squaredGoal, double largestGoal) {
    constexpr int mostIterations = 200;
    const Level& finest = levels_.front();
    const GasArray& residual = finest.rightSide;

    double lastAlignment = 0;
    for (int iteration = 0; iteration < mostIterations; ++iteration) {
        const double squaredResidual = dotOfCells(finest.grid, residual, residual);
        const bool missesGoal = squaredResidual > squaredGoal || largestResidual(residual) > largestGoal;
        if (!missesGoal) {
            return;
        }

        runVCycle(0);
        const double alignment = dotOfCells(finest.grid, residual, finest.solution);
        const float carriedShare = iteration > 0 ? static_cast<float>(alignment / lastAlignment) : 0;
        updateSearchDirection(carriedShare);

        const double curvature = applyMatrixToSearch();
        if (curvature <= 0 || alignment <= 0) {
            return;
        }
        stepAlongSearch(static_cast<float>(alignment / curvature));
        lastAlignment = alignment;
    }
}

void PressureSolver::subtractPressureGradient(Faces& velocity) const {
    const Level& finest = levels_.front();
    const float* pressure = pressure_.data();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::ptrdiff_t stride = finest.grid.strides[axis];
        const float* open = finest.weights[axis].data();
        float* speed = velocity[axis].data();
        finest.grid.forEach(finest.grid.last(axis), [=](std::ptrdiff_t index) {
            speed[index] -= open[index] * (pressure[index] - pressure[index - stride]);
        });
    }
}

void PressureSolver::project(Faces& velocity) {
    constexpr double tolerance = 0.9e-3;
    constexpr double negligibleSquaredGoal = 1e-24;
    Level& finest = levels_.front();
    const GasGrid& grid = finest.grid;

    const FaceStencil flow(grid, velocity);
    float* residual = finest.rightSide.data();
    grid.forEach(grid.counts, [=](std::ptrdiff_t index) { residual[index] = flow.inflow(index); });

    const double squaredGoal = dotOfCells(grid, finest.rightSide, finest.rightSide) * tolerance * tolerance;
    const double largestGoal = largestResidual(finest.rightSide) * tolerance;
    if (squaredGoal < negligibleSquaredGoal) {
        return;
    }

    // The solve starts from the last step's pressure.
    const float* pressure = pressure_.data();
    forEachCell(finest,
                [=](const auto& matrix, std::ptrdiff_t index) { residual[index] -= matrix.outflow(pressure, index); });

    solve(squaredGoal, largestGoal);
    subtractPressureGradient(velocity);
}

}  // namespace kiln
