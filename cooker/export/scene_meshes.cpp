#include "export/scene_meshes.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "common/imported_model.h"
#include "ops/mesh/select.h"

namespace kiln::exports {
namespace {

/// The column's components side by side, row after row.
std::vector<float> interleavedFloats(const Column& column) {
    const std::size_t width = column.width();
    std::vector<float> values(column.size() * width);
    for (std::size_t component = 0; component < width; ++component) {
        const std::span<const float> source = column.floats(component);
        for (std::size_t row = 0; row < source.size(); ++row) {
            values[row * width + component] = source[row];
        }
    }
    return values;
}

/// Normals or tangents. A sequence rounds them, so they get unit length again, and a tangent's sign becomes 1 or -1.
std::vector<float> interleavedDirections(const Column& column) {
    const std::size_t width = column.width();
    std::vector<float> values = interleavedFloats(column);
    for (std::size_t first = 0; first < values.size(); first += width) {
        float* vector = &values[first];
        const vec3 unit = normalizeOr({vector[0], vector[1], vector[2]}, {0, 1, 0});
        vector[0] = unit.x;
        vector[1] = unit.y;
        vector[2] = unit.z;
        if (width == 4) {
            vector[3] = vector[3] < 0 ? -1.0F : 1.0F;
        }
    }
    return values;
}

/// glTF allows vertex colours only from 0 to 1.
std::vector<float> interleavedColors(const Column& column) {
    std::vector<float> values = interleavedFloats(column);
    for (float& value : values) {
        value = std::clamp(value, 0.0F, 1.0F);
    }
    return values;
}

/// The triangles of each material slot, over only their own vertices.
std::map<std::uint16_t, Mesh> splitByMaterialSlot(const Mesh& mesh) {
    std::map<std::uint16_t, std::vector<std::uint32_t>> trianglesBySlot;
    for (std::uint32_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
        trianglesBySlot[mesh.materialOf(triangle)].push_back(triangle);
    }

    std::map<std::uint16_t, Mesh> parts;
    for (const auto& [slot, triangles] : trianglesBySlot) {
        parts[slot] = withoutUnusedVertices(withTriangles(mesh, triangles));
    }
    return parts;
}

runtime::Material materialValuesOf(const MaterialRef& material) {
    return material.imported ? material.imported->values : runtime::Material();
}

bool usesAnyTexture(const runtime::Material& material) {
    return material.colorTexture || material.metallicRoughnessTexture || material.normalTexture ||
           material.occlusionTexture || material.emissionTexture;
}

/// The attributes that a morph target can change.
formats::SceneAttributes morphableAttributes(const Attributes& vertices) {
    formats::SceneAttributes attributes;
    attributes["POSITION"] = interleavedFloats(vertices.at("position"));
    if (vertices.has("normal")) {
        attributes["NORMAL"] = interleavedDirections(vertices.at("normal"));
    }
    return attributes;
}

/// With `dropUnused`, the UVs and tangents that the material does not use are left out.
formats::SceneAttributes gltfAttributes(const Attributes& vertices, const runtime::Material& material,
                                        bool dropUnused) {
    formats::SceneAttributes attributes = morphableAttributes(vertices);

    const bool hasTangents =
        vertices.has("normal") && vertices.has("tangent") && vertices.at("tangent").type == Type::Vec4;
    const bool wantsTangents = !dropUnused || material.normalTexture.has_value();
    if (hasTangents && wantsTangents) {
        attributes["TANGENT"] = interleavedDirections(vertices.at("tangent"));
    }

    // glTF allows a second set of UVs only beside a first.
    const bool hasSecondUvs = vertices.has("second uv");
    const bool needsUvs = usesAnyTexture(material) || hasSecondUvs;
    const bool keepsUnusedUvs = vertices.has("uv") && !dropUnused;
    if (needsUvs || keepsUnusedUvs) {
        attributes["TEXCOORD_0"] = interleavedFloats(vertices.get("uv"));
    }
    if (hasSecondUvs) {
        attributes["TEXCOORD_1"] = interleavedFloats(vertices.at("second uv"));
    }

    if (vertices.has("color")) {
        attributes["COLOR_0"] = interleavedColors(vertices.at("color"));
    }
    return attributes;
}

/// Adds a form to each primitive as a morph target, which holds the differences from the primitive's own values.
void addMorphTargets(formats::SceneMesh& primitives, const Mesh& form) {
    std::size_t primitiveIndex = 0;
    for (const auto& [slot, part] : splitByMaterialSlot(form)) {
        formats::ScenePrimitive& primitive = primitives[primitiveIndex];
        formats::SceneAttributes target = morphableAttributes(part.vertices);
        for (auto& [name, values] : target) {
            const std::vector<float>& base = primitive.attributes.at(name);
            for (std::size_t index = 0; index < values.size(); ++index) {
                values[index] -= base[index];
            }
        }
        primitive.targets.push_back(std::move(target));
        ++primitiveIndex;
    }
}

std::size_t primitiveVertexCount(const formats::ScenePrimitive& primitive) {
    return primitive.attributes.at("POSITION").size() / 3;
}

void remapVertexValues(std::vector<float>& values, std::size_t width, const std::vector<std::uint32_t>& remap,
                       std::size_t newCount) {
    meshopt_remapVertexBuffer(values.data(), values.data(), remap.size(), width * sizeof(float), remap.data());
    values.resize(newCount * width);
}

/// Moves each vertex to the index that `remap` gives it, which leaves `newCount` vertices.
void remapPrimitive(formats::ScenePrimitive& primitive, const std::vector<std::uint32_t>& remap, std::size_t newCount) {
    std::vector<std::uint32_t>& indices = primitive.indices;
    meshopt_remapIndexBuffer(indices.data(), indices.data(), indices.size(), remap.data());
    for (auto& [name, values] : primitive.attributes) {
        remapVertexValues(values, formats::widthOfAttribute(name), remap, newCount);
    }
    for (formats::SceneAttributes& target : primitive.targets) {
        for (auto& [name, values] : target) {
            remapVertexValues(values, /*width=*/3, remap, newCount);
        }
    }
}

/// The whole numbers that a quantized file stores for an attribute. Positions and UVs are whole numbers already.
std::vector<float> asStoredIntegers(const std::string& attribute, std::vector<float> values) {
    float stepsPerUnit = 1;
    if (attribute == "COLOR_0") {
        stepsPerUnit = UINT8_MAX;
    } else if (attribute == "NORMAL" || attribute == "TANGENT") {
        stepsPerUnit = INT8_MAX;
    }

    // Adding zero turns -0 into 0, so that equal numbers have equal bytes.
    for (float& value : values) {
        value = std::round(value * stepsPerUnit) + 0.0F;
    }
    return values;
}

/// Joins the vertices that are equal once they are quantized.
void weldQuantizedVertices(formats::ScenePrimitive& primitive) {
    std::vector<std::vector<float>> storedValues;
    storedValues.reserve(primitive.attributes.size());
    std::vector<meshopt_Stream> streams;
    for (const auto& [name, values] : primitive.attributes) {
        storedValues.push_back(asStoredIntegers(name, values));
        const std::size_t vertexBytes = formats::widthOfAttribute(name) * sizeof(float);
        streams.push_back({.data = storedValues.back().data(), .size = vertexBytes, .stride = vertexBytes});
    }

    const std::vector<std::uint32_t>& indices = primitive.indices;
    std::vector<std::uint32_t> remap(primitiveVertexCount(primitive));
    const std::size_t weldedCount = meshopt_generateVertexRemapMulti(remap.data(), indices.data(), indices.size(),
                                                                     remap.size(), streams.data(), streams.size());
    remapPrimitive(primitive, remap, weldedCount);
}

/// Puts the triangles and vertices into the order that compresses best.
void orderForCompression(formats::ScenePrimitive& primitive) {
    std::vector<std::uint32_t>& indices = primitive.indices;
    const std::size_t vertexCount = primitiveVertexCount(primitive);
    meshopt_optimizeVertexCacheStrip(indices.data(), indices.data(), indices.size(), vertexCount);

    std::vector<std::uint32_t> remap(vertexCount);
    const std::size_t usedCount =
        meshopt_optimizeVertexFetchRemap(remap.data(), indices.data(), indices.size(), vertexCount);
    remapPrimitive(primitive, remap, usedCount);
}

/// Replaces each vector of `width` components with its whole number of steps from `origin`.
void snapToSteps(std::vector<float>& values, int width, vec3 origin, vec3 step) {
    for (std::size_t index = 0; index < values.size(); ++index) {
        const auto axis = static_cast<int>(index % static_cast<std::size_t>(width));
        const float steps = (values[index] - origin[axis]) / step[axis];
        // Adding zero turns -0 into 0.
        values[index] = std::round(steps) + 0.0F;
    }
}

float largestCodeOf(std::size_t bits) { return static_cast<float>((1U << bits) - 1); }

/// Reads an asset's textures for a scene, and keeps their bytes valid for as long as the scene lives.
struct SceneTextureReader {
    runtime::Asset asset;
    std::vector<runtime::FileBytes> openFiles;

