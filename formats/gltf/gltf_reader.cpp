#include "gltf/gltf_reader.h"

#include <fmt/core.h>
#include <tiny_gltf.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "gltf/gltf_accessors.h"
#include "gltf/gltf_document.h"
#include "gltf/gltf_materials.h"
#include "gltf/gltf_placement.h"
#include "gltf/gltf_pose.h"
#include "gltf/gltf_resources.h"
#include "gltf/gltf_values.h"

namespace kiln::formats {
namespace {

// Nodes.

/// The copies of a mesh that have one form. A node whose skin or morph targets bend its mesh has a shape of its own.
struct GltfShape {
    std::vector<GltfPlacement> copies;
    std::vector<int> nodes;  ///< For each copy.
};

struct PlacedGltfScene {
    /// The key is the mesh, and then the node that bends it or -1.
    std::map<std::pair<int, int>, GltfShape> shapes;
    std::vector<GltfPlacement> worldOfNodes;
};

/// The nodes of the default scene. In a file without scenes, every node that has no parent is a root.
std::vector<int> gltfRootNodes(const tinygltf::Model& gltf) {
    if (!gltf.scenes.empty()) {
        return gltfItem(gltf.scenes, std::max(gltf.defaultScene, 0), "scene").nodes;
    }

    std::set<int> children;
    for (const tinygltf::Node& node : gltf.nodes) {
        children.insert(node.children.begin(), node.children.end());
    }

    std::vector<int> roots;
    for (int node = 0; node < static_cast<int>(gltf.nodes.size()); ++node) {
        if (!children.contains(node)) {
            roots.push_back(node);
        }
    }
    return roots;
}

GltfPlacement localGltfPlacement(const tinygltf::Node& node) {
    constexpr std::size_t matrixSize = 16;
    if (node.matrix.size() == matrixSize) {
        return GltfPlacement::ofMatrix(node.matrix);
    }
    return GltfPlacement::compose(node.translation, node.rotation, node.scale);
}

/// The result is empty if the array is too short to have that row.
std::span<const double> gltfInstanceRow(const std::vector<double>& values, std::size_t row, std::size_t width) {
    if (values.size() < (row + 1) * width) {
        return {};
    }
    return std::span(values).subspan(row * width, width);
}

/// One attribute of a node's EXT_mesh_gpu_instancing. The result is empty if the node lacks it.
std::vector<double> readGltfInstanceAttribute(const tinygltf::Model& gltf, const tinygltf::Node& node, const char* name,
                                              std::size_t width) {
    const tinygltf::Value& attributes = gltfExtensionValue(node.extensions, "EXT_mesh_gpu_instancing", "attributes");
    if (!attributes.Has(name)) {
        return {};
    }
    const std::vector<float> values = readGltfFloats(gltf, attributes.Get(name).GetNumberAsInt(), width);
    return {values.begin(), values.end()};
}

/// Adds a transform for each instance of a node's mesh, or one if the node has no instances.
void addGltfCopies(const tinygltf::Model& gltf, const tinygltf::Node& node, const GltfPlacement& world,
                   std::vector<GltfPlacement>& copies) {
    const std::vector<double> translations = readGltfInstanceAttribute(gltf, node, "TRANSLATION", 3);
    const std::vector<double> rotations = readGltfInstanceAttribute(gltf, node, "ROTATION", 4);
    const std::vector<double> scales = readGltfInstanceAttribute(gltf, node, "SCALE", 3);

    const std::size_t instanceCount = std::max({translations.size() / 3, rotations.size() / 4, scales.size() / 3});
    const std::size_t copyCount = std::max<std::size_t>(instanceCount, 1);
    for (std::size_t copy = 0; copy < copyCount; ++copy) {
        const GltfPlacement local =
            GltfPlacement::compose(gltfInstanceRow(translations, copy, 3), gltfInstanceRow(rotations, copy, 4),
                                   gltfInstanceRow(scales, copy, 3));
        copies.push_back(world.after(local));
    }
}

void addGltfNodeToShapes(const tinygltf::Model& gltf, int index, PlacedGltfScene& scene) {
    const tinygltf::Node& node = gltfItem(gltf.nodes, index, "node");
    const bool isBent = !node.weights.empty() || (node.skin >= 0 && !gltf.skins.empty());
    GltfShape& shape = scene.shapes[{node.mesh, isBent ? index : -1}];

    // glTF ignores the node's transform for a skinned mesh.
    const GltfPlacement world = node.skin >= 0 ? GltfPlacement() : gltfItem(scene.worldOfNodes, index, "node");
    addGltfCopies(gltf, node, world, shape.copies);
    shape.nodes.resize(shape.copies.size(), index);
}

/// Whether an export has given this name to a level other than 0, below the node of its output.
bool isCoarserLevelName(const std::string& name, const std::string& output) {
    if (name.find("LOD") == std::string::npos) {
        return false;
    }
    constexpr int levelCount = 16;
    for (int level = 1; level < levelCount; ++level) {
        if (name == fmt::format("{}_LOD{}", output, level) || name == fmt::format("LOD{}_{}", level, output)) {
            return true;
        }
    }
    return false;
}

bool isColliderName(const std::string& name, const std::string& output) {
    const bool isForGodot = name.ends_with("-colonly") || name.ends_with("-convcolonly");
    return isForGodot || (name.starts_with("UCX_") && !output.starts_with("UCX_"));
}

/// Notes what kind of node it is otherwise.
bool isDrawnAtLevelZero(const std::string& name, const std::string& output, ImportNotes& notes) {
    if (isCoarserLevelName(name, output)) {
        notes.leftOut.insert("coarser levels of detail");
        return false;
    }
    if (isColliderName(name, output)) {
        notes.leftOut.insert("collision shapes");
        return false;
    }
    return true;
}

/// Walks the nodes breadth first. A file without nodes shows each of its meshes once, at the origin.
PlacedGltfScene placeGltfMeshes(const tinygltf::Model& gltf, const ImportOptions& options, ImportNotes& notes) {
    struct QueuedNode {
        int index;
        GltfPlacement parentTransform;
    };
    std::vector<QueuedNode> queue;
    for (const int root : gltfRootNodes(gltf)) {
        queue.push_back({root, GltfPlacement()});
    }

    // In another tool's file such names may mean anything.
    const bool goesByNames = gltf.asset.generator == "Kiln" && !options.keepsEveryNode;
    PlacedGltfScene scene{.worldOfNodes = std::vector<GltfPlacement>(gltf.nodes.size())};
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const QueuedNode queued = queue[next];
        const tinygltf::Node& node = gltfItem(gltf.nodes, queued.index, "node");
        if (queue.size() > gltf.nodes.size()) {
            throw FormatError("its nodes do not form a tree: one has two parents, or there is a cycle");
        }

        const GltfPlacement world = queued.parentTransform.after(localGltfPlacement(node));
        scene.worldOfNodes[static_cast<std::size_t>(queued.index)] = world;
        if (node.mesh >= 0) {
            addGltfNodeToShapes(gltf, queued.index, scene);
        }
        if (node.camera >= 0) {
            notes.leftOut.insert("cameras");
        }
        for (const int child : node.children) {
            if (!goesByNames || isDrawnAtLevelZero(gltfItem(gltf.nodes, child, "node").name, node.name, notes)) {
                queue.push_back({child, world});
            }
        }
    }

