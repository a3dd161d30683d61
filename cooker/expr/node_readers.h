#pragma once

#include <map>
#include <mutex>

#include "expr/interpreter.h"
#include "values/spatial_index.h"
#include "values/value.h"

namespace kiln {

/// The values that code reads through `bounds`, `nearest` and `sample`, by their names as written.
using NodeValues = std::map<std::string, Value, std::less<>>;

/// A field answers for whole columns, so each `sample` of one is worked out first and then loaded from a new slot.
graphs::Tape withWindsLoaded(graphs::Tape tape, TapeInputs& inputs, const NodeValues& values);

/// Makes the readers for a tape, and keeps each search tree and derived layer for as long as its value stays the same.
class NodeReaders {
public:
    /// Throws CookError if a value is of the wrong kind.
    std::vector<NodeReader> bind(std::span<const graphs::NodeRead> reads, const NodeValues& values);

private:
    std::shared_ptr<const SpatialIndex> indexOf(const std::string& name, const GeometryPtr& geometry);

    Column layerOf(const graphs::NodeRead& read, const TerrainPtr& terrain);

    std::mutex mutex_;
    std::map<std::pair<std::string, std::string>, std::pair<std::weak_ptr<const Terrain>, Column>> layers_;
    std::map<std::string, std::pair<std::weak_ptr<const Geometry>, std::shared_ptr<const SpatialIndex>>> indices_;
};

}  // namespace kiln
