// Ops that a program adds to its own session. Graphs use them as they use Kiln's, and their results are cached alike.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "kiln/runtime/frame.h"
#include "kiln/runtime/params.h"

namespace kiln {

/// One attribute of every vertex or point.
struct OwnAttribute {
    runtime::ColumnType type = runtime::ColumnType::Float;
    std::vector<float> floats;       ///< For floats and vectors: each element's components, one element after another.
    std::vector<std::int32_t> ints;  ///< For ints and bools.
};

/// A mesh or points, as plain arrays.
struct OwnGeometry {
    /// `position` is required, and gives the number of elements. A mesh without `normal` is shaded smooth.
    std::map<std::string, OwnAttribute> attributes;
    /// For a mesh, three vertex numbers for each triangle, wound counter-clockwise.
    std::vector<std::uint32_t> indices;
    /// For each triangle, the number of a material of the node's first input. If it is empty, all have the first.
    std::vector<std::uint16_t> triangleMaterials;
};

/// What stands on a node's ports.
struct OwnArguments {
    runtime::Params params;  ///< Complete, checked against their ranges, and snapped to their steps.
    std::map<std::string, OwnGeometry> inputs;
};

struct OwnNode {
    enum class Kind : std::uint8_t { Mesh, Points };

    /// A port that takes another node's value. Instances in a mesh input are made real first.
    struct Input {
        std::string name;
        Kind kind = Kind::Mesh;
        std::string doc;
    };

    /// A port that takes a number, a vector or text. In a graph it may be an expression, also one of `time`.
    struct Param {
        runtime::Input declaration;
        std::string doc;
    };

    std::string op;  ///< `family.name`, such as `studio.twist`. It must not be one of Kiln's.
    /// It is part of every key. Raise it whenever the same arguments would give another result.
    int version = 1;
    std::string doc;
    std::vector<Input> inputs;
    std::vector<Param> params;
    Kind makes = Kind::Mesh;

    /// It must depend on nothing but its arguments, and may be called from several threads at once. The message of a
    /// `std::exception` that it throws becomes an error at the node.
    std::function<OwnGeometry(const OwnArguments&)> cook;
};

}  // namespace kiln
