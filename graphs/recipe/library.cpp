#include "recipe/library.h"

#include <array>
#include <numbers>

#include "recipe/code.h"
#include "text/suggest.h"

namespace kiln::graphs::recipe {
namespace {

struct NamedType {
    std::string_view name;
    Kind kind;
};

constexpr auto namedTypes = std::to_array<NamedType>({
    {"void", Kind::Void},
    {"bool", Kind::Bool},
    {"string", Kind::String},
    {"i32", Kind::I32},
    {"u32", Kind::U32},
    {"f32", Kind::F32},
    {"f64", Kind::F64},
    {"Vec2", Kind::Vec2},
    {"Vec3", Kind::Vec3},
    {"Mesh", Kind::Mesh},
    {"Vertex", Kind::Vertex},
});

Type pointerTo(Kind kind) { return {Kind::Pointer, {Type{kind}}}; }

/// `map` calls such a function with pointers to the position, normal, tangent and uv of each vertex.
Type vertexCallbackType() {
    const Type toVec3 = pointerTo(Kind::Vec3);
    const Type toVec2 = pointerTo(Kind::Vec2);
    return {Kind::Function, {toVec3, toVec3, toVec3, toVec2, Type{Kind::Void}}};
}

/// `mapPositions` calls such a function with each position and its index, and takes the new position from it.
Type positionCallbackType() { return {Kind::Function, {Type{Kind::Vec3}, Type{Kind::I32}, Type{Kind::Vec3}}}; }

std::string nameOfFunctionType(const Type& function) {
    std::string parameters;
    for (std::size_t index = 0; index + 1 < function.parts.size(); ++index) {
        if (index > 0) {
            parameters += ", ";
        }
        parameters += function.parts[index].name();
    }
    return "fn(" + parameters + ") : " + function.parts.back().name();
}

}  // namespace

Type typeOfLetter(char letter) {
    switch (letter) {
        case 'f': return {Kind::F32};
        case 'i': return {Kind::I32};
        case 'u': return {Kind::U32};
        case 's': return {Kind::String};
        case '3': return {Kind::Vec3};
        case 'M': return {Kind::Mesh};
        case 'P': return pointerTo(Kind::Mesh);
        case 'A': return vertexCallbackType();
        case 'B': return positionCallbackType();
        default: return {Kind::Void};
    }
}

const std::vector<Builtin>& builtins() {
    constexpr std::string_view geom = "core:procedural_geom";
    constexpr std::string_view math = "std:math";
    constexpr std::string_view vec = "core:vec3";
    static const std::vector<Builtin> all{
        {"", "panic", "s-", "message"},
        {geom, "empty", "M", ""},
        {geom, "cube", "fffM", "width, height, depth"},
        {geom, "sphere", "fiiM", "radius, segments, rings"},
        {geom, "grid", "iiM", "columns, rows"},
        {geom, "cone", "ffiM", "radius, height, segments"},
        {geom, "cylinder", "ffiM", "radius, height, segments"},
        {geom, "point", "3M", "position"},
        {geom, "line", "fiM", "length, segments"},
        {geom, "circle", "fiM", "radius, segments"},
        {geom, "spiral", "ffffiM", "height, firstRadius, lastRadius, turns, pointsPerTurn"},
        {geom, "spline", "MiM", "points, steps"},
        {geom, "distributePointsOnFaces", "MfuM", "mesh, density, seed"},
        {geom, "merge", "MMM", "a, b"},
        {geom, "translate", "M3M", "mesh, offset"},
        {geom, "scale", "M3M", "mesh, factors"},
        {geom, "rotate", "M3M", "mesh, radians"},
        {geom, "extrude", "MMM", "profile, path"},
        {geom, "placeInstancesAtPoints", "MMM", "points, mesh"},
        {geom, "withMaterial", "MsM", "mesh, name"},
        {geom, "withLod", "MiM", "mesh, level"},
        {geom, "map", "MAM", "mesh, function"},
        {geom, "mapPositions", "MBM", "mesh, function"},
        {geom, "vertex", "P333ffu", "&mesh, position, normal, tangent, u, v"},
        {geom, "triangle", "Puuu-", "&mesh, a, b, c"},
        {math, "sin", "RR", "x"},
        {math, "cos", "RR", "x"},
        {math, "tan", "RR", "x"},
        {math, "asin", "RR", "x"},
        {math, "acos", "RR", "x"},
        {math, "atan", "RR", "x"},
        {math, "atan2", "RRR", "y, x"},
        {math, "sqrt", "RR", "x"},
        {math, "exp", "RR", "x"},
        {math, "log", "RR", "x"},
        {math, "pow", "RRR", "x, y"},
        {math, "floor", "RR", "x"},
        {math, "ceil", "RR", "x"},
        {math, "round", "RR", "x"},
        {math, "abs", "NN", "x"},
        {math, "sign", "NN", "x"},
        {math, "min", "NNN", "a, b"},
        {math, "max", "NNN", "a, b"},
        {math, "clamp", "NNNN", "x, low, high"},
        {vec, "dot", "VVf", "a, b"},
        {vec, "cross", "333", "a, b"},
        {vec, "length", "Vf", "v"},
        {vec, "distance", "VVf", "a, b"},
        {vec, "normalize", "VV", "v"},
        {vec, "normalizeSafe", "VV", "v"},
        {vec, "lerp", "VVfV", "a, b, t"},
    };
    return all;
}

std::optional<std::size_t> findBuiltinIndex(std::string_view name) {
    for (std::size_t index = 0; index < builtins().size(); ++index) {
        if (builtins()[index].name == name) {
            return index;
        }
    }
    return std::nullopt;
}

const std::vector<std::string>& moduleNames() {
    static const std::vector<std::string> names{"core:procedural_geom", "core:vec2", "core:vec3", "std:math"};
    return names;
}

SymbolsPtr builtinModule(std::string_view name) {
    // The two vector modules have the same functions, which are listed once.
    const std::string_view listedAs = name == "core:vec2" ? "core:vec3" : name;
    Symbols symbols;
    for (std::size_t index = 0; index < builtins().size(); ++index) {
        const Builtin& builtin = builtins()[index];
        if (builtin.module == listedAs) {
            symbols[std::string(builtin.name)].value = {.op = Op::Builtin, .slot = index};
        }
    }

    if (name.empty()) {
        symbols["true"].value = makeConstant({Kind::Bool}, 1);
        symbols["false"].value = makeConstant({Kind::Bool}, 0);
    } else if (name == "std:math") {
        symbols["pi"].value = makeConstant({Kind::AnyFloat}, std::numbers::pi);
        symbols["tau"].value = makeConstant({Kind::AnyFloat}, 2 * std::numbers::pi);
        symbols["e"].value = makeConstant({Kind::AnyFloat}, std::numbers::e);
    }
    return std::make_shared<const Symbols>(std::move(symbols));
}

void checkMaterial(const std::string& name, const Location& location) {
    const PortSpec materialPort{"name", PortType::Material};
    materialPort.check(Constant::ofText(name), location);
}

std::optional<Type> typeNamed(std::string_view name) {
    for (const NamedType& named : namedTypes) {
        if (named.name == name) {
            return Type{named.kind};
        }
    }
    return std::nullopt;
}

std::vector<std::string> typeNames() { return namesIn(namedTypes); }

bool Type::operator==(const Type& other) const { return kind == other.kind && parts == other.parts; }

std::string Type::name() const {
    for (const NamedType& named : namedTypes) {
        if (named.kind == kind) {
            return std::string(named.name);
        }
    }
    switch (kind) {
        case Kind::AnyInt: return "a whole number";
        case Kind::AnyFloat: return "a float";
        case Kind::Pointer: return "*" + parts[0].name();
        default: return nameOfFunctionType(*this);
    }
}

}  // namespace kiln::graphs::recipe
