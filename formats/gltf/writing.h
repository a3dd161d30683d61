// What the writers of GLB files share.
#pragma once

#include <tiny_gltf.h>

#include <functional>
#include <span>

#include "kiln/runtime/output.h"

namespace kiln::formats {

template <class T>
int append(std::vector<T>& list, T item) {
    list.push_back(std::move(item));
    return static_cast<int>(list.size()) - 1;
}

/// Adds materials to a document as they are asked for, each with its textures.
class GltfMaterials {
public:
    using ReadTexture = std::function<std::span<const std::byte>(const runtime::Blob&)>;
    /// Returns the buffer view.
    using AddImage = std::function<int(std::span<const std::byte>)>;

    GltfMaterials(tinygltf::Model& gltf, std::span<const runtime::Material> sources, ReadTexture read,
                  AddImage addImage)
        : gltf_(&gltf), sources_(sources), read_(std::move(read)), addImage_(std::move(addImage)) {}

    int indexOf(std::uint32_t index);

private:
    int textureIndex(const std::optional<runtime::Blob>& blob);
    void setEmission(const runtime::Material& source, tinygltf::Material& material);

    tinygltf::Model* gltf_;
    std::span<const runtime::Material> sources_;
    ReadTexture read_;
    AddImage addImage_;
    std::map<std::uint32_t, int> materials_;
    std::map<std::string, int> textures_;
};

std::string jsonOf(tinygltf::Model& gltf);
/// All that comes before the binary chunk's bytes. Throws FormatError past glTF's 4 GiB.
std::string glbFront(std::string text, std::size_t binarySize);

}  // namespace kiln::formats
