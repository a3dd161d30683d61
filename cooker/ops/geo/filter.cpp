#include "ops/geo/filter.h"

#include "ops/mesh/select.h"

namespace kiln {
namespace {

Paths filterPaths(const Paths& paths, const Indices& kept) {
    std::vector<bool> isKept(paths.points.size);
    std::ranges::for_each(kept, [&](std::uint32_t row) { isKept[row] = true; });
    std::vector<std::uint32_t> rows;
    std::vector<Path> runs;
    for (const Path& path : paths.runs) {
        std::uint32_t gap = 0;
        while (gap < path.count && isKept[path.row(gap)]) {
            ++gap;
        }
        // A loop that is cut starts again after the cut, so that its old ends stay joined.
        const std::uint32_t start = path.closed ? gap : 0;
        for (std::uint32_t step = start; step < start + path.count; ++step) {
            if (!isKept[path.row(step)]) {
                continue;
            }
            if (step == start || !isKept[path.row(step - 1)]) {
                runs.push_back({static_cast<std::uint32_t>(rows.size()), 0, path.closed && gap == path.count});
            }
            rows.push_back(path.row(step));
            ++runs.back().count;
        }
    }
    return {gather(paths.points, rows), runs};
}

}  // namespace

Geometry filter(Geometry geometry, const Code& where, bool wanted) {
    const auto rowsKept = [wanted](const Column& truths) {
        return rowsWhere(truths.size(), [&](std::size_t row) { return (truths.components[0][row] != 0) == wanted; });
    };
    if (geometry.mesh) {
        geometry.mesh = withoutUnusedVertices(
            withTriangles(*geometry.mesh, rowsKept(evaluateOnTriangles(*geometry.mesh, where)).span()));
    }
    if (geometry.points) {
        geometry.points = gather(*geometry.points, rowsKept(where.evaluate(*geometry.points)).span());
    }
    if (geometry.paths) {
        geometry.paths = filterPaths(*geometry.paths, rowsKept(where.evaluate(geometry.paths->points)));
    }
    if (geometry.instances) {
        Instances& instances = *geometry.instances;
        const Indices rows = rowsKept(where.evaluate(instances.points));
        Indices shapes(rows.size());
        std::ranges::transform(rows, shapes.edit(), [&](std::uint32_t row) { return instances.shapeIndices[row]; });
        instances = {gather(instances.points, rows.span()), shapes, instances.shapes};
    }
    return geometry;
}

}  // namespace kiln
