#include "ops/geo/merge.h"

#include <algorithm>

#include "ops/geo/empty.h"
#include "ops/geo/ids.h"
#include "ops/mesh/builder.h"
#include "ops/mesh/faces.h"
#include "ops/mesh/select.h"
#include "ops/mesh/tangents.h"

namespace kiln {
namespace {

/// Collects one kind of part from the inputs of a merge, and gives their elements ids that no two inputs share.
class MergedIds {
public:
    MergedIds(std::size_t inputCount, bool isAnimated, std::span<const std::uint32_t> keys)
        : interleaving_{.laneCount = static_cast<std::uint32_t>(inputCount), .isAnimated = isAnimated}, keys_(keys) {}

    /// Notes the next part, and gives it its default ids if it has none.
    void add(Attributes& part, std::size_t input) {
        part.columns["id"] = part.get("id");
        inputOfRow_.insert(inputOfRow_.end(), part.size, static_cast<std::uint32_t>(input));
    }

    /// `merged` holds the rows of all the parts, in the order in which they were added.
    void writeTo(Attributes& merged) const {
        if (keys_.empty()) {
            merged.columns["id"] = interleavedIds(merged.at("id"), inputOfRow_, interleaving_);
        } else {
            merged.columns["id"] = idsInRanges(merged.at("id"), inputOfRow_, keys_, strideForAnyIds);
        }
    }

private:
    Interleaving interleaving_;
    std::span<const std::uint32_t> keys_;
    std::vector<std::uint32_t> inputOfRow_;
};

void copyIndicesWithOffset(const Indices& indices, std::uint32_t offset, std::uint32_t* out) {
    const std::span<const std::uint32_t> source = indices.span();
    for (std::size_t index = 0; index < source.size(); ++index) {
        out[index] = offset + source[index];
    }
}

bool hasTangentsOfItsOwn(const Mesh& mesh) {
    if (!mesh.vertices.has("tangent")) {
        return false;
    }
    const Column& tangents = mesh.vertices.at("tangent");
    return tangents.type == Type::Vec4 && !tangents.isPlaceholder;
}

/// The merged mesh has ids only if one of the inputs' meshes does.
std::optional<Mesh> mergeMeshParts(std::span<const GeometryPtr> inputs, MergedIds ids) {
    std::vector<Mesh> meshes;
    std::vector<std::size_t> inputOfMesh;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        if (inputs[input]->mesh) {
            meshes.push_back(*inputs[input]->mesh);
            inputOfMesh.push_back(input);
        }
    }
    if (meshes.empty()) {
        return std::nullopt;
    }

    fillMissingTangents(meshes);
    const bool hasIds = std::ranges::any_of(meshes, [](const Mesh& mesh) { return mesh.vertices.has("id"); });
    if (!hasIds) {
        return mergeMeshes(meshes);
    }

    for (std::size_t index = 0; index < meshes.size(); ++index) {
        ids.add(meshes[index].vertices, inputOfMesh[index]);
    }
    Mesh merged = mergeMeshes(meshes);
    ids.writeTo(merged.vertices);
    return merged;
}

std::optional<Attributes> mergePointParts(std::span<const GeometryPtr> inputs, MergedIds ids) {
    std::vector<Attributes> pointSets;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        if (!inputs[input]->points) {
            continue;
        }
        pointSets.push_back(*inputs[input]->points);
        ids.add(pointSets.back(), input);
    }

    if (pointSets.empty()) {
        return std::nullopt;
    }
    Attributes merged = concatenate(pointSets);
    ids.writeTo(merged);
    return merged;
}

/// The merged paths have ids only if `needsIds` says so, or if one of the inputs' paths do.
std::optional<Paths> mergePathParts(std::span<const GeometryPtr> inputs, MergedIds ids, bool needsIds) {
    const auto hasPathIds = [](const GeometryPtr& input) { return input->paths && input->paths->points.has("id"); };
    const bool hasIds = needsIds || std::ranges::any_of(inputs, hasPathIds);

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
            ids.add(pointSets.back(), input);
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
    Paths merged{.points = concatenate(pointSets), .runs = std::move(runs)};
    if (hasIds) {
        ids.writeTo(merged.points);
    }
    return merged;
}

std::optional<Instances> mergeInstanceParts(std::span<const GeometryPtr> inputs, MergedIds ids) {
    std::vector<const Instances*> parts;
    std::vector<Attributes> pointSets;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        if (!inputs[input]->instances) {
            continue;
        }
        const Instances& part = *inputs[input]->instances;
        parts.push_back(&part);
        pointSets.push_back(part.points);
        ids.add(pointSets.back(), input);
    }
    if (parts.empty()) {
        return std::nullopt;
    }

    Instances merged{.points = concatenate(pointSets)};
    ids.writeTo(merged.points);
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

/// Whether each face of every mesh is the same number of consecutive triangles. Meshes without triangles agree with
/// all.
bool haveEqualRunsOfTriangles(std::span<const Mesh> meshes, std::uint32_t runLength) {
    for (const Mesh& mesh : meshes) {
        if (mesh.triangleCount() > 0 && (!mesh.triangleFaces.empty() || mesh.trianglesPerFace != runLength)) {
            return false;
        }
    }
    return true;
}

