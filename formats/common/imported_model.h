// What the readers of model files return.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/import_notes.h"
#include "kiln/runtime/output.h"

namespace kiln::formats {

constexpr std::size_t mostGltfUvSets = 8;

struct ImportedMaterial {
    runtime::Material values;                     ///< The texture fields here stay empty.
    std::map<std::string, std::string> textures;  ///< PNG or JPEG bytes, by `TextureSampling::texture`.
    bool defined = true;                          ///< False if the file gives only a name.
    std::string identity;                         ///< A hash of the other members.

    /// Sets `identity`, once the other members are final.
    void identify();
};

/// Triangles of one material. Absent attributes are empty.
struct ImportedMesh {
    std::vector<float> positions;
    std::vector<float> normals;
    std::vector<float> uvs;     ///< The origin is at the top left, as in glTF.
    std::vector<float> colors;  ///< RGBA.
    std::vector<std::vector<float>> furtherUvs;
    std::vector<std::uint32_t> indices;
    /// For each triangle, the first triangle of its polygon. It is empty for a format that has only triangles.
    std::vector<std::uint32_t> faces;
    int material = -1;  ///< An index into the model's materials, or -1 for none.

    /// The transform of each copy of the mesh: the X, Y and Z axes and then the translation.
    std::vector<std::array<float, 12>> placements;
    /// What was taken from the positions and added to the placements, to keep a far model precise.
    std::array<float, 3> pivot{};
    /// Meshes of one shape are the materials of one object, and have the same copies.
    std::size_t shape = 0;
    /// The number of the file's node that shows each copy. It is empty for a format without nodes.
    std::vector<int> nodes;
};

struct ImportedModel {
    std::vector<ImportedMesh> meshes;
    std::vector<ImportedMaterial> materials;
    ImportNotes notes;
    bool colorsAreSrgb = false;
};

/// What a Draco stream holds.
struct DracoMesh {
    std::string error;  ///< It is empty unless the stream cannot be decoded.
    std::size_t vertexCount = 0;
    std::vector<std::uint32_t> indices;
    std::map<std::uint32_t, std::vector<unsigned char>> attributes;  ///< Tightly packed rows, by their ids.
};

using DracoDecoder = std::function<DracoMesh(std::span<const unsigned char> stream)>;

struct ImportOptions {
    std::string modelName;                 ///< The name of the model's file, without its extension.
    std::array<double, 3> origin{};        ///< This is subtracted from positions before they are rounded to floats.
    std::optional<std::string> animation;  ///< The name or the number of the clip that poses the model.
    double time = 0;                       ///< The moment of that clip, in seconds.
    bool keepsEveryNode = false;           ///< Those too that Kiln has exported as coarser levels or as collision.
    DracoDecoder decodeDraco;              ///< Without it, meshes that Draco has compressed are empty.
};

/// Gives the bytes of a file that a model names, by its path from the model, or nothing if there is no such file.
using Companions = std::function<std::optional<std::span<const std::byte>>(const std::string& path)>;

}  // namespace kiln::formats
