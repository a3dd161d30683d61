// A whole glTF scene as plain data, for files that leave Kiln.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kiln/runtime/frame.h"
#include "kiln/runtime/output.h"

namespace kiln::formats {

/// Interleaved floats, by glTF's name for the attribute.
using SceneAttributes = std::map<std::string, std::vector<float>>;

/// How many floats make one element of an attribute, of an animated path or of `time`.
std::size_t widthOfAttribute(const std::string& name);

struct ScenePrimitive {
    SceneAttributes attributes;
    std::vector<std::uint32_t> indices;
    std::optional<std::uint32_t> material;
    std::vector<SceneAttributes> targets;  ///< The morph targets.
};

using SceneMesh = std::vector<ScenePrimitive>;

/// Values that are blended linearly from one time to the next.
struct SceneTrack {
    std::vector<float> times;
    std::vector<float> values;
};

struct SceneNode {
    std::string name;
    std::optional<std::size_t> mesh;
    std::optional<std::size_t> light;
    std::vector<std::size_t> children;
    /// The keys are `translation`, `rotation`, `scale` and `weights`. A track's first value is the node's rest pose.
    std::map<std::string, SceneTrack> tracks;
    SceneAttributes instances;      ///< For EXT_mesh_gpu_instancing.
    std::vector<std::size_t> lods;  ///< For MSFT_lod, with a coverage for each level.
    std::vector<float> coverages;
};

struct SceneLight {
    std::array<float, 3> color{};
    float range = 0;
    float restIntensity = 0;
    SceneTrack intensity;
};

struct Scene {
    std::vector<SceneNode> nodes;
    std::vector<std::size_t> roots;
    std::vector<SceneMesh> meshes;
    std::vector<SceneLight> lights;
    std::vector<runtime::Material> materials;
    std::vector<std::array<float, 4>> uvTransforms;  ///< Each material's UV offset and scale, in a quantized scene.
    std::function<std::span<const std::byte>(const runtime::Blob&)> texture;
    float seconds = 0;

    bool isQuantized = false;   ///< Positions and UVs are then whole numbers below 65,536.
    bool isCompressed = false;  ///< Only a quantized scene can be compressed.
};

/// Returns a GLB file. Throws FormatError past glTF's 4 GiB.
std::string writeScene(const Scene& scene);

}  // namespace kiln::formats
