#include "export/scene_meshes.h"

#include <fmt/core.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <cmath>

#include "common/imported_model.h"
#include "gltf/cooked_glb.h"
#include "ops/mesh/hubs.h"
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

/// glTF allows vertex colours only from 0 to 1. The rounding of a sequence may take them a little beyond, and anything
/// more sets `wasCut`.
std::vector<float> colorsWithinUnitRange(const Column& column, bool& wasCut) {
    constexpr float tolerance = 1.0F / 255;
    std::vector<float> colors = interleavedFloats(column);
    for (float& value : colors) {
        wasCut = wasCut || value < -tolerance || value > 1 + tolerance;
        value = std::clamp(value, 0.0F, 1.0F);
    }
    return colors;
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
           material.occlusionTexture || material.emissionTexture || !material.extensionTextures.empty();
}

/// Only a texture's transform can take quantized UVs back. An engine's own shader would not apply it, and a texture
/// that has a transform or other UVs has no room for it.
bool canRestoreQuantizedUvs(const runtime::Material& material) {
    for (const runtime::TextureSampling& sampling : material.samplings) {
        if (sampling.uvSet != 0 || sampling.movesUvs()) {
            return false;
        }
    }
    return usesAnyTexture(material) && material.shader.empty() && material.extensionTextures.empty();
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

/// glTF has no 32-bit integers on vertices, so they become floats. Returns nothing if a float cannot hold one.
std::optional<std::vector<float>> integersAsExactFloats(const Column& column) {
    std::vector<float> values;
    values.reserve(column.size());
    for (const std::uint32_t word : column.components[0]) {
        const auto number = static_cast<std::int32_t>(word);
        values.push_back(static_cast<float>(number));
        if (static_cast<std::int64_t>(values.back()) != number) {
            return std::nullopt;
        }
    }
    return values;
}

std::string keyOfSceneMaterial(const MaterialRef& material) {
    return material.name + "/" + material.imported->identity;
}

/// A morph target holds the differences from the primitive's own values.
void addMorphTarget(formats::SceneAttributes target, formats::ScenePrimitive& primitive) {
    std::erase_if(target, [&](const auto& entry) { return !primitive.attributes.contains(entry.first); });
    for (auto& [name, values] : target) {
        const std::vector<float>& base = primitive.attributes.at(name);
        for (std::size_t index = 0; index < values.size(); ++index) {
            values[index] -= base[index];
        }
    }
    primitive.targets.push_back(std::move(target));
}

void addTintTargets(formats::ScenePrimitive& primitive) {
    constexpr std::size_t channels = 4;
    const std::vector<float> white(primitive.vertexCount() * channels, 1);
    const std::vector<float> colors = primitive.attributes.try_emplace("COLOR_0", white).first->second;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        // Some readers take a target only if it has positions.
        formats::SceneAttributes target{{"POSITION", primitive.attributes.at("POSITION")}, {"COLOR_0", colors}};
        for (std::size_t index = channel; index < colors.size(); index += channels) {
            target["COLOR_0"][index] = 0;
        }
        addMorphTarget(std::move(target), primitive);
    }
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
        remapVertexValues(values, values.size() / remap.size(), remap, newCount);
    }
    for (formats::SceneAttributes& target : primitive.targets) {
        for (auto& [name, values] : target) {
            remapVertexValues(values, values.size() / remap.size(), remap, newCount);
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
void weldQuantizedVertices(const formats::Scene& scene, formats::ScenePrimitive& primitive) {
    // meshoptimizer compares at most 16 streams.
    constexpr std::size_t maxStreams = 16;
    if (primitive.attributes.size() > maxStreams) {
        return;
    }

    std::vector<std::vector<float>> storedValues;
    storedValues.reserve(primitive.attributes.size());
    std::vector<meshopt_Stream> streams;
    for (const auto& [name, values] : primitive.attributes) {
        storedValues.push_back(formats::staysFloats(scene, primitive, name) ? values : asStoredIntegers(name, values));
        const std::size_t vertexBytes = values.size() / primitive.vertexCount() * sizeof(float);
        streams.push_back({.data = storedValues.back().data(), .size = vertexBytes, .stride = vertexBytes});
    }

    const std::vector<std::uint32_t>& indices = primitive.indices;
    std::vector<std::uint32_t> remap(primitive.vertexCount());
    const std::size_t weldedCount = meshopt_generateVertexRemapMulti(remap.data(), indices.data(), indices.size(),
                                                                     remap.size(), streams.data(), streams.size());
    remapPrimitive(primitive, remap, weldedCount);
}

/// Puts the triangles and vertices into the order that compresses best.
void orderForCompression(formats::ScenePrimitive& primitive) {
    std::vector<std::uint32_t>& indices = primitive.indices;
    const std::size_t vertexCount = primitive.vertexCount();
    // The strip order takes quadratic time around a vertex with very many triangles.
    if (!hasHubs(indices, vertexCount)) {
        meshopt_optimizeVertexCacheStrip(indices.data(), indices.data(), indices.size(), vertexCount);
    }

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

/// The offset and step of quantized UVs that stay within a quarter of a texel, or nothing if 16 bits are too few.
std::optional<std::array<float, 4>> uvTransformFor(const Box& range, std::size_t textureSide, std::size_t minBits) {
    // Textures get swapped for larger ones, so none counts as smaller than 1,024 texels at the default of 12 bits.
    const std::size_t texels = std::max(textureSide, std::size_t{1} << (minBits - 2));
    const float maxStep = 0.5F / static_cast<float>(texels);

    constexpr std::size_t maxBits = 16;
    constexpr float minExtent = 1e-6F;
    for (std::size_t bits = minBits; bits <= maxBits; ++bits) {
        const vec3 step = glm::max(range.size(), minExtent) / largestCodeOf(bits);
        if (std::max(step.x, step.y) <= maxStep) {
            return std::array{range.min.x, range.min.y, step.x, step.y};
        }
    }
    return std::nullopt;
}

/// Counts the triangles that have two corners in one place.
std::size_t countCollapsedTriangles(const formats::ScenePrimitive& primitive) {
    const std::vector<float>& positions = primitive.attributes.at("POSITION");
    const auto positionOf = [&](std::size_t corner) {
        const std::size_t first = std::size_t{primitive.indices[corner]} * 3;
        return vec3(positions[first], positions[first + 1], positions[first + 2]);
    };

    std::size_t count = 0;
    for (std::size_t corner = 0; corner < primitive.indices.size(); corner += 3) {
        const vec3 first = positionOf(corner);
        const vec3 second = positionOf(corner + 1);
        const vec3 third = positionOf(corner + 2);
        if (first == second || second == third || third == first) {
            ++count;
        }
    }
    return count;
}

/// Reads an asset's textures for a scene, and keeps their bytes valid for as long as the scene lives.
struct SceneTextureReader {
    const Job* job;
    std::vector<runtime::FileBytes> openFiles;

    std::span<const std::byte> operator()(const runtime::Blob& blob) {
        openFiles.push_back(job->file(blob));
        return openFiles.back().bytes;
    }
};

}  // namespace

formats::Scene sceneFor(const Job& job) {
    formats::Scene scene;
    scene.texture = SceneTextureReader{.job = &job};
    scene.isCompressed = job.flag("compress");
    scene.isQuantized = scene.isCompressed || job.flag("quantize");
    return scene;
}

SceneMeshes::SceneMeshes(formats::Scene& scene, const Job& job, const runtime::Output& output)
    : scene_(&scene), job_(&job), output_(&output) {}

void SceneMeshes::includeInUvRanges(const std::vector<MeshPtr>& forms) {
    if (!scene_->isQuantized) {
        return;
    }

    const Mesh& mesh = *forms[0];
    if (changesAttribute(forms, "uv")) {
        for (const MaterialRef& material : mesh.materials) {
            materialsWithMovingUvs_.insert(material.imported ? keyOfSceneMaterial(material) : "");
        }
    }

    std::vector<Box> rangeOfSlot(mesh.materials.size());
    const Column uvColumn = mesh.vertices.get(output_->texcoords.front(), Type::Vec2);
    const auto uvs = view<2>(uvColumn);
    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        rangeOfSlot[mesh.materialOf(corner / 3)].add(vec3(uvs[mesh.indices[corner]], 0));
    }

    for (std::size_t slot = 0; slot < rangeOfSlot.size(); ++slot) {
        const runtime::Material values = materialValuesOf(mesh.materials[slot]);
        if (!rangeOfSlot[slot].empty() && canRestoreQuantizedUvs(values)) {
            uvRanges_[keyOfSceneMaterial(mesh.materials[slot])].add(rangeOfSlot[slot]);
        }
    }
}

std::optional<std::uint32_t> SceneMeshes::materialFor(const MaterialRef& material) {
    if (!material.imported) {
        return std::nullopt;
    }
    const std::string key = keyOfSceneMaterial(material);
    if (materialIndices_.contains(key)) {
        return materialIndices_.at(key);
    }

    runtime::Material values = material.imported->values;
    values.name = material.name.empty() ? "default" : material.name;
    warnOfLossesInGltfMaterial(*job_, values);

    const auto index = static_cast<std::uint32_t>(scene_->materials.size());
    if (uvRanges_.contains(key) && !materialsWithMovingUvs_.contains(key)) {
        const std::size_t textureSide = formats::longestTextureSide(*scene_, values);
        if (const auto transform = uvTransformFor(uvRanges_.at(key), textureSide, job_->number("uv_bits"))) {
            scene_->uvTransforms[index] = *transform;
        }
    }
    scene_->materials.push_back(std::move(values));
    materialIndices_[key] = index;
    return index;
}

void SceneMeshes::addCustomAttribute(const std::string& name, const Column& column,
                                     formats::SceneAttributes& attributes) {
    // Names that differ only in their case would meet in capitals.
    std::string gltfName = formats::customGltfAttributeName(name);
    while (attributes.contains(gltfName)) {
        gltfName += '_';
    }

    if (column.type != Type::Int && column.type != Type::Bool) {
        attributes[gltfName] = interleavedFloats(column);
    } else if (std::optional<std::vector<float>> values = integersAsExactFloats(column)) {
        attributes[gltfName] = std::move(*values);
    } else {
        inexactAttributes_.insert(name);
    }
}

void SceneMeshes::addUvSets(const Attributes& vertices, bool isFirstNeeded, bool dropsUnused,
                            formats::SceneAttributes& attributes) {
    // The place in a vertex animation texture is always the second set.
    std::vector<std::string> sets = output_->texcoords;
    if (vertices.has("second uv")) {
        sets.insert(sets.begin() + 1, "second uv");
    }
    while (sets.size() > 1 && !vertices.has(sets.back())) {
        sets.pop_back();
    }

    // glTF allows a set of UVs only beside all earlier ones.
    const bool hasFirst = vertices.has(sets.front());
    if (sets.size() == 1 && !isFirstNeeded && (dropsUnused || !hasFirst)) {
        if (hasFirst) {
            unusedAttributes_.insert(sets.front());
        }
        return;
    }
    for (std::size_t index = 0; index < sets.size(); ++index) {
        attributes[fmt::format("TEXCOORD_{}", index)] = interleavedFloats(vertices.get(sets[index], Type::Vec2));
    }
}

formats::SceneAttributes SceneMeshes::attributesOf(const Attributes& vertices, const runtime::Material& material) {
    formats::SceneAttributes attributes = morphableAttributes(vertices);
    AttributeNames standard{"position", "normal", "second uv", "color"};
    standard.insert(output_->texcoords.begin(), output_->texcoords.end());

    // A shader may use any attribute.
    const bool dropsUnused = scene_->isQuantized && material.shader.empty();
    if (vertices.has("normal") && vertices.has("tangent") && vertices.at("tangent").type == Type::Vec4) {
        standard.insert("tangent");
        if (!dropsUnused || material.normalTexture) {
            attributes["TANGENT"] = interleavedDirections(vertices.at("tangent"));
        } else {
            unusedAttributes_.insert("tangent");
        }
    }

    // A mesh is unwrapped for textures, even if it gets them only in the engine.
    const bool isUnwrapped = !output_->atlases.empty();
    addUvSets(vertices, /*isFirstNeeded=*/usesAnyTexture(material), dropsUnused && !isUnwrapped, attributes);

    if (vertices.has("color")) {
        attributes["COLOR_0"] = colorsWithinUnitRange(vertices.at("color"), cutsColors_);
    }

    for (const auto& [name, column] : vertices.columns) {
        if (!standard.contains(name)) {
            addCustomAttribute(name, column, attributes);
        }
    }
    return attributes;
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

void SceneMeshes::quantize(formats::ScenePrimitive& primitive, const Pose& unpack) {
    const std::size_t collapsedBefore = countCollapsedTriangles(primitive);
    snapToSteps(primitive.attributes.at("POSITION"), /*width=*/3, unpack.translation, unpack.scale);
    collapsedTriangles_ += std::max(countCollapsedTriangles(primitive), collapsedBefore) - collapsedBefore;
    quantizedTriangles_ += primitive.indices.size() / 3;

    for (formats::SceneAttributes& target : primitive.targets) {
        snapToSteps(target.at("POSITION"), /*width=*/3, /*origin=*/vec3(0), unpack.scale);
    }
    if (!formats::staysFloats(*scene_, primitive, "TEXCOORD_0")) {
        const auto [left, top, stepX, stepY] = scene_->uvTransforms.at(primitive.material.value());
        snapToSteps(primitive.attributes.at("TEXCOORD_0"), /*width=*/2, vec3(left, top, 0), vec3(stepX, stepY, 0));
    }

    // Vertices that are equal at rest may move apart in a morph target.
    if (primitive.targets.empty()) {
        weldQuantizedVertices(*scene_, primitive);
    }
    orderForCompression(primitive);
}

formats::SceneMesh SceneMeshes::primitivesOf(const Mesh& mesh) {
    formats::SceneMesh primitives;
    for (const auto& [slot, part] : splitByMaterialSlot(mesh)) {
        const MaterialRef& material = part.materials[slot];
        formats::ScenePrimitive primitive;
        primitive.attributes = attributesOf(part.vertices, materialValuesOf(material));
        primitive.indices.assign(part.indices.begin(), part.indices.end());
        primitive.material = materialFor(material);
        primitives.push_back(std::move(primitive));
    }
    return primitives;
}

void SceneMeshes::addMorphTargets(formats::SceneMesh& primitives, const std::vector<MeshPtr>& forms) {
    const bool changesColors = changesAttribute(forms, "color");
    const bool changesUvs = changesAttribute(forms, "uv");
    const auto uvSet = std::ranges::find(output_->texcoords, "uv") - output_->texcoords.begin();
    for (const MeshPtr& form : std::span(forms).subspan(1)) {
        auto primitive = primitives.begin();
        for (const auto& [slot, part] : splitByMaterialSlot(*form)) {
            formats::SceneAttributes target = morphableAttributes(part.vertices);
            if (changesColors) {
                target["COLOR_0"] = colorsWithinUnitRange(part.vertices.at("color"), cutsColors_);
                morphedAttributes_.insert("color");
            }
            if (changesUvs) {
                target[fmt::format("TEXCOORD_{}", uvSet)] = interleavedFloats(part.vertices.at("uv"));
                morphedAttributes_.insert("uv");
            }
            addMorphTarget(std::move(target), *primitive);
            ++primitive;
        }
    }
}

const SceneMeshes::Added& SceneMeshes::add(const std::vector<MeshPtr>& forms, bool isTinted) {
    std::map<std::vector<MeshPtr>, Added>& addedAlike = isTinted ? addedTinted_ : added_;
    const auto known = addedAlike.find(forms);
    if (known != addedAlike.end()) {
        return known->second;
    }

    // Each form has its own vertices, and its animation key has a weight for every form.
    constexpr double bytesPerVertex = 100;
    constexpr double bytesPerWeight = 16;
    const auto formCount = static_cast<double>(forms.size());
    const auto vertexCount = static_cast<double>(forms[0]->vertices.size);
    expectMemory(formCount * (bytesPerVertex * vertexCount + bytesPerWeight * formCount));

    formats::SceneMesh primitives = primitivesOf(*forms[0]);
    addMorphTargets(primitives, forms);
    if (isTinted) {
        for (formats::ScenePrimitive& primitive : primitives) {
            addTintTargets(primitive);
        }
        morphedAttributes_.insert("color");
    }
    if (changesAttribute(forms, "position")) {
        warnOfFixedTangents(*job_, *output_, *forms[0]);
    }

    Added added{.index = scene_->meshes.size()};
    if (scene_->isQuantized) {
        added.unpack = unpackingOf(forms);
        for (formats::ScenePrimitive& primitive : primitives) {
            quantize(primitive, added.unpack);
        }
    }
    scene_->meshes.push_back(std::move(primitives));
    addedAlike[forms] = added;
    return addedAlike.at(forms);
}

void SceneMeshes::warnOfLosses() const {
    const std::string& name = output_->name;
    if (!unusedAttributes_.empty()) {
        job_->warn(
            fmt::format("quantizing `{}` drops {} where no texture needs that", name,
                        listOfAttributes(unusedAttributes_)),
            "a material with a `shader` keeps everything, and so does an export without `quantize` and `compress`");
    }
    if (!inexactAttributes_.empty()) {
        job_->warn(fmt::format("the vertices of `{}` lose {}, since glTF's floats cannot hold such large ints", name,
                               listOfAttributes(inexactAttributes_)),
                   "keep ints within 16,777,216");
    }
    if (!morphedAttributes_.empty()) {
        job_->warn(fmt::format("morph targets carry the changes to {} of `{}`, which many readers ignore",
                               listOfAttributes(morphedAttributes_), name),
                   "three.js plays colours, and Babylon.js UVs too; for other engines, the format `vat` carries both");
    }
    if (cutsColors_) {
        job_->warn(fmt::format("the `color` of vertices of `{}` is cut to between 0 and 1", name),
                   "copy it into an attribute of your own, which keeps any value");
    }

    // Most meshes have a few slivers, which nobody misses.
    constexpr std::size_t trianglesPerSliver = 100;
    if (collapsedTriangles_ * trianglesPerSliver > quantizedTriangles_) {
        job_->warn(fmt::format("quantizing collapses {} of the {} triangles of `{}`", collapsedTriangles_,
                               quantizedTriangles_, name),
                   "raise `position_bits`, or make the small parts an output of their own");
    }
}

void warnOfFixedTangents(const Job& job, const runtime::Output& output, const Mesh& mesh) {
    for (const MaterialRef& material : mesh.materials) {
        if (materialValuesOf(material).normalTexture) {
            job.warn(fmt::format("`{}` deforms but keeps its first `tangent`, which the normal map of `{}` uses",
                                 output.name, material.name),
                     "have the engine compute tangents");
        }
    }
}

}  // namespace kiln::exports
