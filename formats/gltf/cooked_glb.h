// Lays out a cooked still model as a GLB file, which the loader reads without parsing glTF.
#pragma once

#include "common/views.h"
#include "runtime/manifest.h"

namespace kiln::formats {

/// Where a model that shares its textures finds them, each named by its digest.
constexpr const char* sharedTextureFolder = "../textures";

struct GlbModel {
    std::string name;
    std::array<double, 3> origin{};
    std::span<const ShapeView> shapes;
    std::span<const runtime::Material> materials;
    std::vector<std::string> texcoords{"uv"};  ///< The columns that become TEXCOORD_0 and so on.
    bool sharesTextures = false;
    /// Consecutive instances of one mesh in the first shape become one node, which requires EXT_mesh_gpu_instancing.
    bool batchesInstances = false;
    /// The PNG or JPEG bytes of a material's texture. They must stay valid until the GLB is written.
    std::function<std::span<const std::byte>(const runtime::Blob&)> texture;
    ForEach forEach;  ///< If it is set, a large column is prepared and written side by side.
};

/// Writes a GLB, and returns where its columns and indices are in the file.
/// Values must be finite, and normals and tangents of unit length. Throws FormatError past glTF's 4 GiB.
runtime::ModelLayout writeGlb(const GlbModel& model, const Sink& sink);

/// glTF marks an application's own attribute with an underscore, and spells attributes in capitals.
std::string customGltfAttributeName(const std::string& columnName);

/// Names the versions of the GLB writer and of the library that reads glTF files.
std::string glbCodec();

}  // namespace kiln::formats
