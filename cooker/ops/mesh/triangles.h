// Walking and measuring triangles. A corner is a place in an index buffer, so corner n belongs to triangle n / 3.
#pragma once

#include "values/attributes.h"

namespace kiln {

/// The first corner of the triangle that `corner` belongs to.
inline std::size_t leadingCorner(std::size_t corner) { return corner - corner % 3; }
inline std::size_t nextCorner(std::size_t corner) { return leadingCorner(corner) + (corner + 1) % 3; }
inline std::size_t previousCorner(std::size_t corner) { return leadingCorner(corner) + (corner + 2) % 3; }

/// The positions of a triangle's corners, counter-clockwise.
struct TrianglePoints {
    vec3 a;
    vec3 b;
    vec3 c;

    /// The normal, with a length of twice the triangle's area.
    vec3 areaNormal() const { return glm::cross(b - a, c - a); }
    vec3 centroid() const { return (a + b + c) / 3.0F; }
    bool isCollapsed() const { return a == b || b == c || c == a; }

    Box bounds() const {
        Box box;
        box.add(a);
        box.add(b);
        box.add(c);
        return box;
    }
};

inline TrianglePoints pointsOfTriangle(const VectorView<3, const float>& positions, const Indices& indices,
                                       std::size_t triangle) {
    const std::uint32_t* vertices = &indices[triangle * 3];
    return {positions[vertices[0]], positions[vertices[1]], positions[vertices[2]]};
}

}  // namespace kiln
