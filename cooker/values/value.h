// The one type in which nodes pass on anything that they make.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "values/field.h"
#include "values/geometry.h"
#include "values/image.h"
#include "values/terrain.h"
#include "values/volume.h"

namespace kiln {

/// What a node makes. A value is immutable, and cheap to copy. The default value holds nothing.
class Value {
public:
    Value() = default;
    Value(Geometry geometry);
    Value(Mesh mesh);
    Value(Attributes points);
    Value(Paths paths);
    Value(Instances instances);
    Value(Image image);
    Value(Terrain terrain);
    Value(Field field);
    Value(Volume volume);
    Value(Voxels voxels);

    /// Attaches the node's other results, in the order of its spec.
    Value with(std::vector<Value> results) &&;
    const Value& result(std::size_t index) const;

    // Each of these returns null if the value holds another kind.
    GeometryPtr geometry() const;
    ImagePtr image() const;
    TerrainPtr terrain() const;
    FieldPtr field() const;
    VolumePtr volume() const;
    VoxelsPtr voxels() const;

    graphs::Contents contents() const;
    std::size_t bytes() const;

    /// Says whether both are the very same value, not merely equal ones.
    bool operator==(const Value&) const = default;

private:
    enum class Kind : std::uint8_t { Geometry, Image, Terrain, Field, Volume, Voxels };

    std::shared_ptr<const void> heldIf(Kind kind) const;
    /// The bytes of the value without its other results.
    std::size_t ownBytes() const;

    // A kind and an untyped pointer stand in for `std::variant`, which is slow to compile in so common a header.
    Kind kind_ = Kind::Geometry;
    std::shared_ptr<const void> held_;
    std::shared_ptr<const std::vector<Value>> results_;
};

}  // namespace kiln
