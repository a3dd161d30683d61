#include "bake/materials.h"

#include "common/imported_model.h"
#include "runtime/checksum.h"

namespace kiln {
namespace {

std::optional<Blob>& textureNamed(runtime::Material& material, const std::string& key) {
    const std::array slots{&material.colorTexture, &material.metallicRoughnessTexture, &material.normalTexture,
                           &material.occlusionTexture, &material.emissionTexture};
    const auto& ports = graphs::texturePorts();
    return *slots.at(static_cast<std::size_t>(std::ranges::find(ports, key, &graphs::PortSpec::name) - ports.begin()));
}

runtime::Material standardGrey() { return {.color = {0.5F, 0.5F, 0.5F, 1}, .roughness = 0.8F, .standard = true}; }

}  // namespace

std::uint32_t MaterialTable::indexOf(const MaterialRef& material) {
    const auto source = sources_.find({material.graph, material.name});
    const bool hasFile = source != sources_.end() && source->second.file;
    const bool isImported = !hasFile && material.imported && material.imported->defined;
    const std::pair identity(material.name, hasFile      ? source->second.file->path.string()
                                            : isImported ? material.imported->identity
                                                         : "");
    const auto index = static_cast<std::uint32_t>(std::ranges::find(identities_, identity) - identities_.begin());
    if (index == identities_.size()) {
        identities_.push_back(identity);
        materials_.push_back(hasFile      ? fromFile(source->second)
                             : isImported ? fromImport(*material.imported)
                                          : standardGrey());
        materials_.back().name = material.name.empty() ? "default" : material.name;
    }
    return index;
}

runtime::Material MaterialTable::fromFile(const MaterialSource& source) const {
    const graphs::Literals& values = source.file->values;
    const auto number = [&](const char* key, std::size_t component = 0) {
        return static_cast<float>(values.at(key).numbers.at(component));
    };
    const float strength = number("emission_strength");
    const auto& blends = std::ranges::find(graphs::materialPorts(), "blend", &graphs::PortSpec::name)->choices;
    runtime::Material material{
        .color = {number("color", 0), number("color", 1), number("color", 2), number("color", 3)},
        .metallic = number("metallic"),
        .roughness = number("roughness"),
        .emission = {number("emission", 0) * strength, number("emission", 1) * strength,
                     number("emission", 2) * strength},
        .blend = static_cast<runtime::Blend>(std::ranges::find(blends, values.at("blend").text) - blends.begin()),
        .cutoff = number("cutoff"),
        .doubleSided = number("double_sided") != 0,
        .normalScale = number("normal_scale"),
    };
    for (const auto& [key, image] : source.imageFiles) {
        textureNamed(material, key) = store_->put(runtime::bytesOf(image->bytes));
    }
    for (const auto& [key, blob] : source.cookedImages) {
        textureNamed(material, key) = blob;
    }
    for (const auto& [name, text] : source.file->shader) {
        material.shader.push_back({name, store_->put(runtime::bytesOf(text->text))});
    }
    return material;
}

runtime::Material MaterialTable::fromImport(const formats::ImportedMaterial& imported) const {
    runtime::Material material = imported.values;
    for (const auto& [key, bytes] : imported.textures) {
        textureNamed(material, key) = store_->put(runtime::bytesOf(bytes));
    }
    return material;
}

std::string fingerprintOf(const graphs::MaterialFile& file) {
    runtime::ByteWriter all;
    for (const auto& [key, value] : file.values) {
        all.text(key == "shader" ? "" : key + "=" + value.print());
    }
    for (const auto& [name, text] : file.shader) {
        all.text(name);
        all.text(text->text);
    }
    return runtime::fingerprint(all.bytes());
}

}  // namespace kiln
