// What the writers of GLB files share.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gltf/tinygltf_fwd.h"
#include "kiln/runtime/output.h"

namespace kiln::formats {

/// Adds an item to one of a glTF document's lists, and returns its index there.
template <class T>
int addGltfItem(std::vector<T>& list, T item) {
    list.push_back(std::move(item));
    return static_cast<int>(list.size()) - 1;
}

/// The index 65,535 would restart the primitive, so 16-bit indices can name at most 65,535 vertices.
constexpr bool allowsShortIndices(std::size_t vertexCount) { return vertexCount <= UINT16_MAX; }

/// Adds materials to a document as they are asked for, each with its textures.
class GltfMaterials {
public:
    using ReadTexture = std::function<std::span<const std::byte>(const runtime::Blob&)>;
    /// Stores an image file in the binary chunk, and returns its buffer view.
    using AddImage = std::function<int(std::span<const std::byte>)>;

    GltfMaterials(tinygltf::Model& gltf, std::span<const runtime::Material> sources, ReadTexture readTexture,
                  AddImage addImage);

    /// Returns the document's index for one of the source materials, and adds the material if it is new.
    int findOrAdd(std::uint32_t sourceIndex);

private:
    int addMaterial(const runtime::Material& source);
    /// Returns -1 if there is no texture.
    int findOrAddTexture(const std::optional<runtime::Blob>& blob);

    tinygltf::Model* gltf_;
    std::span<const runtime::Material> sources_;
    ReadTexture readTexture_;
    AddImage addImage_;
    std::map<std::uint32_t, int> materialBySource_;
    std::map<std::string, int> textureByDigest_;
};

/// The document as compact JSON, which ends with its closing brace.
std::string gltfToJsonText(tinygltf::Model& gltf);

/// All of a GLB file that comes before the content of its binary chunk. Throws FormatError past glTF's 4 GiB.
std::string glbPreamble(std::string jsonText, std::size_t binarySize);

}  // namespace kiln::formats
