#pragma once

#include <functional>
#include <optional>

#include "values/attributes.h"

namespace kiln {

/// One source of wind. All of it but `placement` is in its own space.
struct FieldEffect {
    /// From positions and the wind so far, null for none, to the new wind. Empty while the effect does not play.
    std::function<Column(const Column& positions, const Column* wind)> blow;
    std::optional<Box> box;
    Affine placement;  ///< A turn and a move.

    /// In the world, and a little wider, so that rounding never makes it cull what the effect's own box holds.
    Box reach() const;
};

/// Evenly spaced places, from one corner of a box to the other.
struct Lattice {
    Box box;
    std::array<std::uint32_t, 3> samples{};
};

/// The wind at one moment: each effect in turn, on what those before it left.
struct Field {
    std::vector<std::shared_ptr<const FieldEffect>> effects;
    std::optional<Lattice> lattice;  ///< Where it is sampled if it is baked.

    Column at(const Column& positions) const;
    /// None if any effect has no box.
    std::optional<Box> reach() const;
};

using FieldPtr = std::shared_ptr<const Field>;

/// For a field that names no lattice.
Lattice latticeAround(const Field& field);
/// X fastest, then Y.
Attributes pointsOf(const Lattice& lattice);

}  // namespace kiln
