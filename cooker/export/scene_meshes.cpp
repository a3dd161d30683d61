#include "export/scene_meshes.h"

#include <meshoptimizer.h>

#include <numeric>

#include "common/imported_model.h"
#include "ops/mesh/select.h"

namespace kiln::exports {
namespace {

using formats::ScenePrimitive;
using formats::widthOfAttribute;

std::vector<float> interleaved(const Column& column) {
    std::vector<float> values(column.size() * column.width());
    for (std::size_t component = 0; component < column.width(); ++component) {
        for (std::size_t at = component; const float value : column.floats(component)) {
            values[std::exchange(at, at + column.width())] = value;
        }
    }
    return values;
}

/// Vectors that a sequence has rounded must have unit length again.
std::vector<float> directionsOf(const Column& column) {
    std::vector<float> values = interleaved(column);
    for (std::size_t at = 0; at < values.size(); at += column.width()) {
        const vec3 unit = normalizeOr({values[at], values[at + 1], values[at + 2]}, {0, 1, 0});
        std::copy_n(&unit.x, 3, &values[at]);
        std::for_each(&values[at] + 3, &values[at] + column.width(), [](float& sign) { sign = sign < 0 ? -1 : 1; });
    }
    return values;
}

/// The triangles of each material, over only their own vertices.
std::map<std::uint16_t, Mesh> byMaterial(const Mesh& mesh) {
    std::map<std::uint16_t, std::vector<std::uint32_t>> triangles;
    for (std::uint32_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
        triangles[mesh.materialOf(triangle)].push_back(triangle);
    }
    std::map<std::uint16_t, Mesh> parts;
    std::ranges::for_each(triangles, [&](const auto& part) {
        parts[part.first] = withoutUnusedVertices(withTriangles(mesh, part.second));
    });
    return parts;
}

runtime::Material valuesOf(const MaterialRef& material) {
    return material.imported ? material.imported->values : runtime::Material();
}

bool isTextured(const runtime::Material& material) {
    return material.colorTexture || material.metallicRoughnessTexture || material.normalTexture ||
           material.occlusionTexture || material.emissionTexture;
}

/// A lean mesh has no UVs or tangents that its material does not use.
formats::SceneAttributes attributesOf(const Mesh& mesh, const runtime::Material& material, bool isLean) {
    const Attributes& vertices = mesh.vertices;
    formats::SceneAttributes attributes{{"POSITION", interleaved(vertices.at("position"))}};
    if (vertices.has("normal")) {
        attributes["NORMAL"] = directionsOf(vertices.at("normal"));
    }
    if (vertices.has("normal") && vertices.has("tangent") && vertices.at("tangent").type == Type::Vec4 &&
        (!isLean || material.normalTexture)) {
        attributes["TANGENT"] = directionsOf(vertices.at("tangent"));
    }
    if (isTextured(material) || (vertices.has("uv") && !isLean) || vertices.has("second uv")) {
        attributes["TEXCOORD_0"] = interleaved(vertices.get("uv"));
    }
    if (vertices.has("second uv")) {
        attributes["TEXCOORD_1"] = interleaved(vertices.at("second uv"));
    }
    if (vertices.has("color")) {
        std::ranges::for_each(attributes["COLOR_0"] = interleaved(vertices.at("color")),
                              [](float& value) { value = std::clamp(value, 0.0F, 1.0F); });
    }
    return attributes;
}

/// Joins the vertices that rounding has made equal, and puts all in the order that compresses best.
void compact(ScenePrimitive& mesh) {
    std::vector<std::pair<std::vector<float>*, std::size_t>> arrays;
    for (auto& [name, values] : mesh.attributes) {
        arrays.emplace_back(&values, widthOfAttribute(name));
    }
    const std::size_t own = arrays.size();
    for (formats::SceneAttributes& target : mesh.targets) {
        std::ranges::for_each(target, [&](auto& attribute) { arrays.emplace_back(&attribute.second, 3); });
    }
    std::vector<std::uint32_t> numbers(arrays[0].first->size() / arrays[0].second);
    const auto renumber = [&](std::size_t count) {
        meshopt_remapIndexBuffer(mesh.indices.data(), mesh.indices.data(), mesh.indices.size(), numbers.data());
        for (const auto& [values, width] : arrays) {
            meshopt_remapVertexBuffer(values->data(), values->data(), numbers.size(), width * sizeof(float),
                                      numbers.data());
            values->resize(count * width);
        }
        numbers.resize(count);
    };
    if (mesh.targets.empty()) {
        std::vector<std::vector<float>> rounded(own);
        std::vector<meshopt_Stream> streams;
        for (const auto& [name, values] : mesh.attributes) {
            const float steps = name == "COLOR_0" ? 255.0F : name == "NORMAL" || name == "TANGENT" ? 127.0F : 1.0F;
            std::vector<float>& key = rounded[streams.size()];
            std::ranges::transform(values, std::back_inserter(key),
                                   [&](float value) { return std::round(value * steps) + 0.0F; });
            streams.push_back(
                {key.data(), widthOfAttribute(name) * sizeof(float), widthOfAttribute(name) * sizeof(float)});
        }
        renumber(meshopt_generateVertexRemapMulti(numbers.data(), mesh.indices.data(), mesh.indices.size(),
                                                  numbers.size(), streams.data(), streams.size()));
    }
    meshopt_optimizeVertexCacheStrip(mesh.indices.data(), mesh.indices.data(), mesh.indices.size(), numbers.size());
    renumber(
        meshopt_optimizeVertexFetchRemap(numbers.data(), mesh.indices.data(), mesh.indices.size(), numbers.size()));
}

float stepsIn(std::size_t bits) { return static_cast<float>((1U << bits) - 1); }

}  // namespace

formats::Scene sceneFor(const Job& job) {
    formats::Scene scene;
    scene.texture = [asset = *job.asset, held = std::vector<runtime::FileBytes>()](const runtime::Blob& blob) mutable {
        const auto file = asset.file(blob);
        return held.emplace_back(file ? *file : throw std::runtime_error(file.error().message)).bytes;
    };
    scene.isCompressed = job.flag("compress");
    scene.isQuantized = scene.isCompressed || job.flag("quantize");
    return scene;
}

SceneMeshes::SceneMeshes(formats::Scene& scene, const Job& job) : scene_(&scene), job_(&job) {}

void SceneMeshes::expect(const Mesh& mesh) {
    const Column uvs = mesh.vertices.get("uv");
    std::vector<bool> hasTexture;
    std::ranges::transform(mesh.materials, std::back_inserter(hasTexture),
                           [](const MaterialRef& material) { return isTextured(valuesOf(material)); });
    for (std::size_t corner = 0; scene_->isQuantized && corner < mesh.indices.size(); ++corner) {
        if (hasTexture[mesh.materialOf(corner / 3)]) {
            uvRange_.add(vec3(view<2>(uvs)[mesh.indices[corner]], 0));
        }
    }
}

std::array<float, 4> SceneMeshes::uvTransform() const {
    const vec3 step = glm::max(uvRange_.size(), 1e-6F) / stepsIn(std::max<std::size_t>(job_->number("uv_bits"), 1));
    return {uvRange_.min.x, uvRange_.min.y, step.x, step.y};
}

std::optional<std::uint32_t> SceneMeshes::materialFor(const MaterialRef& material) {
    if (!material.imported) {
        return std::nullopt;
    }
    const auto [known, isNew] =
        materials_.emplace(material.name + "/" + material.imported->identity, scene_->materials.size());
    if (isNew) {
        scene_->materials.push_back(material.imported->values);
        scene_->materials.back().name = material.name.empty() ? "default" : material.name;
        scene_->uvTransforms.push_back(uvTransform());
    }
    return known->second;
}

Pose SceneMeshes::unpackingOf(const std::vector<MeshPtr>& forms) const {
    Box box;
    std::ranges::for_each(forms, [&](const MeshPtr& form) { box.add(boundsOf(form->vertices.at("position"))); });
    // A morph target's offsets need a bit for their sign.
    const std::size_t bits = std::min<std::size_t>(job_->number("position_bits"), forms.size() > 1 ? 15 : 16);
    return {box.min, noRotation, vec3(std::max({box.size().x, box.size().y, box.size().z, 1e-6F}) / stepsIn(bits))};
}

void SceneMeshes::quantize(ScenePrimitive& mesh, const Pose& unpack) const {
    const float step = unpack.scale.x;
    const auto snap = [](std::vector<float>& values, std::span<const float> lows, std::span<const float> steps) {
        for (std::size_t at = 0; at < values.size(); ++at) {
            values[at] = std::round((values[at] - lows[at % lows.size()]) / steps[at % steps.size()]) + 0.0F;
        }
    };
    snap(mesh.attributes.at("POSITION"), {&unpack.translation.x, 3}, {&step, 1});
    std::ranges::for_each(mesh.targets, [&](formats::SceneAttributes& target) {
        snap(target.at("POSITION"), std::array{0.0F}, {&step, 1});
    });
    if (const auto uv = uvTransform(); mesh.attributes.contains("TEXCOORD_0")) {
        snap(mesh.attributes.at("TEXCOORD_0"), std::span(uv).first(2), std::span(uv).last(2));
    }
    compact(mesh);
}

const SceneMeshes::Added& SceneMeshes::add(const std::vector<MeshPtr>& forms) {
    if (added_.contains(forms)) {
        return added_.at(forms);
    }
    expectMemory(static_cast<double>(forms.size()) *
                 (100.0 * static_cast<double>(forms[0]->vertices.size) + 16.0 * static_cast<double>(forms.size())));
    const Pose unpack = scene_->isQuantized ? unpackingOf(forms) : Pose();
    formats::SceneMesh mesh;
    for (const auto& [slot, part] : byMaterial(*forms[0])) {
        const MaterialRef& material = part.materials[slot];
        mesh.push_back({attributesOf(part, valuesOf(material), scene_->isQuantized),
                        {part.indices.begin(), part.indices.end()},
                        materialFor(material),
                        {}});
    }
    for (const MeshPtr& form : std::span(forms).subspan(1)) {
        for (auto primitive = mesh.begin(); const auto& [slot, part] : byMaterial(*form)) {
            formats::SceneAttributes& target = primitive->targets.emplace_back(attributesOf(part, {}, true));
            std::erase_if(target, [](const auto& attribute) {
                return attribute.first != "POSITION" && attribute.first != "NORMAL";
            });
            for (auto& [name, values] : target) {
                std::ranges::transform(values, primitive->attributes.at(name), values.begin(), std::minus());
            }
            ++primitive;
        }
    }
    std::ranges::for_each(
        mesh, [&](ScenePrimitive& primitive) { scene_->isQuantized ? quantize(primitive, unpack) : void(); });
    scene_->meshes.push_back(std::move(mesh));
    return added_[forms] = {scene_->meshes.size() - 1, unpack};
}

}  // namespace kiln::exports
