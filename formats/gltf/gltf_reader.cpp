#include "gltf/gltf_reader.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "gltf/gltf_document.h"
#include "image/image_file.h"
#include "kiln/runtime/frame.h"
#include "runtime/bytes.h"
#include "runtime/placement.h"

namespace kiln::formats {
namespace {

using runtime::Transform;

template <std::size_t Size, class Number>
std::array<float, Size> rowOr(const std::vector<Number>& values, std::size_t row, std::array<float, Size> fallback) {
    for (std::size_t at = 0; at < Size && values.size() >= (row + 1) * Size; ++at) {
        fallback[at] = static_cast<float>(values[row * Size + at]);
    }
    return fallback;
}

/// A null value unless the extension is there and has that key.
const tinygltf::Value& valueIn(const tinygltf::ExtensionMap& extensions, const char* extension, const char* key) {
    static const tinygltf::Value none;
    const auto found = extensions.find(extension);
    return found != extensions.end() && found->second.Has(key) ? found->second.Get(key) : none;
}

float numberOr(const tinygltf::Value& value, float fallback) {
    return value.IsNumber() ? static_cast<float>(value.GetNumberAsDouble()) : fallback;
}

std::string nameOf(const tinygltf::Material& material, std::size_t index) {
    return material.name.empty() ? "material_" + std::to_string(index) : material.name;
}

std::vector<std::uint32_t> trianglesOf(std::vector<std::uint32_t> corners, int mode) {
    if (mode == TINYGLTF_MODE_TRIANGLES) {
        if (corners.size() % 3 != 0) {
            throw FormatError("a primitive's " + std::to_string(corners.size()) +
                              " corners do not make whole triangles");
        }
        return corners;
    }
    std::vector<std::uint32_t> triangles;
    for (std::size_t at = 0; at + 2 < corners.size(); ++at) {
        const auto [a, b, c] = mode == TINYGLTF_MODE_TRIANGLE_FAN
                                   ? std::array{corners[at + 1], corners[at + 2], corners[0]}
                                   : std::array{corners[at], corners[at + 1 + at % 2], corners[at + 2 - at % 2]};
        if (a != b && b != c && c != a) {
            triangles.insert(triangles.end(), {a, b, c});
        }
    }
    return triangles;
}

class SceneReader {
public:
    explicit SceneReader(const GltfDocument& document) : document_(&document), gltf_(&document.model) {}

    ImportedModel read() {
        for (const tinygltf::Material& material : gltf_->materials) {
            model_.materials.push_back(convert(material));
        }
        for (const auto& [index, placements] : placeMeshes()) {
            for (const tinygltf::Primitive& primitive : GltfDocument::item(gltf_->meshes, index, "mesh").primitives) {
                addPrimitive(primitive, placements);
            }
        }
        note(!gltf_->animations.empty(), "animations");
        note(!gltf_->skins.empty(), "skins");
        for (const std::string& extension : gltf_->extensionsUsed) {
            note(extension.starts_with("KHR_materials_") && extension != "KHR_materials_emissive_strength", extension);
        }
        model_.leftOut.assign(leftOut_.begin(), leftOut_.end());
        return std::move(model_);
    }

private:
    void note(bool isLeftOut, const std::string& what) {
        if (isLeftOut) {
            leftOut_.insert(what);
        }
    }

    template <class Info>
    void addTexture(const char* key, const Info& info, int uvSet, ImportedMaterial& material) {
        if (info.index < 0) {
            return;
        }
        const int source = GltfDocument::item(gltf_->textures, info.index, "texture").source;
        note(source < 0, "textures that are neither PNG nor JPEG");
        note(info.texCoord != uvSet, "textures on a second UV set");
        if (source >= 0 && info.texCoord == uvSet) {
            const auto bytes = std::as_bytes(std::span(GltfDocument::item(gltf_->images, source, "image").image));
            try {
                pixelCountOf(bytes);
            } catch (const FormatError& error) {
                throw FormatError("image " + std::to_string(source) + ": " + error.what());
            }
            material.textures[key] = runtime::textOf(bytes);
        }
    }

