#include "ops/mesh/parts.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "ops/mesh/disjoint_sets.h"
#include "ops/mesh/measure.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"
#include "ops/mesh/triangles.h"

namespace kiln {
namespace {

struct MeasuredPart {
    std::span<const std::uint32_t> triangles;
    Box box;
    double volume = 0;  ///< Negative for a part that is inside out.
};

/// A part that later, smaller parts may lie within.
struct EnclosingPart {
    Box box;
    std::size_t depth = 0;
};

MeasuredPart measureConnectedPart(const Mesh& mesh, std::span<const std::uint32_t> triangles) {
    const auto positions = mesh.vertices.positions();
    const glm::dvec3 apex = pointsOfTriangle(positions, mesh.indices, triangles[0]).a;

    MeasuredPart part{.triangles = triangles};
    for (const std::uint32_t triangle : triangles) {
        const TrianglePoints points = pointsOfTriangle(positions, mesh.indices, triangle);
        part.box.add(points.bounds());

        const glm::dvec3 a = glm::dvec3(points.a) - apex;
        const glm::dvec3 b = glm::dvec3(points.b) - apex;
        const glm::dvec3 c = glm::dvec3(points.c) - apex;
        part.volume += glm::dot(a, glm::cross(b, c)) / 6;
    }
    return part;
}

/// From the outside in, solids and cavities take turns.
bool isCavityDepth(std::size_t depth) { return depth % 2 == 1; }

/// One more than the depth of the innermost candidate around the box, or 0 if none is around it.
std::size_t depthWithinParts(const std::vector<EnclosingPart>& candidates, const Box& box) {
    std::size_t depth = 0;
    for (const EnclosingPart& candidate : candidates) {
        if (candidate.box.holds(box.min) && candidate.box.holds(box.max)) {
            depth = std::max(depth, candidate.depth + 1);
        }
    }
    return depth;
}

/// The triangles at each depth of nesting. The parts must be sorted with the largest first.
std::vector<std::vector<std::uint32_t>> trianglesByDepth(const Mesh& mesh, const std::vector<MeasuredPart>& parts) {
    std::vector<std::vector<std::uint32_t>> layers(1);
    std::vector<EnclosingPart> solids;
    std::vector<EnclosingPart> cavities;
    for (const MeasuredPart& part : parts) {
        // An inside-out part nests within a solid, and any other part within a cavity.
        const bool isInsideOut = part.volume < 0;
        const std::vector<EnclosingPart>& candidates = isInsideOut ? solids : cavities;
        std::size_t depth = depthWithinParts(candidates, part.box);

        // An open part encloses nothing, so it joins the solid around it.
        if (isCavityDepth(depth) && countOpenEdges(extractTriangles(mesh, part.triangles)) > 0) {
            --depth;
        }

        if (isCavityDepth(depth)) {
            cavities.push_back({.box = part.box, .depth = depth});
        } else if (part.volume > 0) {
            solids.push_back({.box = part.box, .depth = depth});
        }

        if (depth >= layers.size()) {
            layers.resize(depth + 1);
        }
        layers[depth].insert(layers[depth].end(), part.triangles.begin(), part.triangles.end());
    }
    return layers;
}

}  // namespace

std::vector<std::vector<std::uint32_t>> connectedParts(const Mesh& mesh, const Indices& places) {
    std::vector<std::uint32_t> parents(places.size());
    std::iota(parents.begin(), parents.end(), 0U);
    const auto rootAt = [&](std::size_t corner) { return rootOfSet(parents, places[mesh.indices[corner]]); };

    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        const std::uint32_t triangleRoot = rootAt(leadingCorner(corner));
        const std::uint32_t cornerRoot = rootAt(corner);
        parents[cornerRoot] = triangleRoot;
    }

    constexpr std::size_t noPart = SIZE_MAX;
    std::vector<std::size_t> partOfRoot(places.size(), noPart);
    std::vector<std::vector<std::uint32_t>> parts;
    for (std::uint32_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
        const std::uint32_t root = rootAt(std::size_t{triangle} * 3);
        if (partOfRoot[root] == noPart) {
            partOfRoot[root] = parts.size();
            parts.emplace_back();
        }
        parts[partOfRoot[root]].push_back(triangle);
    }
    return parts;
}

std::vector<Shell> shellsOf(const Mesh& mesh) {
    const auto connected = connectedParts(mesh, firstEqualVertices(mesh.vertices, {"position"}));
    std::vector<MeasuredPart> parts;
    parts.reserve(connected.size());
    for (const std::vector<std::uint32_t>& triangles : connected) {
        parts.push_back(measureConnectedPart(mesh, triangles));
    }
    std::ranges::stable_sort(parts, std::greater(), [](const MeasuredPart& part) { return std::abs(part.volume); });

    const std::vector<std::vector<std::uint32_t>> layers = trianglesByDepth(mesh, parts);
    if (layers.size() == 1) {
        return {};
    }

    std::vector<Shell> shells;
    shells.reserve(layers.size());
    for (std::size_t depth = 0; depth < layers.size(); ++depth) {
        shells.push_back({.mesh = extractTriangles(mesh, layers[depth]), .isCavity = isCavityDepth(depth)});
    }
    return shells;
}

}  // namespace kiln
