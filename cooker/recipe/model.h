// A mesh as a recipe holds it.
#pragma once

#include "recipe/program.h"
#include "values/geometry.h"

namespace kiln::recipe {

using namespace graphs::recipe;
using graphs::recipe::Code;

struct Vertex {
    std::array<float, vertexFloats> numbers{};

    vec3 get(std::size_t slot) const { return {numbers[slot], numbers[slot + 1], numbers[slot + 2]}; }
    void set(std::size_t slot, vec3 value) { std::copy_n(&value.x, 3, &numbers[slot]); }
};

struct Triangle {
    std::array<std::uint32_t, 3> corners{};
    std::uint32_t material = 0;  ///< A string of the program.
    std::uint8_t level = 0;
};

struct Parts {
    std::vector<Vertex> vertices;
    std::vector<Triangle> triangles;
    std::vector<Path> runs;  ///< Instead of triangles. A point is a run of one.

    void append(const Parts& other);
};

/// Throws CookError if a model may not be that large.
void expectRoom(double vertices, double triangles);

/// Copies share their parts until one is edited, and merged models are joined only when they are looked into. So
/// merging in a loop takes linear time. What is copied after all is added to `work`.
class Model {
public:
    explicit Model(Parts parts = {});
    /// Throws CookError unless both are triangles, both are paths, or one is empty.
    static Model merged(const Model& first, const Model& second);

    std::size_t vertexCount() const;
    bool isPath() const;
    const Parts& read(std::uint64_t& work) const;
    Parts& edit(std::uint64_t& work);

    /// The highest index that `triangle` was given, which need not exist until the model is used.
    std::pair<std::uint32_t, const Code*> highestIndex{};

private:
    struct Piece;
    std::shared_ptr<Piece> piece_;
};

/// Each has a tangent along u.
Parts partsOf(Mesh mesh);
/// Tangents run along the paths. A normal points away from Z if `isRound`, and else up.
Parts partsOf(const Paths& paths, bool isRound = false);
/// With the tangents as a vec3 `direction`, and without materials or levels.
Mesh meshOf(const Parts& parts);
/// Points that are all loose become one path.
Paths pathsOf(const Parts& parts);

Parts transformed(Parts parts, const Affine& affine);

}  // namespace kiln::recipe
