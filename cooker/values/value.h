#pragma once

#include <variant>

#include "values/geometry.h"
#include "values/image.h"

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

    /// Null if it holds the other kind.
    GeometryPtr geometry() const { return held_.index() == 0 ? std::get<0>(held_) : nullptr; }
    ImagePtr image() const { return held_.index() == 1 ? std::get<1>(held_) : nullptr; }

    graphs::Contents contents() const {
        return geometry() ? geometry()->contents() : image() ? graphs::holds::image : 0;
    }
    std::size_t bytes() const { return geometry() ? geometry()->bytes() : image() ? image()->color.size() * 16 : 0; }

private:
    std::variant<GeometryPtr, ImagePtr> held_;
};

}  // namespace kiln