    if (gltf.nodes.empty()) {
        for (int mesh = 0; mesh < static_cast<int>(gltf.meshes.size()); ++mesh) {
            scene.shapes[{mesh, -1}] = {.copies = {GltfPlacement()}, .nodes = {mesh}};
        }
    }
    return scene;
}

// Primitives.

/// The vertex at each corner. A primitive without indices uses its vertices in order.
std::vector<std::uint32_t> readGltfCorners(const tinygltf::Model& gltf, const tinygltf::Primitive& primitive,
                                           std::size_t vertexCount) {
    if (primitive.indices < 0) {
        std::vector<std::uint32_t> inOrder(vertexCount);
        std::iota(inOrder.begin(), inOrder.end(), 0U);
        return inOrder;
    }

    std::vector<std::uint32_t> corners = readGltfIndices(gltf, primitive.indices);
    const auto largest = std::max_element(corners.begin(), corners.end());
    if (largest != corners.end() && *largest >= vertexCount) {
        throw FormatError("a primitive uses vertex " + std::to_string(*largest) + ", and has only " +
                          std::to_string(vertexCount));
    }
    return corners;
}

std::array<std::uint32_t, 3> triangleOfStripOrFan(const std::vector<std::uint32_t>& corners, int mode,
                                                  std::size_t triangle) {
    if (mode == TINYGLTF_MODE_TRIANGLE_FAN) {
        return {corners[triangle + 1], corners[triangle + 2], corners[0]};
    }
    // Every other triangle of a strip is flipped, so that all wind the same way.
    if (triangle % 2 == 1) {
        return {corners[triangle], corners[triangle + 2], corners[triangle + 1]};
    }
    return {corners[triangle], corners[triangle + 1], corners[triangle + 2]};
}

/// Returns three corners for each triangle. Strips and fans lose the triangles that repeat a vertex.
std::vector<std::uint32_t> gltfTriangleList(std::vector<std::uint32_t> corners, int mode) {
    if (mode == TINYGLTF_MODE_TRIANGLES) {
        if (corners.size() % 3 != 0) {
            throw FormatError("a primitive's " + std::to_string(corners.size()) +
                              " corners do not make whole triangles");
        }
        return corners;
    }

    std::vector<std::uint32_t> triangles;
    for (std::size_t triangle = 0; triangle + 2 < corners.size(); ++triangle) {
        const auto [a, b, c] = triangleOfStripOrFan(corners, mode, triangle);
        if (a != b && b != c && c != a) {
            triangles.insert(triangles.end(), {a, b, c});
        }
    }
    return triangles;
}

/// Throws FormatError if the file that holds a mesh's vertices is absent.
void expectGltfVertexBuffers(const tinygltf::Model& gltf) {
    for (const tinygltf::Mesh& mesh : gltf.meshes) {
        for (const tinygltf::Primitive& primitive : mesh.primitives) {
            if (!primitive.attributes.contains("POSITION")) {
                continue;
            }
            const int view = gltfItem(gltf.accessors, primitive.attributes.at("POSITION"), "accessor").bufferView;
            if (view >= 0) {
                bytesOfGltfView(gltf, view);
            }
        }
    }
}

/// A set that a texture needs and the primitive lacks is all zeros.
/// Returns whether there were any values to replace.
bool replaceNonFinite(std::vector<float>& values, float replacement) {
    bool hasReplaced = false;
    for (float& value : values) {
        if (!std::isfinite(value)) {
            value = replacement;
            hasReplaced = true;
        }
    }
    return hasReplaced;
}

std::string describeNonFinite(const std::string& attribute) { return "`" + attribute + "` is not always finite"; }

/// Throws FormatError if a triangle has a position that is not finite. The other vertices do not matter.
void expectFinitePositions(ImportedMesh& mesh) {
    const auto isFinite = [](float value) { return std::isfinite(value); };
    if (std::ranges::all_of(mesh.positions, isFinite)) {
        return;
    }
    for (const std::uint32_t vertex : mesh.indices) {
        if (!std::ranges::all_of(std::span(mesh.positions).subspan(std::size_t{vertex} * 3, 3), isFinite)) {
            throw FormatError("the position of a primitive's vertex " + std::to_string(vertex) +
                              " is not a finite number");
        }
    }
    replaceNonFinite(mesh.positions, 0);
}

void readGltfUvSets(const tinygltf::Model& gltf, const tinygltf::Primitive& primitive,
                    std::span<const GltfUvSource> sources, ImportedMesh& mesh, ImportNotes& notes) {
    const std::size_t vertexCount = mesh.positions.size() / 3;
    for (std::size_t set = 0; set < mostGltfUvSets; ++set) {
        const GltfUvSource source = set < sources.size() ? sources[set] : GltfUvSource{.texCoord = set};
        const std::string name = "TEXCOORD_" + std::to_string(source.texCoord);
        std::vector<float> uvs =
            readGltfVertexAttribute(gltf, primitive.attributes, name, 2, vertexCount, NonFinite::Keep);
        if (replaceNonFinite(uvs, 0)) {
            notes.add(ImportFlaw::UnusableUv, describeNonFinite(name));
        }
        for (std::size_t index = 0; index < uvs.size(); ++index) {
            const std::size_t axis = index % 2;
            uvs[index] = uvs[index] * source.scale[axis] + source.offset[axis];
        }

        if (set == 0) {
            mesh.uvs = std::move(uvs);
        } else if (!uvs.empty() || set < sources.size()) {
            mesh.furtherUvs.resize(set, std::vector<float>(vertexCount * 2));
            uvs.resize(vertexCount * 2);
            mesh.furtherUvs.back() = std::move(uvs);
        }
    }
}

/// Tangents are not noted, because a bake derives them again.
void noteUnreadGltfAttributes(const tinygltf::Primitive& primitive, ImportNotes& notes) {
    for (const auto& [name, accessor] : primitive.attributes) {
        const bool isUvSet = name.size() == std::strlen("TEXCOORD_0") && name >= "TEXCOORD_0" && name <= "TEXCOORD_7";
        const bool isSkin = name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
        const bool isShading = name == "NORMAL" || name == "TANGENT" || name == "COLOR_0";
        if (name != "POSITION" && !isUvSet && !isSkin && !isShading) {
            notes.leftOut.insert("the attribute " + name);
        }
    }
}

/// Builds the meshes, and notes on the way what it has to leave out.
class GltfMeshImporter {
public:
    GltfMeshImporter(const tinygltf::Model& gltf, const std::vector<GltfMaterial>& materials,
                     const ImportOptions& options, ImportNotes& notes)
        : gltf_(&gltf),
          materials_(&materials),
          options_(&options),
          notes_(&notes),
          scene_(placeGltfMeshes(gltf, options, notes)) {}

