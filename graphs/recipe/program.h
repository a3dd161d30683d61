// A recipe with its names resolved and its types checked, ready to run.
#pragma once

#include <set>

#include "spec/spec.h"

namespace kiln::graphs::recipe {

enum class Kind : std::uint8_t {
    Void,
    Bool,
    String,
    I32,
    U32,
    AnyInt,  ///< This and AnyFloat are literals that their use has not yet given a type.
    F32,
    F64,
    AnyFloat,
    Vec2,
    Vec3,
    Mesh,
    Vertex,
    Pointer,
    Function,
};

constexpr bool isInteger(Kind kind) { return kind >= Kind::I32 && kind <= Kind::AnyInt; }
constexpr bool isNumber(Kind kind) { return kind >= Kind::I32 && kind <= Kind::AnyFloat; }
constexpr bool isUntyped(Kind kind) { return kind == Kind::AnyInt || kind == Kind::AnyFloat; }
constexpr bool isVector(Kind kind) { return kind == Kind::Vec2 || kind == Kind::Vec3; }
constexpr std::size_t widthOf(Kind kind) { return kind == Kind::Vec3 ? 3 : kind == Kind::Vec2 ? 2 : 1; }

struct Type {
    Kind kind = Kind::Void;
    std::vector<Type> parts;  ///< What it points at; or a function's parameters, and then its result.

    std::string name() const;
    bool operator==(const Type& other) const;
};

enum class Op : std::uint8_t {
    Constant,  ///< A string or a function is its place in the program's list.
    Local,
    Global,
    Field,     ///< (vector or vertex); the slot is that of its first number.
    VertexAt,  ///< (mesh, index)
    Deref,
    AddressOf,
    VertexCount,
    Vector,
    Convert,
    // clang-format off
    Negate, Not, Add, Subtract, Multiply, Divide, Remainder,
    Equal, Unequal, Less, Greater, AtMost, AtLeast, And, Or,
    // clang-format on
    Choice,
    Call,     ///< (function, arguments...)
    Builtin,  ///< The slot is its place in `builtins()`.
    Block,
    Declare,  ///< (variable, value)
    Assign,   ///< (target, value); the slot is the Op that combines them, or 0.
    If,
    While,
    For,  ///< (counter, from, to, body)
    Return,
    Break,
    Continue,
};

struct Code {
    Op op = Op::Constant;
    Type type;
    Location location;
    std::vector<Code> operands;
    std::size_t slot = 0;
    double number = 0;
};

struct Function {
    std::string name;
    Type type;
    Code body;
    std::size_t slots = 0;  ///< Its parameters come first.
    int height = 0;         ///< Of its body, which bounds the stack that running it takes.
};

/// Where a vertex keeps `position`, `normal`, `tangent` and `uv`.
constexpr std::size_t vertexFloats = 11;
constexpr std::size_t normalSlot = 3;
constexpr std::size_t tangentSlot = 6;
constexpr std::size_t uvSlot = 9;

struct Builtin {
    std::string_view module;
    std::string_view name;
    /// A letter for each parameter, and then one for the result: see library.cpp.
    std::string_view signature;
    std::string_view parameters;
};

const std::vector<Builtin>& builtins();

/// Throws InputError unless it may name a material.
void checkMaterial(const std::string& name, const Location& location);

/// From the `.meta` file.
struct Level {
    Location location;
    double distance = 0;
    std::optional<double> share;
};

struct Program {
    std::vector<Function> functions;
    std::vector<Code> globals;  ///< Their declarations, in order.
    std::vector<std::string> strings{""};
    std::size_t main = 0;
    std::vector<PortSpec> inputs;  ///< The parameters of `main`, in order.

    std::set<std::string> materials;  ///< The names that it may give to `withMaterial`.
    bool computesMaterials = false;   ///< So a string input may name one too.
    std::vector<Level> levels;        ///< 1 and up.
    std::string spelling;             ///< Of all its files.
    NodeSpec spec;                    ///< Of the one node in its graph.
};

/// A number as a type holds it: floats round, and whole numbers wrap.
inline double narrowed(double number, Kind kind) {
    const auto bits = [&] { return static_cast<std::uint32_t>(static_cast<std::int64_t>(number)); };
    return kind == Kind::F32   ? static_cast<float>(number)
           : kind == Kind::I32 ? static_cast<double>(static_cast<std::int32_t>(bits()))
           : kind == Kind::U32 ? static_cast<double>(bits())
                               : number;
}

}  // namespace kiln::graphs::recipe
