// A mesh whose edges can be collapsed. A point is a position, and has a wedge for each set of attributes and material
// that its triangles give it.
#pragma once

#include "values/geometry.h"

namespace kiln {

enum class PointKind : std::uint8_t {
    Inner,
    Border,  ///< It has two open edges, and may move only along those.
    Locked,
};

/// One triangle at a point, by its corner there and the points that follow.
struct FanTriangle {
    std::uint32_t corner = 0;
    std::uint32_t next = 0;
    std::uint32_t previous = 0;
};

using Fan = std::vector<FanTriangle>;

/// Where a wedge goes in a collapse. If the end of the edge has no match for it, it moves there as it is.
struct WedgeMove {
    std::uint32_t wedge = 0;
    std::uint32_t match = noIndex;
};

class CollapseMesh {
public:
    /// Vertices are one wedge if they are equal in the named attributes. Triangles with two corners at one position are
    /// dropped.
    CollapseMesh(const Mesh& mesh, const std::vector<std::string>& attributes);

    vec3 toUnits(vec3 metres) const { return (glm::dvec3(metres) - origin_) / metresPerUnit; }
    std::size_t pointCount() const { return positions.size(); }
    bool isAlive(std::size_t triangle) const { return pointOfCorner[triangle * 3] != noIndex; }
    bool hasFan(std::uint32_t point) const { return firstCorners_[point] != noIndex; }
    /// The point must have a fan.
    std::uint32_t someWedgeOf(std::uint32_t point) const { return wedgeOfCorner[firstCorners_[point]]; }
    /// An upper bound on the number of triangles at a point.
    std::uint32_t fanSize(std::uint32_t point) const { return fanSizes_[point]; }

    void findFan(std::uint32_t point, Fan& fan) const;
    /// Also takes dead triangles off the point's list, so no other thread may read that.
    void findFanAndTidy(std::uint32_t point, Fan& fan);

    void matchWedges(const Fan& fan, std::uint32_t target, std::vector<WedgeMove>& moves) const;
    /// Whether the surface keeps its topology. This is the link condition of Dey and others.
    bool keepsTopology(std::uint32_t point, const Fan& fan, std::uint32_t target) const;
    /// Whether no triangle turns over or becomes a sliver. One that stays below `tinyArea` need only keep some area.
    bool keepsShape(std::uint32_t point, const Fan& fan, std::uint32_t target, float tinyArea) const;
    /// Whether a triangle with this normal, of any length, would overhang although its points face up.
    bool overhangs(vec3 areaNormal, std::uint32_t a, std::uint32_t b, std::uint32_t c) const;
    /// Returns how many triangles go.
    std::size_t collapse(std::uint32_t point, const Fan& fan, std::uint32_t target, std::span<const WedgeMove> moves);
    void removeTriangle(std::size_t triangle) { pointOfCorner[triangle * 3] = noIndex; }

    /// Positions are moved and scaled to about the unit cube.
    std::vector<vec3> positions;
    double metresPerUnit = 1;
    std::vector<std::uint32_t> vertexOfPoint;
    std::vector<vec3> normals;  ///< For each point, the mean of its first triangles'.
    /// For each point, 1 if all the first triangles that it stands for faced upward, as those of a terrain do.
    std::vector<std::uint8_t> facesUp;
    std::vector<PointKind> kinds;
    std::vector<std::uint32_t> heirs;  ///< For each point, the one that it has become, or itself.

    std::vector<std::uint32_t> vertexOfWedge;
    std::vector<std::uint32_t> pointOfCorner;  ///< The first corner of a dead triangle has `noIndex`.
    std::vector<std::uint32_t> wedgeOfCorner;

private:
    void findPoints(const Mesh& mesh, const Indices& firstAtPosition);
    void findWedges(const Mesh& mesh, const Indices& firstAlike);

    glm::dvec3 origin_{0};
    // The corners at each point form a list.
    std::vector<std::uint32_t> firstCorners_;
    std::vector<std::uint32_t> nextCorners_;
    std::vector<std::uint32_t> fanSizes_;
};

}  // namespace kiln
