#include "gltf/writing.h"

#include <algorithm>
#include <limits>
#include <sstream>

#include "common/format_error.h"
#include "runtime/bytes.h"

namespace kiln::formats {

using runtime::Blend;

int GltfMaterials::textureIndex(const std::optional<runtime::Blob>& blob) {
    if (!blob) {
        return -1;
    }
    if (!textures_.contains(blob->digest)) {
        const auto bytes = read_(*blob);
        tinygltf::Image image;
        image.mimeType = runtime::textOf(bytes).starts_with("\x89PNG") ? "image/png" : "image/jpeg";
        image.bufferView = addImage_(bytes);
        tinygltf::Texture texture;
        texture.source = append(gltf_->images, std::move(image));
        textures_[blob->digest] = append(gltf_->textures, std::move(texture));
    }
    return textures_.at(blob->digest);
}

void GltfMaterials::setEmission(const runtime::Material& source, tinygltf::Material& material) {
    const float strength = std::max(1.0F, std::ranges::max(source.emission));
    material.emissiveFactor = {source.emission[0] / strength, source.emission[1] / strength,
                               source.emission[2] / strength};
    if (strength > 1) {
        const std::string extension = "KHR_materials_emissive_strength";
        material.extensions[extension] =
            tinygltf::Value(tinygltf::Value::Object{{"emissiveStrength", tinygltf::Value(double{strength})}});
        gltf_->extensionsUsed = {extension};
    }
}

int GltfMaterials::indexOf(std::uint32_t index) {
    if (materials_.contains(index)) {
        return materials_.at(index);
    }
    const runtime::Material& source = sources_[index];
    tinygltf::Material material;
    material.name = source.name;
    auto& pbr = material.pbrMetallicRoughness;
    std::ranges::transform(source.color, pbr.baseColorFactor.begin(),
                           [](float value) { return std::min(value, 1.0F); });
    pbr.metallicFactor = source.metallic;
    pbr.roughnessFactor = source.roughness;
    pbr.baseColorTexture.index = textureIndex(source.colorTexture);
    pbr.metallicRoughnessTexture.index = textureIndex(source.metallicRoughnessTexture);
    material.normalTexture.index = textureIndex(source.normalTexture);
    material.normalTexture.scale = source.normalScale;
    material.occlusionTexture.index = textureIndex(source.occlusionTexture);
    material.emissiveTexture.index = textureIndex(source.emissionTexture);
    material.doubleSided = source.doubleSided;
    if (source.blend == Blend::Mask) {
        material.alphaMode = "MASK";
        material.alphaCutoff = source.cutoff;
    } else if (source.blend != Blend::Opaque) {
        material.alphaMode = "BLEND";
    }
    setEmission(source, material);
    return materials_[index] = append(gltf_->materials, std::move(material));
}

std::string jsonOf(tinygltf::Model& gltf) {
    std::ostringstream stream;
    tinygltf::TinyGLTF writer;
    writer.SetImageWriter(nullptr, nullptr);
    writer.WriteGltfSceneToStream(&gltf, stream, false, false);
    std::string text = std::move(stream).str();
    text.erase(text.rfind('}') + 1);
    return text;
}

std::string glbFront(std::string text, std::size_t binarySize) {
    text.append((4 - text.size() % 4) % 4, ' ');
    const std::size_t total = 12 + 8 + text.size() + (binarySize > 0 ? 8 + binarySize : 0);
    if (total > std::numeric_limits<std::uint32_t>::max()) {
        throw FormatError("the model needs " + std::to_string(total >> 20U) + " MiB, and a GLB file ends at 4 GiB");
    }
    runtime::ByteWriter front;
    front.append(runtime::bytesOf("glTF"));
    front.write<std::uint32_t>(2);
    front.write<std::uint32_t>(static_cast<std::uint32_t>(total));
    front.write<std::uint32_t>(static_cast<std::uint32_t>(text.size()));
    front.append(runtime::bytesOf("JSON" + text));
    if (binarySize > 0) {
        front.write<std::uint32_t>(static_cast<std::uint32_t>(binarySize));
        front.append(runtime::bytesOf({"BIN\0", 4}));
    }
    return std::string(runtime::textOf(front.bytes()));
}

}  // namespace kiln::formats
