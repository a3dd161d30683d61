#include "ops/geo/merge.h"

#include <algorithm>

#include "ops/mesh/lattice.h"

namespace kiln {
namespace {

/// Interleaves the ids of all inputs, so that no two inputs share one.
void interleaveIds(Attributes& elements, std::size_t input, std::size_t inputCount) {
    const auto offset = static_cast<std::uint32_t>(input);
    const auto stride = static_cast<std::uint32_t>(inputCount);
    const Words oldIds = elements.get("id").components[0];
    std::uint32_t* newIds = elements.createInts("id");
    for (std::size_t row = 0; row < oldIds.size(); ++row) {
        newIds[row] = oldIds[row] * stride + offset;
    }
}

void copyIndicesWithOffset(const Indices& indices, std::uint32_t offset, std::uint32_t* out) {
    const std::span<const std::uint32_t> source = indices.span();
    for (std::size_t index = 0; index < source.size(); ++index) {
        out[index] = offset + source[index];
    }
}

/// The merged mesh has ids only if one of the inputs' meshes does.
std::optional<Mesh> mergeMeshParts(std::span<const GeometryPtr> inputs) {
    const bool hasIds = std::any_of(inputs.begin(), inputs.end(), [](const GeometryPtr& input) {
        return input->mesh && input->mesh->vertices.has("id");
    });

    std::vector<Mesh> meshes;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        if (!inputs[input]->mesh) {
            continue;
        }
        Mesh mesh = *inputs[input]->mesh;
        if (hasIds) {
            interleaveIds(mesh.vertices, input, inputs.size());
        }
        meshes.push_back(std::move(mesh));
    }

    if (meshes.empty()) {
        return std::nullopt;
    }
    return mergeMeshes(meshes);
}

std::optional<Attributes> mergePointParts(std::span<const GeometryPtr> inputs) {
    std::vector<Attributes> pointSets;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        if (!inputs[input]->points) {
            continue;
        }
        pointSets.push_back(*inputs[input]->points);
        interleaveIds(pointSets.back(), input, inputs.size());
    }

    if (pointSets.empty()) {
        return std::nullopt;
    }
    return concatenate(pointSets);
}

/// The merged paths have ids only if one of the inputs' paths do.
std::optional<Paths> mergePathParts(std::span<const GeometryPtr> inputs) {
    const bool hasIds = std::any_of(inputs.begin(), inputs.end(), [](const GeometryPtr& input) {
        return input->paths && input->paths->points.has("id");
    });

    std::vector<Attributes> pointSets;
    std::vector<Path> runs;
    std::uint32_t firstPoint = 0;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        if (!inputs[input]->paths) {
            continue;
        }
        const Paths& paths = *inputs[input]->paths;
        pointSets.push_back(paths.points);
        if (hasIds) {
            interleaveIds(pointSets.back(), input, inputs.size());
        }

        for (Path run : paths.runs) {
            run.first += firstPoint;
            runs.push_back(run);
        }
        firstPoint += static_cast<std::uint32_t>(paths.points.size);
    }

    if (pointSets.empty()) {
        return std::nullopt;
    }
    return Paths{.points = concatenate(pointSets), .runs = std::move(runs)};
}

std::optional<Instances> mergeInstanceParts(std::span<const GeometryPtr> inputs) {
    std::vector<const Instances*> parts;
    std::vector<Attributes> pointSets;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        if (!inputs[input]->instances) {
            continue;
        }
        const Instances& part = *inputs[input]->instances;
        parts.push_back(&part);
        pointSets.push_back(part.points);
        interleaveIds(pointSets.back(), input, inputs.size());
    }
    if (parts.empty()) {
        return std::nullopt;
    }

    Instances merged{.points = concatenate(pointSets)};
    merged.shapeIndices = Indices(merged.points.size);
    std::uint32_t* shapeIndices = merged.shapeIndices.edit();
    for (const Instances* part : parts) {
        const auto firstShape = static_cast<std::uint32_t>(merged.shapes.size());
        copyIndicesWithOffset(part->shapeIndices, firstShape, shapeIndices);
        shapeIndices += part->shapeIndices.size();
        merged.shapes.insert(merged.shapes.end(), part->shapes.begin(), part->shapes.end());
    }
    return merged;
}

void mergeMeshIndices(std::span<const Mesh> meshes, std::size_t triangleCount, Mesh& merged) {
    merged.indices = Indices(triangleCount * 3);
    std::uint32_t* out = merged.indices.edit();
    std::uint32_t firstVertex = 0;
    for (const Mesh& mesh : meshes) {
        copyIndicesWithOffset(mesh.indices, firstVertex, out);
        out += mesh.indices.size();
        firstVertex += static_cast<std::uint32_t>(mesh.vertices.size);
    }
}

void mergeMeshMaterials(std::span<const Mesh> meshes, std::size_t triangleCount, Mesh& merged) {
    merged.materials.clear();
    Array<std::uint16_t> triangleMaterials(triangleCount);
    std::uint16_t* out = triangleMaterials.edit();
    for (const Mesh& mesh : meshes) {
        std::vector<std::uint16_t> mergedSlots;
        mergedSlots.reserve(mesh.materials.size());
        for (const MaterialRef& material : mesh.materials) {
            mergedSlots.push_back(merged.slotFor(material));
        }

        for (std::size_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
            out[triangle] = mergedSlots[mesh.materialOf(triangle)];
        }
        out += mesh.triangleCount();
    }

    if (merged.materials.size() != 1) {
        merged.triangleMaterials = std::move(triangleMaterials);
    }
}

void mergeMeshLevels(std::span<const Mesh> meshes, std::size_t triangleCount, Mesh& merged) {
    const auto hasLevels = [](const Mesh& mesh) { return !mesh.triangleLevels.empty(); };
    if (std::none_of(meshes.begin(), meshes.end(), hasLevels)) {
        return;
    }

    merged.triangleLevels = Array<std::uint8_t>(triangleCount);
    std::uint8_t* out = merged.triangleLevels.edit();
    for (const Mesh& mesh : meshes) {
        for (std::size_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
            out[triangle] = mesh.levelOf(triangle);
        }
        out += mesh.triangleCount();
    }
}

}  // namespace

Mesh mergeMeshes(std::span<const Mesh> meshes) {
    // Even an empty mesh must have the standard attributes, which a draft provides.
    if (meshes.empty()) {
        return MeshDraft(0, 0).mesh;
    }
    if (meshes.size() == 1) {
        return meshes.front();
    }

    std::vector<Attributes> vertexSets;
    std::size_t triangleCount = 0;
    for (const Mesh& mesh : meshes) {
        vertexSets.push_back(mesh.vertices);
        triangleCount += mesh.triangleCount();
    }

    Mesh merged{.vertices = concatenate(vertexSets)};
    mergeMeshIndices(meshes, triangleCount, merged);
    mergeMeshMaterials(meshes, triangleCount, merged);
    mergeMeshLevels(meshes, triangleCount, merged);
    return merged;
}

Geometry merge(std::span<const GeometryPtr> inputs) {
    Geometry merged;
    merged.mesh = mergeMeshParts(inputs);
    merged.points = mergePointParts(inputs);
    merged.paths = mergePathParts(inputs);
    merged.instances = mergeInstanceParts(inputs);
    return merged;
}

}  // namespace kiln
