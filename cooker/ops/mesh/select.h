// Picking triangles out of a mesh, and tagging them.
#pragma once

#include <functional>

#include "expr/code.h"
#include "values/geometry.h"

namespace kiln {

/// The numbers below `count` for which `keep` holds.
template <class Keep>
Indices rowsWhere(std::size_t count, const Keep& keep) {
    Indices rows(count);
    std::uint32_t* out = rows.edit();
    std::size_t keptCount = 0;
    for (std::uint32_t row = 0; row < count; ++row) {
        // Every row is written and the next overwrites it unless it is kept, so the loop has no branch to mispredict.
        out[keptCount] = row;
        const bool isKept = keep(row);
        keptCount += static_cast<std::size_t>(isKept);
    }
    rows.shrink(keptCount);
    return rows;
}

/// The given triangles, in that order, over the same vertices.
Mesh withTriangles(const Mesh& mesh, std::span<const std::uint32_t> triangles);
/// The given triangles, in that order, with only the vertices that they use.
Mesh extractTriangles(const Mesh& mesh, std::span<const std::uint32_t> triangles);
/// The vertices that remain keep their order.
Mesh withoutUnusedVertices(const Mesh& mesh);
/// Drops triangles with two corners at one position, and then unused vertices.
Mesh withoutCollapsedTriangles(const Mesh& mesh);

/// Sets an attribute that has a value for each corner, and splits the vertices whose corners disagree.
Mesh splitByCorner(const Mesh& mesh, const std::string& name, const Column& values);

/// Runs a per-element expression at each triangle's centre, where `normal` is the triangle's own.
Column evaluateOnTriangles(const Mesh& mesh, const Code& expression);

/// Gives the material to the triangles for which `where` holds.
Mesh withMaterial(Mesh mesh, const MaterialRef& material, const Code& where);
/// Puts all triangles on one level of detail.
Mesh onLevel(Mesh mesh, int level);

/// Changes the geometry and all its instanced shapes, each once and from the innermost out.
Geometry mapShapes(const Geometry& geometry, const std::function<Geometry(Geometry)>& change);
/// Changes the geometry's own mesh and those of all its instanced shapes, each once.
Geometry mapMeshes(const Geometry& geometry, const std::function<Mesh(const Mesh&)>& change);

}  // namespace kiln
