#include "gltf/writing.h"

#include <tiny_gltf.h>

#include <algorithm>
#include <limits>
#include <sstream>

#include "common/format_error.h"
#include "image/image_file.h"
#include "runtime/bytes.h"
#include "runtime/glb_format.h"

namespace kiln::formats {
namespace {

namespace glb = runtime::glb;

void setGltfAlphaMode(const runtime::Material& source, tinygltf::Material& material) {
    if (source.blend == runtime::Blend::Mask) {
        material.alphaMode = "MASK";
        material.alphaCutoff = source.cutoff;
    } else if (source.blend != runtime::Blend::Opaque) {
        material.alphaMode = "BLEND";
    }
}

/// glTF's emissive factor ends at 1, so a brighter emission is scaled down and an extension holds the rest.
void setGltfEmission(const runtime::Material& source, tinygltf::Material& material, tinygltf::Model& gltf) {
    const auto [red, green, blue] = source.emission;
    const float brightest = std::max({red, green, blue});
    const float strength = std::max(1.0F, brightest);
    material.emissiveFactor = {red / strength, green / strength, blue / strength};

    if (strength > 1) {
        const std::string extension = "KHR_materials_emissive_strength";
        tinygltf::Value::Object properties;
        properties["emissiveStrength"] = tinygltf::Value(double{strength});
        material.extensions[extension] = tinygltf::Value(properties);
        gltf.extensionsUsed = {extension};
    }
}

void writeGlbChunkHeader(runtime::ByteWriter& writer, std::string_view kind, std::size_t contentSize) {
    writer.write<std::uint32_t>(static_cast<std::uint32_t>(contentSize));
    writer.append(runtime::bytesOf(kind));
}

}  // namespace

GltfMaterials::GltfMaterials(tinygltf::Model& gltf, std::span<const runtime::Material> sources, ReadTexture readTexture,
                             AddImage addImage)
    : gltf_(&gltf), sources_(sources), readTexture_(std::move(readTexture)), addImage_(std::move(addImage)) {}

int GltfMaterials::findOrAdd(std::uint32_t sourceIndex) {
    if (!materialBySource_.contains(sourceIndex)) {
        materialBySource_[sourceIndex] = addMaterial(sources_[sourceIndex]);
    }
    return materialBySource_.at(sourceIndex);
}

int GltfMaterials::addMaterial(const runtime::Material& source) {
    tinygltf::Material material;
    material.name = source.name;
    material.doubleSided = source.doubleSided;
    setGltfAlphaMode(source, material);
    setGltfEmission(source, material, *gltf_);

    tinygltf::PbrMetallicRoughness& pbr = material.pbrMetallicRoughness;
    for (std::size_t channel = 0; channel < source.color.size(); ++channel) {
        pbr.baseColorFactor[channel] = std::min(source.color[channel], 1.0F);
    }
    pbr.metallicFactor = source.metallic;
    pbr.roughnessFactor = source.roughness;

    pbr.baseColorTexture.index = findOrAddTexture(source.colorTexture);
    pbr.metallicRoughnessTexture.index = findOrAddTexture(source.metallicRoughnessTexture);
    material.normalTexture.index = findOrAddTexture(source.normalTexture);
    material.normalTexture.scale = source.normalScale;
    material.occlusionTexture.index = findOrAddTexture(source.occlusionTexture);
    material.emissiveTexture.index = findOrAddTexture(source.emissionTexture);

    return addGltfItem(gltf_->materials, std::move(material));
}

int GltfMaterials::findOrAddTexture(const std::optional<runtime::Blob>& blob) {
    if (!blob) {
        return -1;
    }
    if (!textureByDigest_.contains(blob->digest)) {
        const std::span<const std::byte> file = readTexture_(*blob);
        tinygltf::Image image;
        image.mimeType = hasPngSignature(file) ? "image/png" : "image/jpeg";
        image.bufferView = addImage_(file);

        tinygltf::Texture texture;
        texture.source = addGltfItem(gltf_->images, std::move(image));
        textureByDigest_[blob->digest] = addGltfItem(gltf_->textures, std::move(texture));
    }
    return textureByDigest_.at(blob->digest);
}

std::string gltfToJsonText(tinygltf::Model& gltf) {
    std::ostringstream stream;
    tinygltf::TinyGLTF writer;
    // The images are already in the binary chunk, so tinygltf needs no way to write them.
    writer.SetImageWriter(nullptr, nullptr);
    writer.WriteGltfSceneToStream(&gltf, stream, /*prettyPrint=*/false, /*writeBinary=*/false);

    std::string text = std::move(stream).str();
    text.erase(text.rfind('}') + 1);
    return text;
}

std::string glbPreamble(std::string jsonText, std::size_t binarySize) {
    jsonText.resize(runtime::alignedUp(jsonText.size(), glb::alignment), ' ');

    std::size_t fileSize = glb::jsonStart + jsonText.size();
    if (binarySize > 0) {
        fileSize += glb::chunkHeaderSize + binarySize;
    }
    if (fileSize > std::numeric_limits<std::uint32_t>::max()) {
        constexpr std::size_t mebibyte = std::size_t{1024} * 1024;
        const std::string mebibytes = std::to_string(fileSize / mebibyte);
        throw FormatError("the model needs " + mebibytes + " MiB, and a GLB file ends at 4 GiB");
    }

    runtime::ByteWriter preamble;
    preamble.append(runtime::bytesOf(glb::magic));
    preamble.write<std::uint32_t>(glb::version);
    preamble.write<std::uint32_t>(static_cast<std::uint32_t>(fileSize));

    writeGlbChunkHeader(preamble, glb::jsonChunkKind, jsonText.size());
    preamble.append(runtime::bytesOf(jsonText));
    if (binarySize > 0) {
        writeGlbChunkHeader(preamble, glb::binaryChunkKind, binarySize);
    }
    return std::string(runtime::textOf(preamble.bytes()));
}

}  // namespace kiln::formats
