#include "obj/mtl_reader.h"

#include <tiny_obj_loader.h>

#include <cmath>
#include <filesystem>
#include <sstream>

#include "common/format_error.h"
#include "image/image_file.h"
#include "obj/lines.h"
#include "runtime/bytes.h"

namespace kiln::formats {
namespace {

struct Definition {
    tinyobj::material_t values;
    std::filesystem::path folder;
    std::set<std::string, std::less<>> keywords;  ///< tinyobjloader does not say which values were given.
};

using Definitions = std::map<std::string, Definition, std::less<>>;

/// The format names no encoding. What is not UTF-8 is taken as Latin-1, as older Windows tools write it.
std::string asUtf8(std::string_view name) {
    int owed = 0;
    bool isValid = true;
    std::string widened;
    for (const unsigned byte : std::span(reinterpret_cast<const unsigned char*>(name.data()), name.size())) {
        isValid = isValid && (byte >> 6U == 2) == (owed > 0) && byte != 0xC0 && byte != 0xC1 && byte <= 0xF4;
        owed = byte < 0xC0 ? std::max(owed - 1, 0) : byte < 0xE0 ? 1 : byte < 0xF0 ? 2 : 3;
        widened += byte < 0x80
                       ? std::string{static_cast<char>(byte)}
                       : std::string{static_cast<char>(0xC0U | byte >> 6U), static_cast<char>(0x80U | (byte & 0x3FU))};
    }
    return isValid && owed == 0 ? std::string(name) : widened;
}

void readLibrary(std::string name, const Companions& companions, Definitions& definitions) {
    std::ranges::replace(name, '\\', '/');
    std::stringstream plain;
    Definition* current = nullptr;
    forEachLine(runtime::textOf(companions(name)), [&](std::size_t, std::string_view keyword, std::string_view rest) {
        if (keyword == "newmtl") {
            current = &(definitions[std::string(rest)] = {{}, std::filesystem::path(name).parent_path(), {}});
        } else if (current != nullptr) {
            current->keywords.emplace(keyword);
        }
        const bool isGrey = (keyword == "Kd" || keyword == "Ke") && rest.find_first_of(" \t") == std::string_view::npos;
        plain << keyword << ' ' << rest << ' ' << (isGrey ? rest : "") << ' ' << (isGrey ? rest : "") << '\n';
    });
    std::map<std::string, int> numbers;
    std::vector<tinyobj::material_t> materials;
    std::string remarks;
    tinyobj::LoadMtl(&numbers, &materials, &plain, &remarks, &remarks);
    for (const tinyobj::material_t& material : materials) {
        if (const auto known = definitions.find(trimmed(material.name)); known != definitions.end()) {
            known->second.values = material;
        }
    }
}

void addTexture(const char* key, std::string name, const Definition& definition, const Companions& companions,
                ImportedMaterial& material) {
    if (name.empty()) {
        return;
    }
    std::ranges::replace(name, '\\', '/');
    const auto bytes = companions((definition.folder / asUtf8(name)).generic_string());
    try {
        pixelCountOf(bytes);
    } catch (const FormatError& error) {
        throw FormatError("texture `" + name + "`: " + error.what());
    }
    material.textures[key] = runtime::textOf(bytes);
}

ImportedMaterial convert(const Definition& definition, const Companions& companions, std::set<std::string>& leftOut) {
    const tinyobj::material_t& source = definition.values;
    ImportedMaterial material;
    addTexture("color_texture", source.diffuse_texname, definition, companions, material);
    addTexture("normal_texture", source.normal_texname, definition, companions, material);
    addTexture("emission_texture", source.emissive_texname, definition, companions, material);
    for (const std::string& keyword : definition.keywords) {
        if ((keyword.starts_with("map_") && keyword != "map_Kd" && keyword != "map_Ke") || keyword == "bump" ||
            keyword == "disp") {
            leftOut.insert("`" + asUtf8(keyword) + "` textures");
        }
    }
    const tinyobj::texture_option_t& placing = source.diffuse_texopt;
    if (!source.diffuse_texname.empty() && (placing.scale[0] != 1 || placing.scale[1] != 1 ||
                                            placing.origin_offset[0] != 0 || placing.origin_offset[1] != 0)) {
        leftOut.insert("the scale and offset of textures");
    }
    const auto within = [](float value, float most) { return value > 0 ? std::min(value, most) : 0; };
    const auto unit = [&](float value) { return within(value, 1); };
    runtime::Material& values = material.values;
    for (std::size_t channel = 0; channel < 3; ++channel) {
        // A map without its colour stands alone.
        values.color[channel] = definition.keywords.contains("Kd") ? unit(source.diffuse[channel]) : 1;
        values.emission[channel] = definition.keywords.contains("Ke") || source.emissive_texname.empty()
                                       ? within(source.emission[channel], 1e6F)
                                       : 1;
    }
    values.color[3] = unit(source.dissolve);
    values.metallic = unit(source.metallic);
    values.roughness =
        definition.keywords.contains("Pr") ? unit(source.roughness) : 1 - std::sqrt(unit(source.shininess / 1000));
    values.blend = source.dissolve < 1 ? runtime::Blend::Alpha : runtime::Blend::Opaque;
    return material;
}

}  // namespace

ObjMaterials readMaterials(std::string_view obj, const Companions& companions) {
    ObjMaterials materials;
    Definitions definitions;
    forEachLine(obj, [&](std::size_t, std::string_view keyword, std::string_view rest) {
        if (keyword == "usemtl") {
            materials.numbers.emplace(rest, materials.numbers.size());
        }
        // Several libraries may share the line, and a name may hold spaces.
        while (keyword == "mtllib" && !rest.empty()) {
            const std::size_t end = std::min(rest.find(".mtl "), rest.size()) + 4;
            readLibrary(asUtf8(rest.substr(0, end)), companions, definitions);
            rest = trimmed(rest.substr(std::min(end, rest.size())));
        }
    });
    materials.used.resize(materials.numbers.size());
    for (const auto& [name, number] : materials.numbers) {
        const auto found = definitions.find(name);
        ImportedMaterial& material = materials.used[static_cast<std::size_t>(number)];
        material = found != definitions.end() ? convert(found->second, companions, materials.leftOut)
                                              : ImportedMaterial{.defined = false};
        material.values.name = asUtf8(name);
        material.identify();
    }
    return materials;
}

}  // namespace kiln::formats
