// Turns Kiln's meshes into glTF primitives, with morph targets and quantization.
#pragma once

#include "export/movers.h"
#include "gltf/scene.h"

namespace kiln::exports {

/// Adds the meshes of one output to a glTF scene, with their materials.
class SceneMeshes {
public:
    struct Added {
        std::size_t index = 0;
        Pose unpack;  ///< Takes quantized positions back to metres.
    };

    SceneMeshes(formats::Scene& scene, const Job& job);

    /// Call this for every mesh before the first `add`, because all meshes share the range of their quantized UVs.
    void includeInUvRange(const Mesh& mesh);
    /// The first form is the mesh, and any others are its morph targets.
    const Added& add(const std::vector<MeshPtr>& forms);

private:
    formats::SceneMesh primitivesOf(const Mesh& mesh);
    std::optional<std::uint32_t> materialFor(const MaterialRef& material);
    Pose unpackingOf(const std::vector<MeshPtr>& forms) const;
    void quantize(formats::ScenePrimitive& primitive, const Pose& unpack) const;
    /// The step between quantized UVs in X and Y.
    vec3 uvStep() const;

    formats::Scene* scene_;
    const Job* job_;
    Box uvRange_;
    std::map<std::string, std::uint32_t> materialIndices_;
    std::map<std::vector<MeshPtr>, Added> added_;
};

/// An empty scene that can read the asset's textures.
formats::Scene sceneFor(const Job& job);

}  // namespace kiln::exports
