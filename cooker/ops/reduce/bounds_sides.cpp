#include "ops/reduce/bounds_sides.h"

namespace kiln {
namespace {

constexpr unsigned lowSideBit(int axis) { return 1U << static_cast<unsigned>(2 * axis); }
constexpr unsigned highSideBit(int axis) { return 2U << static_cast<unsigned>(2 * axis); }

vec3 movedOntoSides(vec3 position, unsigned sides, const Box& bounds) {
    for (int axis = 0; axis < 3; ++axis) {
        if ((sides & lowSideBit(axis)) != 0) {
            position[axis] = bounds.min[axis];
        } else if ((sides & highSideBit(axis)) != 0) {
            position[axis] = bounds.max[axis];
        }
    }
    return position;
}

}  // namespace

BoundsSides::BoundsSides(const Mesh& source, const CollapseMesh& mesh)
    : mesh_(&mesh),
      inMetres_(boundsOf(source.vertices.at("position"))),
      inUnits_{mesh.toUnits(inMetres_.min), mesh.toUnits(inMetres_.max)},
      sides_(mesh.pointCount()),
      flatSides_(mesh.pointCount()) {
    const auto positions = source.vertices.positions();
    Fan fan;
    for (std::uint32_t point = 0; point < mesh.pointCount(); ++point) {
        const vec3 position = positions[mesh.vertexOfPoint[point]];
        unsigned sides = 0;
        for (int axis = 0; axis < 3; ++axis) {
            sides |= position[axis] == inMetres_.min[axis] ? lowSideBit(axis) : 0;
            sides |= position[axis] == inMetres_.max[axis] ? highSideBit(axis) : 0;
        }
        sides_[point] = static_cast<std::uint8_t>(sides);
    }

    for (std::uint32_t point = 0; point < mesh.pointCount(); ++point) {
        if (isOnAny(point)) {
            mesh.findFan(point, fan);
            for (const FanTriangle& triangle : fan) {
                flatSides_[point] |=
                    static_cast<std::uint8_t>(sides_[point] & sides_[triangle.next] & sides_[triangle.previous]);
            }
        }
    }
}

bool BoundsSides::mayJoin(std::uint32_t target, std::uint32_t point) const {
    const unsigned missing = sides_[point] & ~unsigned{sides_[target]};
    if ((missing & ~unsigned{flatSides_[point]}) != 0 || mesh_->kinds[target] != PointKind::Inner) {
        return false;
    }
    for (int axis = 0; axis < 3; ++axis) {
        const unsigned bothSides = lowSideBit(axis) | highSideBit(axis);
        if ((missing & bothSides) != 0 && (sides_[target] & bothSides) != 0) {
            return false;
        }
    }
    constexpr float widestChamfer = 0.02F;
    const float way = glm::distance(joinedPosition(target, point), mesh_->positions[target]);
    return way <= widestChamfer * glm::length(inUnits_.size());
}

vec3 BoundsSides::joinedPosition(std::uint32_t target, std::uint32_t point) const {
    return movedOntoSides(mesh_->positions[target], sides_[point], inUnits_);
}

void BoundsSides::join(std::uint32_t target, std::uint32_t point) {
    sides_[target] |= sides_[point];
    flatSides_[target] |= flatSides_[point];
}

vec3 BoundsSides::placed(std::uint32_t point, vec3 metres) const {
    return movedOntoSides(metres, sides_[point], inMetres_);
}

}  // namespace kiln