void mergeMeshFaces(std::span<const Mesh> meshes, std::size_t triangleCount, Mesh& merged) {
    std::vector<Attributes> faceSets;
    for (const Mesh& mesh : meshes) {
        faceSets.push_back({.size = mesh.faceCount(), .columns = mesh.faces.columns});
        if (mesh.triangleCount() > 0) {
            merged.trianglesPerFace = mesh.trianglesPerFace;
        }
    }
    merged.faces = concatenate(faceSets);
    if (haveEqualRunsOfTriangles(meshes, merged.trianglesPerFace)) {
        return;
    }

    merged.trianglesPerFace = 1;
    merged.triangleFaces = Indices(triangleCount);
    std::uint32_t* out = merged.triangleFaces.edit();
    std::uint32_t firstFace = 0;
    for (const Mesh& mesh : meshes) {
        copyIndicesWithOffset(facesOfTriangles(mesh), firstFace, out);
        out += mesh.triangleCount();
        firstFace += static_cast<std::uint32_t>(mesh.faceCount());
    }
}

/// The attributes that some of the meshes have on their faces, and others have with values on their vertices.
std::set<std::string> namesOnFacesAndVertices(std::span<const Mesh> meshes) {
    std::set<std::string> onFaces;
    for (const Mesh& mesh : meshes) {
        for (const auto& [name, column] : mesh.faces.columns) {
            onFaces.insert(name);
        }
    }

    std::set<std::string> onBoth;
    for (const Mesh& mesh : meshes) {
        for (const std::string& name : onFaces) {
            if (mesh.vertices.has(name) && !mesh.vertices.at(name).isPlaceholder) {
                onBoth.insert(name);
            }
        }
    }
    return onBoth;
}

Mesh joinMeshes(std::span<const Mesh> meshes) {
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
    mergeMeshFaces(meshes, triangleCount, merged);

    // A face attribute takes the place of a placeholder on the vertices.
    for (const auto& [name, column] : merged.faces.columns) {
        merged.vertices.columns.erase(name);
    }
    return merged;
}

}  // namespace

void fillMissingTangents(std::vector<Mesh>& meshes) {
    if (std::ranges::none_of(meshes, hasTangentsOfItsOwn)) {
        return;
    }
    for (Mesh& mesh : meshes) {
        if (!mesh.vertices.has("tangent")) {
            mesh = withTangents(std::move(mesh));
        }
    }
}

Mesh mergeMeshes(std::span<const Mesh> meshes) {
    if (meshes.empty()) {
        return emptyMesh();
    }
    if (meshes.size() == 1) {
        return meshes.front();
    }

    const std::set<std::string> onBoth = namesOnFacesAndVertices(meshes);
    if (onBoth.empty()) {
        return joinMeshes(meshes);
    }
    std::vector<Mesh> agreeing;
    agreeing.reserve(meshes.size());
    for (const Mesh& mesh : meshes) {
        agreeing.push_back(withOnVertices(mesh, onBoth));
    }
    return joinMeshes(agreeing);
}

Mesh mapLevels(const Mesh& mesh, const std::function<Mesh(const Mesh&)>& change) {
    const std::set<std::uint8_t> levels(mesh.triangleLevels.begin(), mesh.triangleLevels.end());
    if (levels.size() <= 1) {
        return change(mesh);
    }
    std::vector<Mesh> parts;
    for (const std::uint8_t level : levels) {
        const auto isOnLevel = [&](std::size_t triangle) { return mesh.triangleLevels[triangle] == level; };
        parts.push_back(change(extractTriangles(mesh, rowsWhere(mesh.triangleCount(), isOnLevel).span())));
    }
    return mergeMeshes(parts);
}

Geometry merge(std::span<const GeometryPtr> inputs, bool isAnimated, std::span<const std::uint32_t> keys) {
    const MergedIds ids(inputs.size(), isAnimated, keys);
    Geometry merged;
    merged.mesh = mergeMeshParts(inputs, ids);
    merged.points = mergePointParts(inputs, ids);
    merged.instances = mergeInstanceParts(inputs, ids);

    // Paths are baked in one table with the points, which in some frame would have the paths' default ids.
    const bool pathsNeedIds = isAnimated && merged.points && (merged.points->at("id").isCounted || !keys.empty());
    merged.paths = mergePathParts(inputs, ids, pathsNeedIds);

    shareAttributesWithEmptyParts(merged);
    return merged;
}

Geometry withPartsForMesh(Geometry shape, Geometry parts, bool isAnimated) {
    const bool hasInstances = shape.instances && !shape.instances->isPlaceholder();
    if (shape.instances && !hasInstances) {
        addPlaceholdersFor(shape.instances->points, parts.instances.value().points);
    }
    if (!hasInstances && !shape.points && !shape.paths) {
        shareAttributesWithEmptyParts(parts);
        return parts;
    }
    shape.mesh.reset();
    const std::array both{std::make_shared<const Geometry>(shape), std::make_shared<const Geometry>(parts)};
    return merge(both, isAnimated);
}

}  // namespace kiln
