// Measures what the loader returns, with no help from the cooker's own mesh code.
#pragma once

#include <array>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <vector>

#include "kiln/runtime.h"

namespace kiln::test {

using Point = glm::dvec3;

/// One row of a column of vectors. A vec2 gets a z of 0, and a vec4 loses its w.
Point vectorAt(const runtime::Table& table, const char* name, std::size_t row);
Point positionAt(const runtime::Table& table, std::size_t row);
std::vector<Point> positionsIn(const runtime::Table& table);

/// A copy of all the floats of a column.
std::vector<float> floatsIn(const runtime::Table& table, const char* name);
/// The largest and the smallest float of a column, over all of its components.
float largestIn(const runtime::Table& table, const char* name);
float smallestIn(const runtime::Table& table, const char* name);

/// Where a placement puts a point of its mesh.
Point placedPoint(const runtime::Placement& placement, Point local);

bool near(Point a, Point b, double tolerance = 1e-5);

/// Every triangle of every placed mesh.
struct Surface {
    using Triangle = std::array<Point, 3>;

    explicit Surface(const runtime::Frame& frame);

    /// The enclosed volume, which is positive if the triangles wind outward.
    double volume() const;
    double area() const;
    /// Counts the directed edges between positions that no other triangle runs back along.
    std::size_t openEdges() const;
    /// Vertices less edges plus triangles: 2 for a sphere and 0 for a torus.
    long eulerNumber() const;
    /// Counts the triangles whose first corner is closer to the centre than the radius.
    std::size_t trianglesNear(Point centre, double radius) const;

    std::vector<Triangle> triangles;
    Point min{1e30};
    Point max{-1e30};
    /// The least cosine between a vertex normal and its triangle's normal. It is negative if a normal points inward.
    double worstNormal = 1;

private:
    void addCopy(const runtime::Mesh& mesh, const runtime::Placement& placement);
    void measureNormals(const runtime::Mesh& mesh, std::size_t firstIndex, const Triangle& local);
};

}  // namespace kiln::test
