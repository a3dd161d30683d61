#include "ops/mesh/vertex_cache.h"

#include <meshoptimizer.h>

namespace kiln {

// Samples a few windows, where meshopt_analyzeVertexCache would allocate for every vertex.
bool suitsVertexCache(std::span<const std::uint32_t> indices) {
    constexpr std::size_t windowSize = std::size_t{3} * 1024;
    constexpr std::size_t mostWindows = 16;
    const std::size_t windows = std::clamp<std::size_t>(indices.size() / windowSize, 1, mostWindows);
    std::size_t misses = 0;
    std::size_t distinct = 0;
    std::size_t corners = 0;
    for (std::size_t window = 0; window < windows; ++window) {
        const auto rest = indices.subspan(indices.size() / 3 / windows * window * 3);
        std::vector<std::uint32_t> sample(
            rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(std::min(rest.size(), windowSize)));
        std::array<std::uint32_t, 16> cache{};
        cache.fill(UINT32_MAX);
        for (const std::uint32_t vertex : sample) {
            if (std::ranges::find(cache, vertex) == cache.end()) {
                cache[misses++ % cache.size()] = vertex;
            }
        }
        corners += sample.size();
        if (indices.size() <= windowSize) {
            std::ranges::sort(sample);
            distinct = static_cast<std::size_t>(std::unique(sample.begin(), sample.end()) - sample.begin());
        }
    }
    // At most 0.78 misses a triangle, or in a small mesh hardly more than each vertex once.
    return misses * 100 <= corners * 26 || misses * 10 <= distinct * 11;
}

void orderForVertexCache(std::span<std::uint32_t> indices, std::size_t vertexCount) {
    // Past this size the variant for a FIFO cache is three times as fast, and nearly as good.
    constexpr std::size_t largeMesh = std::size_t{3} << 16U;
    if (indices.size() > largeMesh) {
        meshopt_optimizeVertexCacheFifo(indices.data(), indices.data(), indices.size(), vertexCount, 16);
    } else {
        meshopt_optimizeVertexCache(indices.data(), indices.data(), indices.size(), vertexCount);
    }
}

}  // namespace kiln
