#include "obj/obj_reader.h"

#include <tiny_obj_loader.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <set>
#include <sstream>

#include "common/format_error.h"
#include "common/polygon.h"
#include "image/image_file.h"
#include "runtime/bytes.h"

namespace kiln::formats {
namespace {

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string_view takeWord(std::string_view& rest) {
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
    rest = trimmed(rest.substr(word.size()));
    return word;
}

/// Calls `visit(number, keyword, rest)` for each line.
template <class Visit>
void forEachLine(std::string_view text, const Visit& visit) {
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::size_t end = std::min(text.find('\n'), text.size());
        std::string_view rest = trimmed(text.substr(0, end));
        const std::string_view keyword = takeWord(rest);
        visit(number, keyword, rest);
        text.remove_prefix(std::min(end + 1, text.size()));
    }
}

ImportedMaterial convert(const tinyobj::material_t& source, const std::filesystem::path& folder,
                         const Companions& companions) {
    ImportedMaterial material;
    for (auto [key, name] :
         {std::pair("color_texture", source.diffuse_texname), std::pair("normal_texture", source.normal_texname),
          std::pair("emission_texture", source.emissive_texname)}) {
        std::ranges::replace(name, '\\', '/');
        if (name.empty()) {
            continue;
        }
        const auto bytes = companions((folder / name).generic_string());
        try {
            pixelCountOf(bytes);
        } catch (const FormatError& error) {
            throw FormatError("texture `" + name + "`: " + error.what());
        }
        material.textures[key] = runtime::textOf(bytes);
    }
    const auto unit = [](float value) { return value > 0 ? std::min(value, 1.0F) : 0; };
    runtime::Material& values = material.values;
    values.name = trimmed(source.name);
    values.color = {unit(source.diffuse[0]), unit(source.diffuse[1]), unit(source.diffuse[2]), unit(source.dissolve)};
    std::ranges::transform(source.emission, values.emission.begin(),
                           [](float value) { return value > 0 ? std::min(value, 1e6F) : 0; });
    values.metallic = unit(source.metallic);
    values.roughness = source.roughness > 0 ? unit(source.roughness)
                                            : 1 - std::sqrt(unit(source.shininess / 1000));  // As Blender writes Ns.
    values.blend = source.dissolve < 1 ? runtime::Blend::Alpha : runtime::Blend::Opaque;
    return material;
}

/// Those that the faces use, in the order of their first use.
std::vector<ImportedMaterial> readMaterials(std::string_view text, const Companions& companions) {
    std::vector<std::string> used;
    std::map<std::string, std::pair<tinyobj::material_t, std::filesystem::path>> defined;
    const auto readLibrary = [&](std::string name) {
        std::ranges::replace(name, '\\', '/');
        std::istringstream stream{std::string(runtime::textOf(companions(name)))};
        std::map<std::string, int> numbers;
        std::vector<tinyobj::material_t> materials;
        std::string remarks;
        tinyobj::LoadMtl(&numbers, &materials, &stream, &remarks, &remarks);
        for (const tinyobj::material_t& material : materials) {
            defined.try_emplace(std::string(trimmed(material.name)), material,
                                std::filesystem::path(name).parent_path());
        }
    };
    forEachLine(text, [&](std::size_t, std::string_view keyword, std::string_view rest) {
        if (keyword == "usemtl" && std::ranges::find(used, rest) == used.end()) {
            used.emplace_back(rest);
        }
        // Several libraries may share the line, and a name may hold spaces.
        while (keyword == "mtllib" && !rest.empty()) {
            const std::size_t end = std::min(rest.find(".mtl "), rest.size()) + 4;
            readLibrary(std::string(rest.substr(0, end)));
            rest = trimmed(rest.substr(std::min(end, rest.size())));
        }
    });
    std::vector<ImportedMaterial> materials;
    for (const std::string& name : used) {
        const auto found = defined.find(name);
        materials.push_back(found != defined.end() ? convert(found->second.first, found->second.second, companions)
                                                   : ImportedMaterial{{.name = name}, {}, false, ""});
        materials.back().identify();
    }
    return materials;
}

/// tinyobjloader reads what it cannot parse as zeros and counts a face's corners in one byte, so this pass checks each
/// line and notes each face's size and material.
class Survey {
public:
    struct Face {
        std::uint32_t corners;
        int material;
    };

