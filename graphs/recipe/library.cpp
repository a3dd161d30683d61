#include "recipe/library.h"

#include <algorithm>

#include "text/suggest.h"

namespace kiln::graphs::recipe {
namespace {

const std::vector<std::pair<std::string, Kind>> namedTypes{
    {"void", Kind::Void}, {"bool", Kind::Bool}, {"string", Kind::String}, {"i32", Kind::I32},
    {"u32", Kind::U32},   {"f32", Kind::F32},   {"f64", Kind::F64},       {"Vec2", Kind::Vec2},
    {"Vec3", Kind::Vec3}, {"Mesh", Kind::Mesh}, {"Vertex", Kind::Vertex}};

Type pointerTo(Kind kind) { return {Kind::Pointer, {{kind}}}; }

}  // namespace

// N is any one type of number, R of float and V of vector.
Type typeOfLetter(char letter) {
    switch (letter) {
        case 'f': return {Kind::F32};
        case 'i': return {Kind::I32};
        case 'u': return {Kind::U32};
        case 's': return {Kind::String};
        case '3': return {Kind::Vec3};
        case 'M': return {Kind::Mesh};
        case 'P': return pointerTo(Kind::Mesh);
        case 'A':
            return {Kind::Function,
                    {pointerTo(Kind::Vec3), pointerTo(Kind::Vec3), pointerTo(Kind::Vec3), pointerTo(Kind::Vec2), {}}};
        case 'B': return {Kind::Function, {{Kind::Vec3}, {Kind::I32}, {Kind::Vec3}}};
        default: return {};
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

void checkMaterial(const std::string& name, const Location& location) {
    PortSpec{"name", PortType::Material}.check(Constant::ofText(name), location);
}

const std::vector<std::string>& moduleNames() {
    static const std::vector<std::string> names{"core:procedural_geom", "core:vec2", "core:vec3", "std:math"};
    return names;
}

std::optional<Type> typeNamed(std::string_view name) {
    const auto found = std::ranges::find_if(namedTypes, [&](const auto& named) { return named.first == name; });
    return found != namedTypes.end() ? std::optional(Type{found->second}) : std::nullopt;
}

std::vector<std::string> typeNames() { return namesIn(namedTypes); }

bool Type::operator==(const Type& other) const { return kind == other.kind && parts == other.parts; }

std::string Type::name() const {
    if (kind == Kind::Function) {
        std::string list;
        std::for_each(parts.begin(), parts.end() - 1,
                      [&](const Type& part) { list += (list.empty() ? "" : ", ") + part.name(); });
        return "fn(" + list + ") : " + parts.back().name();
    }
    return kind == Kind::Pointer    ? "*" + parts[0].name()
           : kind == Kind::AnyInt   ? "a whole number"
           : kind == Kind::AnyFloat ? "a float"
                                    : std::ranges::find(namedTypes, kind, &std::pair<std::string, Kind>::second)->first;
}

}  // namespace kiln::graphs::recipe