    std::span<const std::byte> operator()(const runtime::Blob& blob) {
        const auto file = asset.file(blob);
        if (!file) {
            throw std::runtime_error(file.error().message);
        }
        openFiles.push_back(*file);
        return openFiles.back().bytes;
    }
};

}  // namespace

formats::Scene sceneFor(const Job& job) {
    formats::Scene scene;
    scene.texture = SceneTextureReader{.asset = *job.asset};
    scene.isCompressed = job.flag("compress");
    scene.isQuantized = scene.isCompressed || job.flag("quantize");
    return scene;
}

SceneMeshes::SceneMeshes(formats::Scene& scene, const Job& job) : scene_(&scene), job_(&job) {}

void SceneMeshes::includeInUvRange(const Mesh& mesh) {
    if (!scene_->isQuantized) {
        return;
    }

    std::vector<bool> slotIsTextured;
    slotIsTextured.reserve(mesh.materials.size());
    for (const MaterialRef& material : mesh.materials) {
        slotIsTextured.push_back(usesAnyTexture(materialValuesOf(material)));
    }

    const Column uvColumn = mesh.vertices.get("uv");
    const auto uvs = view<2>(uvColumn);
    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        if (slotIsTextured[mesh.materialOf(corner / 3)]) {
            const vec2 uv = uvs[mesh.indices[corner]];
            uvRange_.add(vec3(uv, 0));
        }
    }
}