    Survey(std::string_view text, std::span<const ImportedMaterial> materials) {
        int material = -1;
        forEachLine(text, [&](std::size_t number, std::string_view keyword, std::string_view rest) {
            line_ = number;
            if (keyword == "v" || keyword == "vt" || keyword == "vn") {
                const std::size_t kind = keyword == "v" ? 0 : keyword == "vt" ? 1 : 2;
                const std::size_t numbers = countNumbers(rest, kind == 1 ? 1 : 3);
                hasColors = hasColors || (kind == 0 && numbers >= 6);
                ++counts_.at(kind);
            } else if (keyword == "f") {
                faces.push_back({countCorners(rest), material});
            } else if (keyword == "usemtl") {
                material = static_cast<int>(
                    std::ranges::find(materials, rest, [](const auto& known) { return known.values.name; }) -
                    materials.begin());
            } else if (keyword == "l" || keyword == "p" || keyword == "curv" || keyword == "surf") {
                leftOut.insert(keyword == "l" ? "lines" : keyword == "p" ? "points" : "free-form curves and surfaces");
            }
        });
    }

    std::vector<Face> faces;
    std::set<std::string> leftOut;
    bool hasColors = false;

private:
    [[noreturn]] void fail(const std::string& problem) const {
        throw FormatError("line " + std::to_string(line_) + ": " + problem);
    }

    std::size_t countNumbers(std::string_view rest, std::size_t fewest) const {
        std::size_t count = 0;
        for (; !rest.empty() && !rest.starts_with('#'); ++count) {
            const std::string word(takeWord(rest));
            double value = 0;
            const char* const end = word.data() + word.size();
            if (std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, value).ptr != end ||
                !(std::abs(value) < 3e38)) {
                fail("`" + word.substr(0, 40) + "` is not a finite number");
            }
        }
        if (count < fewest) {
            fail("a vertex has too few numbers; is the file truncated?");
        }
        return count;
    }

    std::uint32_t countCorners(std::string_view rest) const {
        std::uint32_t corners = 0;
        for (; !rest.empty() && !rest.starts_with('#'); ++corners) {
            const std::string_view word = takeWord(rest);
            std::string_view parts = word;
            for (std::size_t kind = 0; kind < 3 && !parts.empty(); ++kind) {
                const std::string_view part = parts.substr(0, parts.find('/'));
                parts.remove_prefix(std::min(part.size() + 1, parts.size()));
                std::int64_t index = 0;
                const bool parsed =
                    std::from_chars(part.data(), part.data() + part.size(), index).ptr == part.data() + part.size();
                if ((kind == 0 || !part.empty()) &&
                    (!parsed || index == 0 || index > counts_.at(kind) || index < -counts_.at(kind))) {
                    fail("the face's corner `" + std::string(word.substr(0, 40)) +
                         "` names a vertex that does not exist");
                }
            }
        }
        if (corners < 3) {
            fail("a face has fewer than three corners; is the file truncated?");
        }
        return corners;
    }

    std::array<std::int64_t, 3> counts_{};
    std::size_t line_ = 0;
};

