// tinygltf writes the materials. It knows none of the extensions that the rest needs.
#include <algorithm>
#include <set>

#include "gltf/scene_buffers.h"
#include "gltf/writing.h"

namespace kiln::formats {
namespace {

using nlohmann::json;
using Use = SceneBuffers::Use;

/// Notes the keys that differ from one next to them. Returns whether there are any.
bool markChanges(const SceneTrack& track, std::vector<bool>& isNeeded) {
    const std::size_t width = track.values.size() / track.times.size();
    const auto key = [&](std::size_t at) { return std::span(track.values).subspan(at * width, width); };
    isNeeded.resize(track.times.size());
    bool changes = false;
    for (std::size_t at = 1; at < track.times.size(); ++at) {
        if (!std::ranges::equal(key(at), key(at - 1))) {
            isNeeded[at - 1] = isNeeded[at] = changes = true;
        }
    }
    return changes;
}

SceneTrack thinned(const SceneTrack& track, const std::vector<bool>& isNeeded) {
    const std::size_t width = track.values.size() / track.times.size();
    SceneTrack kept;
    for (std::size_t at = 0; at < track.times.size(); ++at) {
        if (isNeeded[at]) {
            kept.times.push_back(track.times[at]);
            std::copy_n(&track.values[at * width], width, std::back_inserter(kept.values));
        }
    }
    return kept;
}

class SceneWriter {
public:
    explicit SceneWriter(const Scene& scene) : scene_(&scene), buffers_(scene) {}

    std::string write() {
        gltf_["asset"] = {{"version", "2.0"}, {"generator", "Kiln"}};
        gltf_["scene"] = 0;
        gltf_["scenes"].push_back({{"nodes", scene_->roots}});
        std::ranges::for_each(scene_->meshes, [&](const SceneMesh& mesh) { addMesh(mesh); });
        std::ranges::for_each(scene_->nodes, [&](const SceneNode& node) { addNode(node); });
        std::ranges::for_each(scene_->lights, [&](const SceneLight& light) { addLight(light); });
        addMaterials();
        const std::string binary = buffers_.finish(gltf_);
        if (scene_->isQuantized && !scene_->meshes.empty()) {
            required_.insert("KHR_mesh_quantization");
        }
        if (scene_->isCompressed && !binary.empty()) {
            required_.insert("EXT_meshopt_compression");
        }
        used_.insert(required_.begin(), required_.end());
        for (const auto& [key, names] :
             {std::pair("extensionsUsed", used_), std::pair("extensionsRequired", required_)}) {
            std::ranges::for_each(names, [&, list = key](const std::string& name) { gltf_[list].push_back(name); });
        }
        return glbFront(gltf_.dump(-1, ' ', false, json::error_handler_t::replace), binary.size()) + binary;
    }

private:
    json& extend(json& owner, const std::string& extension, bool isRequired = false) {
        (isRequired ? required_ : used_).insert(extension);
        return owner["extensions"][extension];
    }

    json accessorsOf(const SceneAttributes& attributes, Use use) {
        json accessors;
        std::ranges::for_each(attributes, [&](const auto& attribute) {
            accessors[attribute.first] = buffers_.add(attribute.first, attribute.second, use);
        });
        return accessors;
    }

    void addMesh(const SceneMesh& mesh) {
        json& added = gltf_["meshes"].emplace_back();
        for (const ScenePrimitive& source : mesh) {
            json primitive{
                {"attributes", accessorsOf(source.attributes, Use::Vertices)},
                {"indices", buffers_.addIndices(source.indices, source.attributes.at("POSITION").size() / 3)}};
            std::ranges::for_each(source.targets, [&](const SceneAttributes& target) {
                primitive["targets"].push_back(accessorsOf(target, Use::Target));
            });
            if (source.material) {
                primitive["material"] = materials_.indexOf(*source.material);
                sourceOfMaterial_[primitive["material"]] = *source.material;
            }
            added["primitives"].push_back(std::move(primitive));
        }
    }

    void animate(const std::string& path, SceneTrack track, json target) {
        json& animation = gltf_["animations"][0];
        // An animation lasts as long as its longest track.
        if (animation.empty() && track.times.back() < scene_->seconds) {
            const std::vector last(track.values.end() - std::ssize(track.values) / std::ssize(track.times),
                                   track.values.end());
            track.values.insert(track.values.end(), last.begin(), last.end());
            track.times.push_back(scene_->seconds);
        }
        animation["channels"].push_back({{"sampler", animation["samplers"].size()}, {"target", std::move(target)}});
        animation["samplers"].push_back({{"input", buffers_.add("time", track.times, Use::Other)},
                                         {"output", buffers_.add(path, track.values, Use::Other)}});
    }

