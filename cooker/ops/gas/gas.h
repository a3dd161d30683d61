// Simulates smoke and fire in a box of air.
#pragma once

#include "expr/code.h"
#include "ops/gas/advection.h"
#include "ops/gas/pressure.h"
#include "ops/volume/coverage.h"

namespace kiln {

class Gas {
public:
    /// Fills cells up to the given amounts, and sets their air moving.
    struct Source {
        std::vector<std::uint32_t> cells;
        std::array<Column, 3> amounts;  ///< Density, temperature and fuel.
        std::optional<Column> velocity;
    };

    /// Each field is the port of `smoke.simulate` that has its name.
    struct Rules {
        float buoyancy = 0;
        float weight = 0;
        float vorticity = 0;
        float cooling = 0;
        float fade = 0;
        float ignition = 0;
        float burn = 0;
        float heat = 0;
        float soot = 0;
        float drag = 0;
        FieldPtr wind;
        std::optional<Code> force;
    };

    Gas(const CellGrid& cells, bool hasGround);

    /// Must be called before the first `advance`.
    void setObstacles(std::span<const Value> obstacles);
    void advance(float dt, const Source& source, const Rules& rules);

    /// A volume of `density`, `temperature` and optionally `fuel`. Bricks that hold next to nothing are left out.
    Volume volume(bool withFuel) const;
    Field wind() const;

private:
    static constexpr std::size_t densityLayer = 0;
    static constexpr std::size_t temperatureLayer = 1;
    static constexpr std::size_t fuelLayer = 2;
    static constexpr std::array<const char*, 3> layerNames{"density", "temperature", "fuel"};

    /// The index in the solver's arrays of a cell of `cells_`.
    std::size_t solverIndexOf(std::uint32_t cell) const;
    void blockCells(const Value& obstacle, const CoverageOptions& options);

    void advect(float dt);
    void emit(const Source& source);
    void react(float dt, const Rules& rules);
    void limitVelocities();

    // The forces are in gas_forces.cpp.
    void applyForces(float dt, const Rules& rules);
    void measureCurl();
    void confineVorticity(float strength);
    void applyBuoyancy(float dt, const Rules& rules);
    void slowAir(float share);
    /// Adds `vectors * factor` to the velocity. `vectors` has a row for each cell of `cells_`.
    void pushBy(const Column& vectors, float factor);
    /// Adds each cell's vector to the faces around that cell.
    void pushFaces(const Faces& change);
    /// Copies an array without its border.
    Column columnOf(const GasArray& array) const;

    CellGrid cells_;
    GasGrid grid_;
    bool hasGround_;
    std::vector<Value> obstacles_;
    GasArray air_;  ///< 1 in a cell without an obstacle, and else 0.
    Faces open_;    ///< 1 on a face between two cells of air, and else 0.
    Faces velocity_;
    Faces nextVelocity_;
    Faces cellVectors_;  ///< Scratch space for a vector at each cell's centre.
    Faces curl_;
    std::array<GasArray, 3> layers_;
    std::array<bool, 3> isLayerUsed_{};  ///< A layer is all zeros until it is used, and is not advected until then.
    GasArray scratch_;
    Advection advection_;
    std::optional<PressureSolver> pressure_;
};

}  // namespace kiln
