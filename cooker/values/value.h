#pragma once

#include <variant>

#include "values/field.h"
#include "values/geometry.h"
#include "values/image.h"
#include "values/terrain.h"
#include "values/volume.h"

namespace kiln {

/// What a node makes: immutable, and cheap to copy.
class Value {
public:
    Value() = default;
    Value(Geometry geometry) : held_(std::make_shared<const Geometry>(std::move(geometry))) {}
    Value(Mesh mesh) : Value(Geometry(std::move(mesh))) {}
    Value(Attributes points) : Value(Geometry(std::move(points))) {}
    Value(Paths paths) : Value(Geometry(std::move(paths))) {}
    Value(Instances instances) : Value(Geometry(std::move(instances))) {}
    Value(Image image) : held_(std::make_shared<const Image>(std::move(image))) {}
    Value(Terrain terrain) : held_(std::make_shared<const Terrain>(std::move(terrain))) {}

    Value(Field field) : held_(std::make_shared<const Field>(std::move(field))) {}

    Value(Volume volume) : held_(std::make_shared<const Volume>(std::move(volume))) {}
    Value(Voxels voxels) : held_(std::make_shared<const Voxels>(std::move(voxels))) {}

    /// With the node's other results, in the order of its spec.
    Value with(std::vector<Value> results) && {
        results_ = std::make_shared<const std::vector<Value>>(std::move(results));
        return std::move(*this);
    }
    const Value& result(std::size_t index) const { return results_->at(index); }

    /// Null if it holds another kind.
    GeometryPtr geometry() const { return as<GeometryPtr>(); }
    ImagePtr image() const { return as<ImagePtr>(); }
    TerrainPtr terrain() const { return as<TerrainPtr>(); }
    FieldPtr field() const { return as<FieldPtr>(); }
    VolumePtr volume() const { return as<VolumePtr>(); }
    VoxelsPtr voxels() const { return as<VoxelsPtr>(); }

    graphs::Contents contents() const {
        return geometry()  ? geometry()->contents()
               : image()   ? graphs::holds::image
               : terrain() ? graphs::holds::terrain
               : field()   ? graphs::holds::field
               : volume()  ? graphs::holds::volume
               : voxels()  ? graphs::holds::voxels
                           : 0;
    }
    std::size_t bytes() const {
        return geometry()  ? geometry()->bytes()
               : image()   ? image()->color.size() * 16
               : terrain() ? terrain()->layers.bytes()
               : volume()  ? volume()->layers.bytes()
               : voxels()  ? voxels()->slots.size()
                           : 0;
    }

    /// Whether both are the very same value, not merely equal ones.
    bool operator==(const Value&) const = default;

private:
    template <class Pointer>
    Pointer as() const {
        return std::holds_alternative<Pointer>(held_) ? std::get<Pointer>(held_) : nullptr;
    }

    std::variant<GeometryPtr, ImagePtr, TerrainPtr, FieldPtr, VolumePtr, VoxelsPtr> held_;
    std::shared_ptr<const std::vector<Value>> results_;
};

}  // namespace kiln