    void addNode(const SceneNode& source) {
        static const std::map<std::string, json> usual{
            {"translation", {0, 0, 0}}, {"rotation", {0, 0, 0, 1}}, {"scale", {1, 1, 1}}};
        json node = json::object();
        // Translation, rotation and scale keep the same keys, so that they share their times.
        std::map<bool, std::vector<bool>> neededKeys;
        std::vector<std::string> moving;
        for (const auto& [path, track] : source.tracks) {
            if (const json rest = numbersOf(std::span(track.values).first(track.values.size() / track.times.size()));
                usual.contains(path) && rest != usual.at(path)) {
                node[path] = rest;
            }
            moving.insert(moving.end(), markChanges(track, neededKeys[usual.contains(path)]) ? 1 : 0, path);
        }
        for (const std::string& path : moving) {
            animate(path, thinned(source.tracks.at(path), neededKeys[usual.contains(path)]),
                    {{"node", gltf_["nodes"].size()}, {"path", path}});
        }
        for (const auto& [key, value] : {std::pair("name", source.name.empty() ? json() : json(source.name)),
                                         std::pair("children", json(source.children)),
                                         std::pair("mesh", source.mesh ? json(*source.mesh) : json())}) {
            if (!value.empty()) {
                node[key] = value;
            }
        }
        if (source.light) {
            extend(node, "KHR_lights_punctual")["light"] = *source.light;
        }
        if (!source.instances.empty()) {
            extend(node, "EXT_mesh_gpu_instancing", true)["attributes"] = accessorsOf(source.instances, Use::Other);
        }
        if (!source.lods.empty()) {
            extend(node, "MSFT_lod")["ids"] = source.lods;
            node["extras"]["MSFT_screencoverage"] = numbersOf(source.coverages);
        }
        gltf_["nodes"].push_back(std::move(node));
    }

    void addLight(const SceneLight& light) {
        json& lights = extend(gltf_, "KHR_lights_punctual")["lights"];
        const std::string pointer =
            "/extensions/KHR_lights_punctual/lights/" + std::to_string(lights.size()) + "/intensity";
        lights.push_back({{"type", "point"},
                          {"color", numbersOf(light.color)},
                          {"intensity", numbersOf({&light.restIntensity, 1})[0]}});
        if (light.range > 0) {
            lights.back()["range"] = numbersOf({&light.range, 1})[0];
        }
        if (std::vector<bool> isNeeded; markChanges(light.intensity, isNeeded)) {
            json target{{"path", "pointer"}};
            extend(target, "KHR_animation_pointer")["pointer"] = pointer;
            animate("intensity", thinned(light.intensity, isNeeded), std::move(target));
        }
    }

    void addMaterials() {
        const json written = json::parse(jsonOf(document_));
        used_.insert(document_.extensionsUsed.begin(), document_.extensionsUsed.end());
        for (const char* key : {"materials", "textures", "images"}) {
            if (written.contains(key)) {
                gltf_[key] = written[key];
            }
        }
        for (const auto& [index, source] : scene_->isQuantized ? sourceOfMaterial_ : decltype(sourceOfMaterial_)()) {
            const std::span<const float> transform = scene_->uvTransforms[source];
            json& material = gltf_["materials"][index];
            for (json* owner : {&material, material.contains("pbrMetallicRoughness") ? &material["pbrMetallicRoughness"]
                                                                                     : &material}) {
                for (const auto& item : owner->items()) {
                    if (item.key().ends_with("Texture")) {
                        extend(item.value(), "KHR_texture_transform", true) = {
                            {"offset", numbersOf(transform.first(2))}, {"scale", numbersOf(transform.last(2))}};
                    }
                }
            }
        }
    }

    const Scene* scene_;
    SceneBuffers buffers_;
    json gltf_;
    std::set<std::string> used_;
    std::set<std::string> required_;
    tinygltf::Model document_;
    GltfMaterials materials_{document_, scene_->materials, scene_->texture, [this](std::span<const std::byte> image) {
                                 return static_cast<int>(buffers_.addImage(image));
                             }};
    std::map<std::size_t, std::uint32_t> sourceOfMaterial_;
};

}  // namespace

std::string writeScene(const Scene& scene) { return SceneWriter(scene).write(); }

}  // namespace kiln::formats