    ImportedMaterial convert(const tinygltf::Material& source) {
        const auto& pbr = source.pbrMetallicRoughness;
        const auto unit = [](double value) { return static_cast<float>(std::clamp(value, 0.0, 1.0)); };
        const float strength = std::clamp(
            numberOr(valueIn(source.extensions, "KHR_materials_emissive_strength", "emissiveStrength"), 1), 0.0F, 1e6F);
        ImportedMaterial material{
            {.name = nameOf(source, model_.materials.size()),
             .color = rowOr<4>(pbr.baseColorFactor, 0, {1, 1, 1, 1}),
             .metallic = unit(pbr.metallicFactor),
             .roughness = unit(pbr.roughnessFactor),
             .emission = rowOr<3>(source.emissiveFactor, 0, {}),
             .blend = source.alphaMode == "MASK"    ? runtime::Blend::Mask
                      : source.alphaMode == "BLEND" ? runtime::Blend::Alpha
                                                    : runtime::Blend::Opaque,
             .cutoff = unit(source.alphaCutoff),
             .doubleSided = source.doubleSided,
             .normalScale = static_cast<float>(std::clamp(source.normalTexture.scale, -1e6, 1e6))}};
        std::ranges::transform(material.values.color, material.values.color.begin(), unit);
        std::ranges::transform(material.values.emission, material.values.emission.begin(),
                               [&](float value) { return unit(value) * strength; });
        const int uvSet = pbr.baseColorTexture.texCoord;
        addTexture("color_texture", pbr.baseColorTexture, uvSet, material);
        addTexture("metallic_roughness_texture", pbr.metallicRoughnessTexture, uvSet, material);
        addTexture("normal_texture", source.normalTexture, uvSet, material);
        addTexture("occlusion_texture", source.occlusionTexture, uvSet, material);
        addTexture("emission_texture", source.emissiveTexture, uvSet, material);
        material.identify();
        return material;
    }

    std::vector<int> roots() const {
        if (!gltf_->scenes.empty()) {
            return GltfDocument::item(gltf_->scenes, std::max(gltf_->defaultScene, 0), "scene").nodes;
        }
        std::set<int> parentless;
        std::generate_n(std::inserter(parentless, parentless.end()), gltf_->nodes.size(),
                        [next = 0]() mutable { return next++; });
        for (const tinygltf::Node& node : gltf_->nodes) {
            std::ranges::for_each(node.children, [&](int child) { parentless.erase(child); });
        }
        return {parentless.begin(), parentless.end()};
    }

    static Transform transformOf(const tinygltf::Node& node) {
        if (node.matrix.size() != 16) {
            return runtime::compose(rowOr<3>(node.translation, 0, {}), rowOr<4>(node.rotation, 0, {0, 0, 0, 1}),
                                    rowOr<3>(node.scale, 0, {1, 1, 1}));
        }
        Transform transform{};
        for (std::size_t at = 0; at < transform.size(); ++at) {
            transform[at] = static_cast<float>(node.matrix[at / 3 * 4 + at % 3]);
        }
        return transform;
    }

    void addCopies(const tinygltf::Node& node, const Transform& world, std::vector<Transform>& placements) const {
        const tinygltf::Value& attributes = valueIn(node.extensions, "EXT_mesh_gpu_instancing", "attributes");
        const auto column = [&](const char* name, std::size_t width) {
            return attributes.Has(name) ? document_->floats(attributes.Get(name).GetNumberAsInt(), width)
                                        : std::vector<float>();
        };
        const auto moves = column("TRANSLATION", 3);
        const auto turns = column("ROTATION", 4);
        const auto scales = column("SCALE", 3);
        for (std::size_t copy = 0;
             copy < std::max({moves.size() / 3, turns.size() / 4, scales.size() / 3, std::size_t{1}}); ++copy) {
            placements.push_back(runtime::multiply(
                world, runtime::compose(rowOr<3>(moves, copy, {}), rowOr<4>(turns, copy, {0, 0, 0, 1}),
                                        rowOr<3>(scales, copy, {1, 1, 1}))));
        }
    }

    std::map<int, std::vector<Transform>> placeMeshes() const {
        const Transform identity = runtime::Placement().transform;
        std::map<int, std::vector<Transform>> placements;
        std::vector<std::pair<int, Transform>> queue;
        std::ranges::for_each(roots(), [&](int root) { queue.emplace_back(root, identity); });
        for (std::size_t next = 0; next < queue.size(); ++next) {
            const tinygltf::Node& node = GltfDocument::item(gltf_->nodes, queue[next].first, "node");
            if (queue.size() > gltf_->nodes.size()) {
                throw FormatError("its nodes do not form a tree: one has two parents, or there is a cycle");
            }
            const Transform world = runtime::multiply(queue[next].second, transformOf(node));
            if (node.mesh >= 0) {
                addCopies(node, node.skin >= 0 ? identity : world, placements[node.mesh]);
            }
            std::ranges::for_each(node.children, [&](int child) { queue.emplace_back(child, world); });
        }
        for (int mesh = 0; gltf_->nodes.empty() && mesh < static_cast<int>(gltf_->meshes.size()); ++mesh) {
            placements[mesh] = {identity};
        }
        return placements;
    }

