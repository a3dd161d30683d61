#include "obj/obj_reader.h"

#include <tiny_obj_loader.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>
#include <sstream>

#include "common/format_error.h"
#include "common/polygon.h"
#include "obj/lines.h"
#include "obj/mtl_reader.h"

namespace kiln::formats {
namespace {

/// tinyobjloader reads what it cannot parse as zeros and counts a face's corners in one byte, so this pass checks each
/// line and notes each face's size and material.
class Survey {
public:
    struct Face {
        std::uint32_t corners;
        int material;
    };

    Survey(std::string_view text, const ObjMaterials& materials) : leftOut(materials.leftOut) {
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
                material = materials.numbers.find(rest)->second;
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

/// tinyobjloader would take the next corner's number for the one that `f 1// 2// 3//` leaves out.
void blankTrailingSlashes(std::string& text) {
    forEachLine(text, [&](std::size_t /*number*/, std::string_view keyword, std::string_view rest) {
        while (keyword == "f" && !rest.empty()) {
            const std::string_view word = takeWord(rest);
            const auto last = std::make_reverse_iterator(text.begin() + (word.data() + word.size() - text.data()));
            std::fill_n(last, word.size() - (word.find_last_not_of('/') + 1), ' ');
        }
    });
}

/// Joins lines that end in a backslash, and blanks comments on lines of their own or after a face. Names may hold `#`.
std::string plainLines(std::string_view source) {
    std::string text(source);
    std::ranges::replace(text, '\r', '\n');
    for (std::size_t at = 0; (at = text.find('#', at)) != std::string::npos;) {
        const std::size_t end = std::min(text.find('\n', at), text.size());
        const std::size_t first = text.find_first_not_of(" \t", text.rfind('\n', at) + 1);
        if (first == at || text.compare(first, 2, "f ") == 0 || text.compare(first, 2, "f\t") == 0) {
            text.replace(at, end - at, end - at, ' ');
        }
        at = end;
    }
    for (std::size_t at = 0; (at = text.find("\\\n", at)) != std::string::npos;) {
        text.replace(at, 2, "  ");
    }
    blankTrailingSlashes(text);
    return text;
}

}  // namespace

std::vector<std::string> scanObj(std::string_view text, const Companions& companions) {
    std::vector<std::string> names;
    std::ranges::transform(readMaterials(plainLines(text), companions).used, std::back_inserter(names),
                           [](const auto& material) { return material.values.name; });
    return names;
}

ImportedModel readObj(std::string_view source, const Companions& companions) {
    const std::string text = plainLines(source);
    ObjMaterials materials = readMaterials(text, companions);
    const Survey survey(text, materials);
    ImportedModel model{{}, std::move(materials.used), {survey.leftOut.begin(), survey.leftOut.end()}, true};

    tinyobj::attrib_t pool;
    std::vector<tinyobj::shape_t> shapes;
    std::vector<tinyobj::material_t> unused;
    std::string remarks;
    std::string problem;
    std::istringstream stream(text);
    if (!tinyobj::LoadObj(&pool, &shapes, &unused, &remarks, &problem, &stream, nullptr, false, true)) {
        throw FormatError(problem.substr(0, problem.find('\n')));
    }
    // Some scanners write colours from 0 to 255.
    if (std::ranges::any_of(pool.colors, [](float channel) { return channel > 1.5F; })) {
        std::ranges::transform(pool.colors, pool.colors.begin(), [](float channel) { return channel / 255; });
    }
    const auto hasNormal = [&](const tinyobj::index_t& corner) {
        const auto first = static_cast<std::size_t>(corner.normal_index) * 3;
        return corner.normal_index >= 0 &&
               (pool.normals.at(first) != 0 || pool.normals.at(first + 1) != 0 || pool.normals.at(first + 2) != 0);
    };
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
        const bool hasNormals = std::ranges::all_of(rest.first(face.corners), hasNormal);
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
