#include "obj/mtl_reader.h"

#include <tiny_obj_loader.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <sstream>

#include "image/image_file.h"
#include "obj/lines.h"
#include "runtime/bytes.h"

namespace kiln::formats {
namespace {

/// A material as an MTL file defines it.
struct MtlDefinition {
    tinyobj::material_t values;
    std::filesystem::path folder;  ///< The MTL file's folder, which the paths of its textures start from.
    /// The keywords that the definition uses. tinyobjloader does not say which values were given.
    std::set<std::string, std::less<>> keywords;
};

using MtlDefinitions = std::map<std::string, MtlDefinition, std::less<>>;

/// The format names no encoding. What is not UTF-8 is taken as Latin-1, as older Windows tools write it.
std::string asUtf8(const std::string& name) {
    const auto length = static_cast<std::int32_t>(name.size());
    UErrorCode status = U_ZERO_ERROR;
    // Without a buffer, ICU only checks the text.
    u_strFromUTF8(nullptr, 0, nullptr, name.data(), length, &status);
    if (status != U_INVALID_CHAR_FOUND) {
        return name;
    }
    std::string converted;
    icu::UnicodeString(name.data(), length, "ISO-8859-1").toUTF8String(converted);
    return converted;
}

std::string withForwardSlashes(std::string path) {
    std::replace(path.begin(), path.end(), '\\', '/');
    return path;
}

/// Starts a definition for each material in the file, with its folder and keywords but without its values.
void listMtlDefinitions(std::string_view text, const std::filesystem::path& folder, MtlDefinitions& definitions) {
    MtlDefinition* current = nullptr;
    while (!text.empty()) {
        const ObjLine line = takeLine(text);
        if (line.keyword == "newmtl") {
            current = &definitions[std::string(line.arguments)];
            *current = MtlDefinition{.folder = folder};
        } else if (current != nullptr) {
            current->keywords.emplace(line.keyword);
        }
    }
}

/// A colour with one number is a grey, which tinyobjloader would read as red. This repeats the number for all channels.
std::string expandMtlGreys(std::string_view text) {
    std::ostringstream expanded;
    while (!text.empty()) {
        const ObjLine line = takeLine(text);
        const bool isColor = line.keyword == "Kd" || line.keyword == "Ke";
        const bool hasOneWord = line.arguments.find_first_of(objBlanks) == std::string_view::npos;
        const std::string_view repeat = isColor && hasOneWord ? line.arguments : "";
        expanded << line.keyword << ' ' << line.arguments << ' ' << repeat << ' ' << repeat << '\n';
    }
    return expanded.str();
}

void readMtlFile(const std::string& path, const Companions& companions, MtlDefinitions& definitions) {
    const std::string_view text = runtime::textOf(companions(path));
    listMtlDefinitions(text, std::filesystem::path(path).parent_path(), definitions);

    std::istringstream stream(expandMtlGreys(text));
    std::map<std::string, int> ignoredIndices;
    std::vector<tinyobj::material_t> materials;
    std::string ignoredMessages;
    tinyobj::LoadMtl(&ignoredIndices, &materials, &stream, &ignoredMessages, &ignoredMessages);

    for (const tinyobj::material_t& material : materials) {
        const auto definition = definitions.find(trimBlanks(material.name));
        if (definition != definitions.end()) {
            definition->second.values = material;
        }
    }
}

/// Reads the files of one `mtllib` line. A name may hold spaces, so only ".mtl" and a space ends one.
void readMtlFiles(std::string_view names, const Companions& companions, MtlDefinitions& definitions) {
    constexpr std::string_view extension = ".mtl";
    while (!names.empty()) {
        const std::size_t extensionStart = names.find(".mtl ");
        const bool isLast = extensionStart == std::string_view::npos;
        const std::string_view name = isLast ? names : names.substr(0, extensionStart + extension.size());

        readMtlFile(withForwardSlashes(asUtf8(std::string(name))), companions, definitions);
        names = trimBlanks(names.substr(name.size()));
    }
}

void addMtlTexture(const char* key, const std::string& givenName, const MtlDefinition& definition,
                   const Companions& companions, ImportedMaterial& material) {
    if (givenName.empty()) {
        return;
    }
    const std::string name = withForwardSlashes(givenName);
    const std::filesystem::path path = definition.folder / asUtf8(name);

    const std::span<const std::byte> file = companions(path.generic_string());
    checkImageFile(file, "texture `" + name + "`");
    material.textures[key] = runtime::textOf(file);
}

bool isUnreadMtlTexture(const std::string& keyword) {
    if (keyword == "map_Kd" || keyword == "map_Ke") {
        return false;
    }
    return keyword.starts_with("map_") || keyword == "bump" || keyword == "disp";
}

void noteUnreadMtlFeatures(const MtlDefinition& definition, std::set<std::string>& leftOut) {
    for (const std::string& keyword : definition.keywords) {
        if (isUnreadMtlTexture(keyword)) {
            leftOut.insert("`" + asUtf8(keyword) + "` textures");
        }
    }

    if (definition.values.diffuse_texname.empty()) {
        return;
    }
    const tinyobj::texture_option_t& options = definition.values.diffuse_texopt;
    const bool isScaled = options.scale[0] != 1 || options.scale[1] != 1;
    const bool isOffset = options.origin_offset[0] != 0 || options.origin_offset[1] != 0;
    if (isScaled || isOffset) {
        leftOut.insert("the scale and offset of textures");
    }
}

/// Limits a value to the range from 0 to `largest`. A NaN becomes 0.
float clampMtlValue(float value, float largest = 1) { return value > 0 ? std::min(value, largest) : 0; }

float mtlRoughness(const MtlDefinition& definition) {
    if (definition.keywords.contains("Pr")) {
        return clampMtlValue(definition.values.roughness);
    }
    constexpr float largestShininess = 1000;
    return 1 - std::sqrt(clampMtlValue(definition.values.shininess / largestShininess));
}

runtime::Material mtlMaterialValues(const MtlDefinition& definition) {
    constexpr float largestEmission = 1e6F;
    const tinyobj::material_t& source = definition.values;

    // A colour multiplies its texture, so a texture that is given without its colour gets white.
    const bool hasColor = definition.keywords.contains("Kd");
    const bool hasOnlyEmissionTexture = !source.emissive_texname.empty() && !definition.keywords.contains("Ke");

    runtime::Material values;
    for (std::size_t channel = 0; channel < 3; ++channel) {
        values.color[channel] = hasColor ? clampMtlValue(source.diffuse[channel]) : 1;
        values.emission[channel] =
            hasOnlyEmissionTexture ? 1 : clampMtlValue(source.emission[channel], largestEmission);
    }
    values.color[3] = clampMtlValue(source.dissolve);
    values.metallic = clampMtlValue(source.metallic);
    values.roughness = mtlRoughness(definition);
    values.blend = source.dissolve < 1 ? runtime::Blend::Alpha : runtime::Blend::Opaque;
    return values;
}

ImportedMaterial importMtlMaterial(const MtlDefinition& definition, const Companions& companions) {
    ImportedMaterial material;
    material.values = mtlMaterialValues(definition);
    addMtlTexture("color_texture", definition.values.diffuse_texname, definition, companions, material);
    addMtlTexture("normal_texture", definition.values.normal_texname, definition, companions, material);
    addMtlTexture("emission_texture", definition.values.emissive_texname, definition, companions, material);
    return material;
}

}  // namespace

ObjMaterials readMaterials(std::string_view obj, const Companions& companions) {
    ObjMaterials materials;
    MtlDefinitions definitions;
    while (!obj.empty()) {
        const ObjLine line = takeLine(obj);
        if (line.keyword == "usemtl") {
            const auto nextIndex = static_cast<int>(materials.indexByName.size());
            materials.indexByName.try_emplace(std::string(line.arguments), nextIndex);
        } else if (line.keyword == "mtllib") {
            readMtlFiles(line.arguments, companions, definitions);
        }
    }

    materials.used.resize(materials.indexByName.size());
    for (const auto& [name, index] : materials.indexByName) {
        ImportedMaterial& material = materials.used[static_cast<std::size_t>(index)];
        const auto definition = definitions.find(name);
        if (definition != definitions.end()) {
            material = importMtlMaterial(definition->second, companions);
            noteUnreadMtlFeatures(definition->second, materials.leftOut);
        } else {
            material.defined = false;
        }
        material.values.name = asUtf8(name);
        material.identify();
    }
    return materials;
}

}  // namespace kiln::formats