    /// Bakes the base colour's texture transform into the UVs, which is how quantised UVs get their range back.
    void transformUvs(const tinygltf::TextureInfo& info, std::vector<float>& uvs) {
        const auto part = [&](const char* key, std::size_t axis, float fallback) {
            const tinygltf::Value& pair = valueIn(info.extensions, "KHR_texture_transform", key);
            return pair.ArrayLen() == 2 ? numberOr(pair.Get(static_cast<int>(axis)), fallback) : fallback;
        };
        note(numberOr(valueIn(info.extensions, "KHR_texture_transform", "rotation"), 0) != 0,
             "the rotation of textures");
        const std::array scale{part("scale", 0, 1), part("scale", 1, 1)};
        const std::array offset{part("offset", 0, 0), part("offset", 1, 0)};
        for (std::size_t at = 0; at < uvs.size(); ++at) {
            uvs[at] = uvs[at] * scale[at % 2] + offset[at % 2];
        }
    }

    void addPrimitive(const tinygltf::Primitive& primitive, const std::vector<Transform>& placements) {
        const bool hasTriangles =
            primitive.mode >= TINYGLTF_MODE_TRIANGLES && primitive.mode <= TINYGLTF_MODE_TRIANGLE_FAN;
        note(!hasTriangles, "points and lines");
        note(!primitive.targets.empty(), "morph targets");
        if (!hasTriangles || !primitive.attributes.contains("POSITION")) {
            return;
        }
        ImportedMesh mesh{.positions = document_->floats(primitive.attributes.at("POSITION"), 3),
                          .material = primitive.material,
                          .placements = placements};
        const std::size_t count = mesh.positions.size() / 3;
        const auto attribute = [&](const std::string& name, std::size_t width) {
            auto values = primitive.attributes.contains(name) ? document_->floats(primitive.attributes.at(name), width)
                                                              : std::vector<float>();
            if (!values.empty() && values.size() != count * width) {
                throw FormatError("a primitive has " + std::to_string(count) + " positions, but another number of " +
                                  name);
            }
            return values;
        };
        const tinygltf::TextureInfo texture = primitive.material < 0
                                                  ? tinygltf::TextureInfo()
                                                  : GltfDocument::item(gltf_->materials, primitive.material, "material")
                                                        .pbrMetallicRoughness.baseColorTexture;
        mesh.normals = attribute("NORMAL", 3);
        mesh.colors = attribute("COLOR_0", 4);
        mesh.uvs = attribute("TEXCOORD_" + std::to_string(texture.texCoord), 2);
        transformUvs(texture, mesh.uvs);
        std::vector<std::uint32_t> corners =
            primitive.indices >= 0 ? document_->indices(primitive.indices) : std::vector<std::uint32_t>(count);
        if (primitive.indices < 0) {
            std::iota(corners.begin(), corners.end(), 0U);
        } else if (!corners.empty() && std::ranges::max(corners) >= count) {
            throw FormatError("a primitive uses vertex " + std::to_string(std::ranges::max(corners)) +
                              ", and has only " + std::to_string(count));
        }
        mesh.indices = trianglesOf(std::move(corners), primitive.mode);
        model_.meshes.push_back(std::move(mesh));
    }

    const GltfDocument* document_;
    const tinygltf::Model* gltf_;
    ImportedModel model_;
    std::set<std::string> leftOut_;
};

}  // namespace

ImportedModel readGltf(std::span<const std::byte> file, const Companions& companions) {
    const GltfDocument document(file, companions);
    return SceneReader(document).read();
}

std::vector<std::string> scanGltf(std::span<const std::byte> file, const Companions& companions) {
    const GltfDocument document(file, companions);
    std::vector<std::string> names;
    names.reserve(document.model.materials.size());
    for (const tinygltf::Material& material : document.model.materials) {
        names.push_back(nameOf(material, names.size()));
    }
    return names;
}

}  // namespace kiln::formats
