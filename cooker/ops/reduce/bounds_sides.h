// Keeps points on the sides of a mesh's bounding box, so that the pieces of a kit still meet after a reduction.
#pragma once

#include "ops/reduce/collapse_mesh.h"

namespace kiln {

class BoundsSides {
public:
    /// The mesh must outlive this.
    BoundsSides(const Mesh& source, const CollapseMesh& mesh);

    bool isOnAny(std::uint32_t point) const { return sides_[point] != 0; }
    /// Whether the target is on all the sides that the point is on.
    bool covers(std::uint32_t target, std::uint32_t point) const { return (sides_[point] & ~sides_[target]) == 0; }
    /// Whether the target may move onto the point's sides instead. That turns a chamfer between two flat sides into an
    /// edge, where the sides would otherwise have to shrink.
    bool mayJoin(std::uint32_t target, std::uint32_t point) const;
    /// Where the target stands once it is on the point's sides too.
    vec3 joinedPosition(std::uint32_t target, std::uint32_t point) const;
    void join(std::uint32_t target, std::uint32_t point);
    /// A point's first position in metres, put exactly on the sides that it has joined.
    vec3 placed(std::uint32_t point, vec3 metres) const;

private:
    const CollapseMesh* mesh_;
    Box inMetres_;
    Box inUnits_;
    /// For each point, a bit for the low and then the high side of each axis.
    std::vector<std::uint8_t> sides_;
    std::vector<std::uint8_t> flatSides_;  ///< Those in which it has a whole triangle.
};

}  // namespace kiln