vec3 SceneMeshes::uvStep() const {
    // A format that does not quantize has no `uv_bits`, which then reads as 0.
    const std::size_t bits = std::max<std::size_t>(job_->number("uv_bits"), 1);
    constexpr float minExtent = 1e-6F;
    return glm::max(uvRange_.size(), minExtent) / largestCodeOf(bits);
}

std::optional<std::uint32_t> SceneMeshes::materialFor(const MaterialRef& material) {
    if (!material.imported) {
        return std::nullopt;
    }

    const std::string key = material.name + "/" + material.imported->identity;
    if (!materialIndices_.contains(key)) {
        materialIndices_[key] = static_cast<std::uint32_t>(scene_->materials.size());
        scene_->materials.push_back(material.imported->values);
        scene_->materials.back().name = material.name.empty() ? "default" : material.name;

        const vec3 step = uvStep();
        scene_->uvTransforms.push_back({uvRange_.min.x, uvRange_.min.y, step.x, step.y});
    }
    return materialIndices_.at(key);
}

Pose SceneMeshes::unpackingOf(const std::vector<MeshPtr>& forms) const {
    Box box;
    for (const MeshPtr& form : forms) {
        box.add(boundsOf(form->vertices.at("position")));
    }
    constexpr float minExtent = 1e-6F;
    const vec3 size = box.size();
    const float extent = std::max({size.x, size.y, size.z, minExtent});

    // A morph target's offsets need a bit for their sign.
    const std::size_t maxBits = forms.size() > 1 ? 15 : 16;
    const std::size_t bits = std::min(job_->number("position_bits"), maxBits);
    return {.translation = box.min, .scale = vec3(extent / largestCodeOf(bits))};
}

void SceneMeshes::quantize(formats::ScenePrimitive& primitive, const Pose& unpack) const {
    snapToSteps(primitive.attributes.at("POSITION"), /*width=*/3, unpack.translation, unpack.scale);
    for (formats::SceneAttributes& target : primitive.targets) {
        snapToSteps(target.at("POSITION"), /*width=*/3, /*origin=*/vec3(0), unpack.scale);
    }
    if (primitive.attributes.contains("TEXCOORD_0")) {
        snapToSteps(primitive.attributes.at("TEXCOORD_0"), /*width=*/2, uvRange_.min, uvStep());
    }

    // Vertices that are equal at rest may move apart in a morph target.
    if (primitive.targets.empty()) {
        weldQuantizedVertices(primitive);
    }
    orderForCompression(primitive);
}

formats::SceneMesh SceneMeshes::primitivesOf(const Mesh& mesh) {
    formats::SceneMesh primitives;
    for (const auto& [slot, part] : splitByMaterialSlot(mesh)) {
        const MaterialRef& material = part.materials[slot];
        formats::ScenePrimitive primitive;
        primitive.attributes =
            gltfAttributes(part.vertices, materialValuesOf(material), /*dropUnused=*/scene_->isQuantized);
        primitive.indices.assign(part.indices.begin(), part.indices.end());
        primitive.material = materialFor(material);
        primitives.push_back(std::move(primitive));
    }
    return primitives;
}

const SceneMeshes::Added& SceneMeshes::add(const std::vector<MeshPtr>& forms) {
    const auto known = added_.find(forms);
    if (known != added_.end()) {
        return known->second;
    }

    // Each form has its own vertices, and its animation key has a weight for every form.
    constexpr double bytesPerVertex = 100;
    constexpr double bytesPerWeight = 16;
    const auto formCount = static_cast<double>(forms.size());
    const auto vertexCount = static_cast<double>(forms[0]->vertices.size);
    expectMemory(formCount * (bytesPerVertex * vertexCount + bytesPerWeight * formCount));

    formats::SceneMesh primitives = primitivesOf(*forms[0]);
    for (std::size_t form = 1; form < forms.size(); ++form) {
        addMorphTargets(primitives, *forms[form]);
    }

    Added added{.index = scene_->meshes.size()};
    if (scene_->isQuantized) {
        added.unpack = unpackingOf(forms);
        for (formats::ScenePrimitive& primitive : primitives) {
            quantize(primitive, added.unpack);
        }
    }
    scene_->meshes.push_back(std::move(primitives));
    added_[forms] = added;
    return added_.at(forms);
}

}  // namespace kiln::exports
