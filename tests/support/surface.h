// Measures what the loader returns, with no help from the cooker's own mesh code.
#pragma once

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include "kiln/runtime.h"

namespace kiln::test {

using Point = glm::dvec3;

Point vectorAt(const runtime::Table& table, const char* name, std::size_t row);

/// Every triangle of every placed mesh.
struct Surface {
    explicit Surface(const runtime::Frame& frame);

    /// Positive if the triangles wind outward.
    double volume() const;
    double area() const;
    /// Directed edges between positions that no other triangle runs back along.
    std::size_t openEdges() const;
    /// Vertices less edges plus triangles: 2 for a sphere and 0 for a torus.
    long eulerNumber() const;

    std::vector<std::array<Point, 3>> triangles;
    Point min{1e30};
    Point max{-1e30};
    /// The least agreement of any vertex normal with its triangle: negative if one points inward.
    double worstNormal = 1;
};

inline bool near(Point a, Point b, double tolerance = 1e-5) { return glm::distance(a, b) <= tolerance; }

}  // namespace kiln::test