    std::vector<ImportedMesh> import() {
        std::vector<ImportedMesh> meshes;
        std::size_t shapeNumber = 0;
        for (const auto& [key, shape] : scene_.shapes) {
            const auto [meshIndex, bendingNode] = key;
            const tinygltf::Mesh& source = gltfItem(gltf_->meshes, meshIndex, "mesh");
            for (const tinygltf::Primitive& primitive : source.primitives) {
                if (!isImported(primitive)) {
                    continue;
                }
                ImportedMesh mesh = importTriangles(primitive);
                bend(primitive, source.weights, bendingNode, mesh);
                placeGltfMesh(shape.copies, options_->origin, mesh);
                mesh.shape = shapeNumber;
                mesh.nodes = shape.nodes;
                meshes.push_back(std::move(mesh));
            }
            ++shapeNumber;
        }
        return meshes;
    }

private:
    bool isImported(const tinygltf::Primitive& primitive) {
        const int mode = primitive.mode;
        const bool hasTriangles = mode == TINYGLTF_MODE_TRIANGLES || mode == TINYGLTF_MODE_TRIANGLE_STRIP ||
                                  mode == TINYGLTF_MODE_TRIANGLE_FAN;
        if (!hasTriangles) {
            notes_->leftOut.insert("points and lines");
            return false;
        }
        if (!primitive.targets.empty() && !options_->animation) {
            notes_->leftOut.insert("morph targets");
        }
        noteUnreadGltfAttributes(primitive, *notes_);
        return primitive.attributes.contains("POSITION");
    }

