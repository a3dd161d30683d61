#include "ops/mesh/parts.h"

#include <numeric>

#include "ops/mesh/measure.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"

namespace kiln {
namespace {

struct Part {
    std::span<const std::uint32_t> triangles;
    Box box;
    double volume = 0;
};

Part measured(const Mesh& mesh, std::span<const std::uint32_t> triangles) {
    Part part{triangles};
    const auto positions = mesh.vertices.positions();
    const glm::dvec3 apex = positions[mesh.indices[std::size_t{triangles[0]} * 3]];
    for (const std::size_t triangle : triangles) {
        const std::array corners{positions[mesh.indices[triangle * 3]], positions[mesh.indices[triangle * 3 + 1]],
                                 positions[mesh.indices[triangle * 3 + 2]]};
        std::ranges::for_each(corners, [&](vec3 corner) { part.box.add(corner); });
        part.volume += glm::dot(glm::dvec3(corners[0]) - apex,
                                glm::cross(glm::dvec3(corners[1]) - apex, glm::dvec3(corners[2]) - apex)) /
                       6;
    }
    return part;
}

}  // namespace

std::vector<std::vector<std::uint32_t>> connectedParts(const Mesh& mesh, const Indices& places) {
    std::vector<std::uint32_t> leaders(places.size());
    std::iota(leaders.begin(), leaders.end(), 0U);
    const auto leaderOf = [&](std::size_t corner) {
        std::uint32_t at = places[mesh.indices[corner]];
        while (leaders[at] != at) {
            at = leaders[at] = leaders[leaders[at]];
        }
        return at;
    };
    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        const std::uint32_t first = leaderOf(corner - corner % 3);
        leaders[leaderOf(corner)] = first;
    }
    std::vector<std::vector<std::uint32_t>> parts;
    std::vector<std::size_t> numbers(places.size(), SIZE_MAX);
    for (std::uint32_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
        std::size_t& number = numbers[leaderOf(std::size_t{triangle} * 3)];
        number = std::min(number, parts.size());
        (number == parts.size() ? parts.emplace_back() : parts[number]).push_back(triangle);
    }
    return parts;
}

std::vector<Shell> shellsOf(const Mesh& mesh) {
    const auto connected = connectedParts(mesh, firstEqualVertices(mesh.vertices, {"position"}));
    std::vector<Part> parts;
    std::ranges::transform(connected, std::back_inserter(parts),
                           [&](const auto& triangles) { return measured(mesh, triangles); });
    std::ranges::stable_sort(parts, std::greater(), [](const Part& part) { return std::abs(part.volume); });

    // Even layers are solid. A part lies one layer within the innermost part of the other kind around it.
    std::vector<std::vector<std::uint32_t>> layers(1);
    std::array<std::vector<std::pair<Box, std::size_t>>, 2> placed;
    const auto meshOf = [&](std::span<const std::uint32_t> triangles) {
        return withoutUnusedVertices(withTriangles(mesh, triangles));
    };
    for (const Part& part : parts) {
        std::size_t layer = 0;
        for (const auto& [box, outer] : placed.at(part.volume < 0 ? 0 : 1)) {
            layer = box.holds(part.box.min) && box.holds(part.box.max) ? std::max(layer, outer + 1) : layer;
        }
        layer = layer % 2 == 1 && countOpenEdges(meshOf(part.triangles)) > 0 ? layer - 1 : layer;
        if (part.volume > 0 || layer % 2 == 1) {
            placed.at(layer % 2).emplace_back(part.box, layer);
        }
        layers.resize(std::max(layers.size(), layer + 1));
        layers[layer].insert(layers[layer].end(), part.triangles.begin(), part.triangles.end());
    }
    std::vector<Shell> shells;
    while (layers.size() > 1 && shells.size() < layers.size()) {
        shells.push_back({meshOf(layers[shells.size()]), shells.size() % 2 == 1});
    }
    return shells;
}

}  // namespace kiln
