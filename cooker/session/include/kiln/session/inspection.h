// What `Session::inspect` finds when it reads cooked assets back through the loader.
#pragma once

#include <optional>

#include "kiln/session/results.h"

namespace kiln {

struct AttributeFacts {
    std::string name;
    std::string type;  ///< As graphs write it, such as `vec3`.
};

/// Describes some points, vertices, instances or cells.
struct TableFacts {
    std::size_t count = 0;
    std::vector<AttributeFacts> attributes;
};

struct ShapeFacts {
    std::size_t triangles = 0;
    TableFacts vertices;
    TableFacts instances;
};

/// A frame has shapes, points or cells.
struct FrameFacts {
    std::vector<ShapeFacts> shapes;    ///< Those of a model. The first is its root.
    std::optional<TableFacts> points;  ///< These may be the samples of a terrain or a field.
    std::optional<TableFacts> cells;   ///< Those of a volume's bricks, or the voxels that are not empty.
    std::size_t bricks = 0;
};

struct InspectedOutput {
    runtime::Output output;
    std::optional<FrameFacts> facts;  ///< An image has none, and a request for rows gets none.

    /// Only if the request asked for them: a row for each point, vertex, instance, sample or cell.
    runtime::Table rows;
    std::shared_ptr<const void> rowStorage;  ///< Keeps the columns of `rows` valid.
};

struct InspectedVariant {
    std::vector<InspectedOutput> outputs;
};

struct Inspection : Report {
    /// In the order of `variants`. It ends at the first failure, and is empty if any variant failed to cook.
    std::vector<InspectedVariant> inspected;
};

}  // namespace kiln
