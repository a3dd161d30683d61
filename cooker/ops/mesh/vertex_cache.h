// Ordering triangles for a GPU's vertex cache.
#pragma once

#include "values/geometry.h"

namespace kiln {

/// Whether triangles already come in an order that suits a GPU's vertex cache, judged from samples.
/// Reordering is the most expensive step of a large bake, and generated shapes do not need it.
bool suitsVertexCache(std::span<const std::uint32_t> indices);

void orderForVertexCache(std::span<std::uint32_t> indices, std::size_t vertexCount);

}  // namespace kiln