    ImportedMesh importTriangles(const tinygltf::Primitive& primitive) const {
        ImportedMesh mesh;
        mesh.material = primitive.material;
        mesh.positions = readGltfFloats(*gltf_, primitive.attributes.at("POSITION"), 3, NonFinite::Keep);
        const std::size_t vertexCount = mesh.positions.size() / 3;
        mesh.normals = readGltfVertexAttribute(*gltf_, primitive.attributes, "NORMAL", 3, vertexCount, NonFinite::Keep);
        if (replaceNonFinite(mesh.normals, 0)) {
            mesh.normals.clear();
            notes_->add(ImportFlaw::UnusableNormal, describeNonFinite("NORMAL"));
        }
        mesh.colors = readGltfVertexAttribute(*gltf_, primitive.attributes, "COLOR_0", 4, vertexCount, NonFinite::Keep);
        if (replaceNonFinite(mesh.colors, 1)) {
            notes_->add(ImportFlaw::UnusableColor, describeNonFinite("COLOR_0"));
        }

        std::span<const GltfUvSource> uvSources;
        if (primitive.material >= 0) {
            uvSources = gltfItem(*materials_, primitive.material, "material").uvSources;
        }
        readGltfUvSets(*gltf_, primitive, uvSources, mesh, *notes_);

        mesh.indices = gltfTriangleList(readGltfCorners(*gltf_, primitive, vertexCount), primitive.mode);
        expectFinitePositions(mesh);
        return mesh;
    }