/// Gathers the faces of one material, with a vertex for each distinct corner.
class MeshBuilder {
public:
    void addFace(std::span<const tinyobj::index_t> corners, const tinyobj::attrib_t& pool, bool hasNormals,
                 bool hasColors) {
        std::vector<std::uint32_t> vertices;
        std::vector<std::array<float, 3>> positions;
        for (const tinyobj::index_t& corner : corners) {
            const auto vertex = static_cast<std::size_t>(corner.vertex_index);
            const auto [known, isNew] = numbers_.try_emplace(
                {corner.vertex_index, corner.texcoord_index, corner.normal_index}, numbers_.size());
            vertices.push_back(known->second);
            positions.push_back(
                {pool.vertices.at(vertex * 3), pool.vertices.at(vertex * 3 + 1), pool.vertices.at(vertex * 3 + 2)});
            if (!isNew) {
                continue;
            }
            mesh.positions.insert(mesh.positions.end(), positions.back().begin(), positions.back().end());
            const auto uv = static_cast<std::size_t>(corner.texcoord_index) * 2;
            mesh.uvs.push_back(corner.texcoord_index < 0 ? 0 : pool.texcoords.at(uv));
            mesh.uvs.push_back(corner.texcoord_index < 0 ? 0 : 1 - pool.texcoords.at(uv + 1));
            for (std::size_t axis = 0; axis < 3 && hasNormals; ++axis) {
                mesh.normals.push_back(pool.normals.at(static_cast<std::size_t>(corner.normal_index) * 3 + axis));
            }
            for (std::size_t channel = 0; channel < 4 && hasColors; ++channel) {
                mesh.colors.push_back(channel == 3 ? 1 : pool.colors.at(vertex * 3 + channel));
            }
        }
        for (const std::uint32_t corner : triangulatePolygon(positions)) {
            mesh.indices.push_back(vertices[corner]);
        }
    }

    ImportedMesh mesh;

private:
    std::map<std::array<int, 3>, std::uint32_t> numbers_;
};

/// Joins lines that end in a backslash, and drops comments that follow a face.
std::string plainLines(std::string_view source) {
    std::string text(source);
    for (std::size_t at = 0; (at = text.find("\\\n", at)) != std::string::npos;) {
        text.replace(at, 2, "  ");
    }
    for (std::size_t at = 0; (at = text.find(" #", at)) != std::string::npos; ++at) {
        if (text.compare(text.rfind('\n', at) + 1, 2, "f ") == 0) {
            const std::size_t length = std::min(text.find('\n', at), text.size()) - at;
            text.replace(at, length, length, ' ');
        }
    }
    return text;
}

}  // namespace

std::vector<std::string> scanObj(std::string_view text, const Companions& companions) {
    std::vector<std::string> names;
    std::ranges::transform(readMaterials(text, companions), std::back_inserter(names),
                           [](const auto& material) { return material.values.name; });
    return names;
}

ImportedModel readObj(std::string_view source, const Companions& companions) {
    const std::string text = plainLines(source);
    ImportedModel model{{}, readMaterials(text, companions), {}, true};
    const Survey survey(text, model.materials);
    model.leftOut.assign(survey.leftOut.begin(), survey.leftOut.end());

    tinyobj::attrib_t pool;
    std::vector<tinyobj::shape_t> shapes;
    std::vector<tinyobj::material_t> unused;
    std::string remarks;
    std::string problem;
    std::istringstream stream(text);
    if (!tinyobj::LoadObj(&pool, &shapes, &unused, &remarks, &problem, &stream, nullptr, false, true)) {
        throw FormatError(problem.substr(0, problem.find('\n')));
    }
    std::vector<tinyobj::index_t> corners;
    for (const tinyobj::shape_t& shape : shapes) {
        corners.insert(corners.end(), shape.mesh.indices.begin(), shape.mesh.indices.end());
    }
    std::map<std::pair<int, bool>, MeshBuilder> builders;
    std::span<const tinyobj::index_t> rest = corners;
    for (const Survey::Face& face : survey.faces) {
        if (face.corners > rest.size()) {
            throw FormatError("its faces cannot be read");
        }
        const bool hasNormals =
            std::ranges::all_of(rest.first(face.corners), [](const auto& corner) { return corner.normal_index >= 0; });
        builders[{face.material, hasNormals}].addFace(rest.first(face.corners), pool, hasNormals, survey.hasColors);
        rest = rest.subspan(face.corners);
    }
    for (auto& [kind, builder] : builders) {
        builder.mesh.material = kind.first;
        builder.mesh.placements = {{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}};
        model.meshes.push_back(std::move(builder.mesh));
    }
    return model;
}

std::string objReaderVersion() { return "tinyobjloader " KILN_TINYOBJLOADER_VERSION; }

}  // namespace kiln::formats
