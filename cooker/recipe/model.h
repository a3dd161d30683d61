// A mesh as a recipe holds it, and conversions to and from the cooker's geometry.
#pragma once

#include "recipe/program.h"
#include "values/geometry.h"

namespace kiln::recipe {

using graphs::recipe::Code;
using graphs::recipe::Function;
using graphs::recipe::Kind;
using graphs::recipe::normalSlot;
using graphs::recipe::Op;
using graphs::recipe::Program;
using graphs::recipe::tangentSlot;
using graphs::recipe::uvSlot;
using graphs::recipe::vertexFloats;

constexpr std::size_t positionSlot = 0;

struct Vertex {
    std::array<float, vertexFloats> numbers{};

    /// These two take the slot of a vector's first number.
    vec3 get(std::size_t slot) const { return {numbers[slot], numbers[slot + 1], numbers[slot + 2]}; }
    void set(std::size_t slot, vec3 value) { std::copy_n(&value.x, 3, &numbers[slot]); }

    void setUv(vec2 uv) {
        numbers[uvSlot] = uv.x;
        numbers[uvSlot + 1] = uv.y;
    }
};

struct Triangle {
    std::array<std::uint32_t, 3> corners{};
    std::uint32_t material = 0;  ///< The index of the material's name among the machine's strings.
    std::uint8_t level = 0;
};

/// The contents of a model. It has triangles or runs, but not both.
struct Parts {
    std::vector<Vertex> vertices;
    std::vector<Triangle> triangles;
    std::vector<Path> runs;  ///< A loose point is a run of one.

    void append(const Parts& other);
};

/// Throws CookError if a model may not be that large.
void expectRoom(double vertices, double triangles);

/// Copies share their parts until one is edited, and merged models are joined only when they are read. So merging in a
/// loop takes linear time. The functions that take `work` add to it the number of vertices that they had to copy.
class Model {
public:
    /// A vertex index that the recipe has given to `triangle`, and the call that gave it.
    struct IndexUse {
        std::uint32_t index = 0;
        const Code* site = nullptr;
    };

    explicit Model(Parts parts = {});
    /// Throws CookError unless both are triangles, both are paths, or one is empty.
    static Model merged(const Model& first, const Model& second);

    std::size_t vertexCount() const;
    bool isPath() const;
    const Parts& read(std::uint64_t& work) const;
    Parts& edit(std::uint64_t& work);

    /// A triangle may name a vertex before that is added, so this index is checked only when the model is used.
    IndexUse highestIndex;

private:
    struct Piece;
    std::shared_ptr<Piece> piece_;
};

enum class PathNormals : std::uint8_t { Up, AwayFromZ };

/// Each vertex gets a tangent along u.
Parts partsOf(Mesh mesh);
/// Each vertex gets a tangent along its path.
Parts partsOf(const Paths& paths, PathNormals normals);
/// The mesh has its tangents in the vec3 attribute `direction`, and has no materials or levels.
Mesh meshOf(const Parts& parts);
/// Points that are all loose become one path.
Paths pathsOf(const Parts& parts);

Parts transformed(Parts parts, const Affine& affine);

}  // namespace kiln::recipe