    void bend(const tinygltf::Primitive& primitive, const std::vector<double>& meshWeights, int nodeIndex,
              ImportedMesh& mesh) const {
        if (nodeIndex < 0) {
            morphGltfMesh(*gltf_, primitive, meshWeights, mesh);
            return;
        }
        const tinygltf::Node& node = gltfItem(gltf_->nodes, nodeIndex, "node");
        morphGltfMesh(*gltf_, primitive, node.weights.empty() ? meshWeights : node.weights, mesh);
        if (node.skin >= 0 && !gltf_->skins.empty()) {
            skinGltfMesh(*gltf_, primitive, node.skin, scene_.worldOfNodes, mesh);
        }
    }

    const tinygltf::Model* gltf_;
    const std::vector<GltfMaterial>* materials_;
    const ImportOptions* options_;
    ImportNotes* notes_;
    PlacedGltfScene scene_;
};

}  // namespace

ImportedModel readGltf(std::span<const std::byte> file, const Companions& companions, const ImportOptions& options) {
    ImportedModel model;
    tinygltf::Model gltf = parseGltf(file, companions, options, model.notes);
    if (options.animation) {
        poseGltfNodes(gltf, options.time);
    }

    std::vector<GltfMaterial> materials = importGltfMaterials(gltf, companions, model.notes);
    model.meshes = GltfMeshImporter(gltf, materials, options, model.notes).import();
    for (GltfMaterial& material : materials) {
        model.materials.push_back(std::move(material.imported));
    }
    return model;
}

std::vector<std::string> scanGltf(std::span<const std::byte> file, const Companions& companions) {
    ImportNotes ignoredNotes;
    const tinygltf::Model gltf = parseGltf(file, companions, /*options=*/{}, ignoredNotes);
    expectGltfVertexBuffers(gltf);

    std::vector<std::string> names;
    names.reserve(gltf.materials.size());
    for (const GltfMaterial& material : importGltfMaterials(gltf, companions, ignoredNotes)) {
        names.push_back(material.imported.values.name);
    }
    return names;
}

}  // namespace kiln::formats
