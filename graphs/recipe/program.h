// A recipe with its names resolved and its types checked, ready to run.
#pragma once

#include <set>

#include "spec/spec.h"

namespace kiln::graphs::recipe {

/// The numbers stand together, whole ones first, which `isInteger` and `isNumber` rely on.
enum class Kind : std::uint8_t {
    Void,
    Bool,
    String,
    I32,
    U32,
    AnyInt,  ///< A whole literal that its use has not yet given a type.
    F32,
    F64,
    AnyFloat,  ///< A float literal that its use has not yet given a type.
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

constexpr std::size_t widthOf(Kind kind) {
    if (kind == Kind::Vec3) {
        return 3;
    }
    return kind == Kind::Vec2 ? 2 : 1;
}

struct Type {
    Kind kind = Kind::Void;
    std::vector<Type> parts;  ///< What a pointer points at; or a function's parameters, and then its result.

    std::string name() const;
    bool operator==(const Type& other) const;
};

/// A list in brackets gives the operands.
enum class Op : std::uint8_t {
    Constant,  ///< For a string or a function, the number is its index in the program's list.
    Local,
    Global,
    Field,     ///< (vector or vertex); the slot is the offset of the field's first number.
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
    Choice,   ///< (condition, then, otherwise)
    Call,     ///< (function, arguments...)
    Builtin,  ///< (arguments...); the slot is the function's index in `builtins()`.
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

/// One node of the tree that a recipe runs as: an expression or a statement.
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
    std::size_t slots = 0;  ///< How many local variables the function has. Its parameters are the first.
    int height = 0;         ///< The height of the body's tree, which bounds the stack that running it takes.
};

/// A vertex is a row of floats: `position`, and then `normal`, `tangent` and `uv` at these offsets.
constexpr std::size_t vertexFloats = 11;
constexpr std::size_t normalSlot = 3;
constexpr std::size_t tangentSlot = 6;
constexpr std::size_t uvSlot = 9;

struct Builtin {
    std::string_view module;
    std::string_view name;
    /// A letter for each parameter, and then one for the result. library.h explains the letters.
    std::string_view signature;
    std::string_view parameters;
};

const std::vector<Builtin>& builtins();

/// Throws InputError unless a material may have the name.
void checkMaterial(const std::string& name, const Location& location);

/// A level of detail from the `.meta` file.
struct Level {
    Location location;
    double distance = 0;
    std::optional<double> share;
};

/// The shape that the `.meta` file asks physics to use.
enum class Collision : std::uint8_t { None, Triangles, Hull };

struct Program {
    std::vector<Function> functions;
    std::vector<Code> globals;  ///< The declarations of the globals, in order.
    std::vector<std::string> strings{""};
    std::size_t main = 0;
    std::vector<PortSpec> inputs;  ///< The parameters of `main`, in order.

    std::set<std::string> materials;  ///< The names that the program may give to `withMaterial`.
    bool computesMaterials = false;   ///< Whether such a name is ever not a constant. Then any string input may be one.
    std::vector<Level> levels;        ///< The levels of detail from 1 up.
    Collision collision = Collision::None;
    std::string spelling;  ///< The tokens of all the program's files.
    NodeSpec spec;         ///< The spec of the one node in the program's graph.
};

/// A number as a type holds it: floats round, and whole numbers wrap.
inline double narrowed(double number, Kind kind) {
    if (kind == Kind::F32) {
        return static_cast<float>(number);
    }
    if (kind == Kind::I32) {
        return static_cast<std::int32_t>(static_cast<std::int64_t>(number));
    }
    if (kind == Kind::U32) {
        return static_cast<std::uint32_t>(static_cast<std::int64_t>(number));
    }
    return number;
}

}  // namespace kiln::graphs::recipe
