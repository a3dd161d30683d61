#pragma once

#include <memory>
#include <optional>

#include "spec/spec.h"
#include "values/attributes.h"

namespace kiln::formats {
struct ImportedMaterial;
}

namespace kiln {

/// A material as geometry names it. Its file is looked up when an output is baked.
struct MaterialRef {
    std::string name;   ///< Empty for triangles that were given none.
    std::string graph;  ///< The called graph that names it, as a path from the cooked one; else empty.
    std::shared_ptr<const formats::ImportedMaterial> imported;  ///< Used if no file defines the name.

    bool operator==(const MaterialRef& other) const;
};

/// Triangles, wound counter-clockwise. Vertices always have `position`, `normal` and `uv`.
struct Mesh {
    Attributes vertices;
    Indices indices;
    std::vector<MaterialRef> materials{1};
    Array<std::uint16_t> triangleMaterials;  ///< Empty if all use the first material.
    Array<std::uint8_t> triangleLevels;      ///< Empty if all are on level 0.

    std::size_t triangleCount() const { return indices.size() / 3; }
    std::uint16_t materialOf(std::size_t triangle) const {
        return triangleMaterials.empty() ? 0 : triangleMaterials[triangle];
    }
    std::uint8_t levelOf(std::size_t triangle) const { return triangleLevels.empty() ? 0 : triangleLevels[triangle]; }
    /// Adds the material if it is new.
    std::uint16_t slotFor(const MaterialRef& material);
};

struct Path {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    bool closed = false;

    std::uint32_t segments() const { return count < 2 ? 0 : closed ? count : count - 1; }
    /// Counts on past the end of a closed path.
    std::uint32_t row(std::size_t step) const { return first + static_cast<std::uint32_t>(step % count); }
};

/// Polylines, each a run of points.
struct Paths {
    Attributes points;
    std::vector<Path> runs;
};

struct Geometry;
using GeometryPtr = std::shared_ptr<const Geometry>;

/// Copies of other geometry, placed by `position`, `rotation` and `scale`.
struct Instances {
    Attributes points;
    Indices shapeIndices;
    std::vector<GeometryPtr> shapes;
};

/// Any mix of the four. A part that is there but empty keeps its kind: no rocks are still a model.
/// Every part has a `position`.
struct Geometry {
    std::optional<Mesh> mesh;
    std::optional<Attributes> points;
    std::optional<Paths> paths;
    std::optional<Instances> instances;

    Geometry() = default;
    Geometry(Mesh part) : mesh(std::move(part)) {}
    Geometry(Attributes part) : points(std::move(part)) {}
    Geometry(Paths part) : paths(std::move(part)) {}
    Geometry(Instances part) : instances(std::move(part)) {}

    graphs::Contents contents() const;
    /// The attributes of each part that is there.
    std::vector<const Attributes*> elements() const;
    std::size_t bytes() const;
};

/// Reads the placement of each point or instance.
class Poses {
public:
    explicit Poses(const Attributes& points)
        : position_(points.get("position")), rotation_(points.get("rotation")), scale_(points.get("scale")) {}
    Pose operator[](std::size_t row) const {
        return {view<3>(position_)[row], view<4>(rotation_)[row], view<3>(scale_)[row]};
    }

private:
    Column position_;
    Column rotation_;
    Column scale_;
};

/// The geometry and every shape below it, each once and before those that it instances.
std::vector<const Geometry*> shapesIn(const Geometry& root);

Box boundsOf(const Column& vectors);
/// Exact, but for turned instances, which count with the corners of their boxes.
Box boundsOf(const Geometry& geometry);

}  // namespace kiln
