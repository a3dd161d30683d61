#include "ops/geo/merge.h"

#include "ops/mesh/lattice.h"

namespace kiln {
namespace {

/// The part that `member` names from each input that has it, with its ids spread out.
template <class Part, class ElementsOf>
std::vector<Part> collect(std::span<const GeometryPtr> inputs, std::optional<Part> Geometry::* member,
                          bool alwaysHasIds, const ElementsOf& elementsOf) {
    std::vector<Part> parts;
    std::vector<std::uint32_t> origins;
    for (std::uint32_t at = 0; at < inputs.size(); ++at) {
        if (const auto& part = (*inputs[at]).*member) {
            parts.push_back(*part);
            origins.push_back(at);
        }
    }
    if (alwaysHasIds ||
        std::ranges::any_of(parts, [&](Part& part) { return std::invoke(elementsOf, part).has("id"); })) {
        for (std::size_t at = 0; at < parts.size(); ++at) {
            Attributes& elements = std::invoke(elementsOf, parts[at]);
            const Words ids = elements.get("id").components[0];
            std::ranges::transform(ids, elements.createInts("id"), [&](std::uint32_t id) {
                return id * static_cast<std::uint32_t>(inputs.size()) + origins[at];
            });
        }
    }
    return parts;
}

template <class Part>
Attributes concatenateAll(std::span<const Part> parts, Attributes Part::* member) {
    std::vector<Attributes> all;
    std::ranges::transform(parts, std::back_inserter(all), member);
    return concatenate(all);
}

Paths mergePaths(std::span<const Paths> parts) {
    Paths merged{concatenateAll(parts, &Paths::points), {}};
    std::uint32_t first = 0;
    for (const Paths& part : parts) {
        for (const Path& run : part.runs) {
            merged.runs.push_back({first + run.first, run.count, run.closed});
        }
        first += static_cast<std::uint32_t>(part.points.size);
    }
    return merged;
}

Instances mergeInstances(std::span<const Instances> parts) {
    Instances merged{concatenateAll(parts, &Instances::points), {}, {}};
    merged.shapeIndices = Indices(merged.points.size);
    std::uint32_t* out = merged.shapeIndices.edit();
    for (const Instances& part : parts) {
        const auto first = static_cast<std::uint32_t>(merged.shapes.size());
        out =
            std::ranges::transform(part.shapeIndices, out, [first](std::uint32_t shape) { return first + shape; }).out;
        merged.shapes.insert(merged.shapes.end(), part.shapes.begin(), part.shapes.end());
    }
    return merged;
}

}  // namespace

Mesh mergeMeshes(std::span<const Mesh> meshes) {
    if (meshes.size() < 2) {
        return meshes.empty() ? MeshDraft(0, 0).mesh : meshes.front();
    }
    std::size_t triangles = 0;
    bool hasLevels = false;
    for (const Mesh& mesh : meshes) {
        triangles += mesh.triangleCount();
        hasLevels = hasLevels || !mesh.triangleLevels.empty();
    }
    Mesh merged{concatenateAll(meshes, &Mesh::vertices),
                Indices(triangles * 3),
                {},
                Array<std::uint16_t>(triangles),
                hasLevels ? Array<std::uint8_t>(triangles) : Array<std::uint8_t>()};
    std::uint32_t* indices = merged.indices.edit();
    std::uint16_t* materials = merged.triangleMaterials.edit();
    std::uint8_t* levels = merged.triangleLevels.edit();
    std::uint32_t first = 0;
    for (const Mesh& mesh : meshes) {
        indices =
            std::ranges::transform(mesh.indices, indices, [first](std::uint32_t vertex) { return first + vertex; }).out;
        first += static_cast<std::uint32_t>(mesh.vertices.size);
        std::vector<std::uint16_t> slots;
        std::ranges::transform(mesh.materials, std::back_inserter(slots),
                               [&](const MaterialRef& material) { return merged.slotFor(material); });
        for (std::size_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
            *materials++ = slots[mesh.materialOf(triangle)];
            if (hasLevels) {
                *levels++ = mesh.levelOf(triangle);
            }
        }
    }
    if (merged.materials.size() == 1) {
        merged.triangleMaterials = {};
    }
    return merged;
}

Geometry merge(std::span<const GeometryPtr> inputs) {
    Geometry merged;
    if (const auto meshes = collect(inputs, &Geometry::mesh, false, &Mesh::vertices); !meshes.empty()) {
        merged.mesh = mergeMeshes(meshes);
    }
    if (const auto points = collect(inputs, &Geometry::points, true, std::identity()); !points.empty()) {
        merged.points = concatenate(points);
    }
    if (const auto paths = collect(inputs, &Geometry::paths, false, &Paths::points); !paths.empty()) {
        merged.paths = mergePaths(paths);
    }
    if (const auto instances = collect(inputs, &Geometry::instances, true, &Instances::points); !instances.empty()) {
        merged.instances = mergeInstances(instances);
    }
    return merged;
}

}  // namespace kiln
