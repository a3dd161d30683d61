#pragma once

#include "expr/code.h"
#include "ops/gas/advection.h"
#include "ops/gas/pressure.h"
#include "ops/volume/coverage.h"

namespace kiln {

/// Smoke and fire in a box of air.
class Gas {
public:
    /// Cells are filled up to these amounts, and their air is set moving.
    struct Source {
        std::vector<std::uint32_t> cells;
        std::array<Column, 3> amounts;  ///< Density, temperature and fuel.
        std::optional<Column> velocity;
    };

    /// As the ports of `smoke.simulate`.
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

    void setObstacles(std::span<const Value> obstacles);
    void advance(float dt, const Source& source, const Rules& rules);

    /// `density`, `temperature` and, if it has any to burn, `fuel`, in the bricks that have some.
    Volume volume(bool withFuel) const;
    Field wind() const;

private:
    static constexpr std::size_t density = 0;
    static constexpr std::size_t temperature = 1;
    static constexpr std::size_t fuel = 2;

    void emit(const Source& source);
    void react(float dt, const Rules& rules);
    void confineVorticity(float strength);
    /// Adds a vector for each cell to the faces around it.
    void push(const Faces& change);
    void applyForces(float dt, const Rules& rules);
    Column packed(std::span<const GasArray> arrays) const;

    CellGrid cells_;
    GasGrid grid_;
    bool hasGround_;
    std::vector<Value> obstacles_;
    GasArray air_;  ///< 1 where there is no obstacle.
    Faces open_;
    Faces velocity_;
    Faces moved_;
    Faces centred_;
    Faces curl_;
    std::array<GasArray, 3> amounts_;
    std::array<bool, 3> isUsed_{};
    GasArray spare_;
    Advection advection_;
    std::optional<PressureSolver> pressure_;
};

}  // namespace kiln
