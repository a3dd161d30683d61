// Primitive paths.
#pragma once

#include "values/geometry.h"

namespace kiln {

Paths makePolyline(std::span<const vec3> points, bool closed);
Paths makeLine(vec3 from, vec3 to, std::size_t segments);

/// Winds about +Y, from +X toward -Z. It covers circles, arcs and spirals.
struct Coil {
    double firstTurn = 0;
    double lastTurn = 1;
    float firstRadius = 1;
    float lastRadius = 1;
    float height = 0;
    bool closed = false;
};

Paths makeCoil(const Coil& coil, double segments);

/// A centripetal Catmull-Rom curve: it passes through every point, with no loop or cusp between them.
Paths makeSpline(std::span<const vec3> points, bool closed, std::size_t steps);

}  // namespace kiln
