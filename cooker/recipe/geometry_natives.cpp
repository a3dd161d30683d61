// `core:procedural_geom`, on the operations that nodes use.
#include <fmt/core.h>

#include <numbers>

#include "ops/geo/transform.h"
#include "ops/mesh/from_paths.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"
#include "ops/mesh/shapes.h"
#include "ops/path/shapes.h"
#include "ops/points/scatter.h"
#include "recipe/machine.h"
#include "values/cook_error.h"

namespace kiln::recipe {
namespace {

/// One call, with arguments that are checked as they are taken.
struct Call {
    Machine* machine;
    std::span<Datum> arguments;
    const Code* site;

    [[noreturn]] void refuse(std::size_t at, const std::string& problem) const {
        const Builtin& called = builtins()[site->slot];
        machine->fail(site->operands[at],
                      fmt::format("argument {} of `{}({})` {}", at + 1, called.name, called.parameters, problem));
    }
    float real(std::size_t at, float least = std::numeric_limits<float>::lowest()) const {
        const float value = arguments[at].real();
        if (!std::isfinite(value) || value < least) {
            refuse(at, fmt::format("is {}, and must be {}", value,
                                   std::isfinite(value) ? fmt::format("at least {}", least) : "finite"));
        }
        return value;
    }
    std::size_t count(std::size_t at, float least) const { return real(at, least), arguments[at].index(); }
    const Model& model(std::size_t at) const { return machine->whole(arguments[at]); }
    const Parts& parts(std::size_t at) const { return model(at).read(machine->work); }
    const Parts& parts(std::size_t at, bool isPath) const {
        if (model(at).vertexCount() > 0 && model(at).isPath() != isPath) {
            refuse(at, isPath ? "must be a path or points, not triangles" : "must be triangles, not a path or points");
        }
        return parts(at);
    }
    /// For `vertex` and `triangle`.
    Parts& growing() const {
        if (machine->modelAt(arguments[0]).isPath()) {
            refuse(0, "must be triangles, not a path or points");
        }
        Parts& grown = machine->modelAt(arguments[0]).edit(machine->work);
        expectRoom(static_cast<double>(grown.vertices.size()), static_cast<double>(grown.triangles.size()));
        return grown;
    }
};

template <auto Function>
Datum run(Machine& machine, std::span<Datum> arguments, const Code& site) {
    constexpr std::uint64_t workOfCall = 200;
    auto result = Function(Call{&machine, arguments, &site});
    if constexpr (std::is_same_v<decltype(result), Parts>) {
        machine.work += workOfCall + result.vertices.size();
        return Datum::of(Model(std::move(result)));
    } else {
        return result;
    }
}

template <auto Function>
constexpr Native native{run<Function>};

/// Takes +Y to +Z.
const mat3 ontoZ{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}};

void expectLattice(double columns, double rows) { expectRoom((columns + 1) * (rows + 1), 2 * columns * rows); }

Parts cube(const Call& call) { return partsOf(makeCube({call.real(0, 0), call.real(1, 0), call.real(2, 0)})); }

Parts sphere(const Call& call) {
    expectLattice(call.real(1, 3), call.real(2, 2));
    return partsOf(makeSphere(call.real(0, 0), call.count(1, 3), call.count(2, 2)));
}

Parts grid(const Call& call) {
    expectLattice(call.real(0, 1), call.real(1, 1));
    return partsOf(
        kiln::transformed(makeGrid(vec2(2), call.count(0, 1), call.count(1, 1)), {{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}}}));
}

template <bool IsCone>
Parts frustum(const Call& call) {
    const float radius = call.real(0, 0);
    const float height = call.real(1, 0);
    expectLattice(call.real(2, 3), 5);
    return partsOf(kiln::transformed(makeFrustum(radius, IsCone ? 0 : radius, height, call.count(2, 3), 1, true),
                                     {ontoZ, {0, 0, IsCone ? height / 2 : 0}}));
}

/// Also for a list of any length.
Parts point(const Call& call) {
    Parts points;
    for (const Datum& place : call.arguments) {
        points.runs.push_back({static_cast<std::uint32_t>(points.vertices.size()), 1, false});
        points.vertices.emplace_back(Vertex{{0, 0, 0, 0, 1, 0, 1}}).set(0, place.vector());
    }
    return points;
}

Parts line(const Call& call) {
    expectRoom(call.real(1, 1), 0);
    const vec3 end(call.real(0, 0) / 2, 0, 0);
    return partsOf(makeLine(-end, end, call.count(1, 1)));
}

Parts coil(const Coil& shape, double segments) {
    expectRoom(segments, 0);
    Paths paths = makeCoil(shape, segments);
    const auto positions = edit<3>(paths.points.columns.at("position"));
    for (std::size_t row = 0; row < paths.points.size; ++row) {
        positions.set(row, ontoZ * positions[row]);
    }
    return partsOf(paths, true);
}

Parts circle(const Call& call) { return coil({0, 1, call.real(0, 0), call.real(0, 0), 0, true}, call.real(1, 3)); }

Parts spiral(const Call& call) {
    const double turns = call.real(3);
    return coil({0, turns, call.real(1, 0), call.real(2, 0), call.real(0), false},
                std::max(std::round(std::abs(turns) * call.real(4, 2)) - 1, 1.0));
}

Parts spline(const Call& call) {
    const Attributes points = pathsOf(call.parts(0, true)).points;
    if (points.size < 2) {
        call.refuse(0, "needs at least two points");
    }
    expectRoom(static_cast<double>(points.size) * call.real(1, 1), 0);
    std::vector<vec3> places(points.size);
    std::ranges::generate(places, [&, row = std::size_t{0}]() mutable { return points.positions()[row++]; });
    return partsOf(makeSpline(places, false, call.count(1, 1)));
}

Parts distributePoints(const Call& call) {
    const kiln::Code density{nullptr, graphs::Constant::of(graphs::Type::Float, std::array{double{call.real(1, 0)}})};
    const Attributes points =
        scatter(meshOf(call.parts(0, false)), density, 0, static_cast<std::int32_t>(call.arguments[2].index()));
    expectRoom(static_cast<double>(points.size), 0);
    Parts made;
    for (std::uint32_t row = 0; row < points.size; ++row) {
        const vec2 uv = points.view<2>("uv")[row];
        Vertex& vertex = made.vertices.emplace_back(Vertex{{0, 0, 0, 0, 0, 0, 0, 0, 0, uv.x, uv.y}});
        vertex.set(0, points.positions()[row]);
        vertex.set(normalSlot, normalizeOr(points.view<3>("normal")[row], {0, 1, 0}));
        vertex.set(tangentSlot, points.view<3>("direction")[row]);
        made.runs.push_back({row, 1, false});
    }
    return made;
}

Datum merge(const Call& call) {
    call.machine->work += 20;
    return Datum::of(Model::merged(call.model(0), call.model(1)));
}

Parts translate(const Call& call) { return transformed(call.parts(0), {mat3(1), call.arguments[1].vector()}); }
Parts scale(const Call& call) { return transformed(call.parts(0), Pose{.scale = call.arguments[1].vector()}.affine()); }

Parts rotate(const Call& call) {
    const vec3 degrees = glm::dvec3(call.arguments[1].vector()) * (180 / std::numbers::pi);
    if (!std::isfinite(degrees.x + degrees.y + degrees.z)) {
        call.refuse(1, "must be finite");
    }
    return transformed(call.parts(0), {matrixOf(rotationFromDegrees(degrees))});
}

Parts extrude(const Call& call) {
    const Paths profile = pathsOf(call.parts(0, true));
    const Paths path = pathsOf(call.parts(1, true));
    if (profile.points.size < 2 || path.points.size < 2) {
        call.refuse(profile.points.size < 2 ? 0 : 1, "needs at least two points");
    }
    expectLattice(static_cast<double>(profile.points.size), static_cast<double>(path.points.size));
    return partsOf(sweep(path, profile, {{}, path.points.get("scale"), path.points.get(""), false, 50}));
}

Parts placeInstances(const Call& call) {
    const Parts& points = call.parts(0);
    const Parts& shape = call.parts(1);
    const auto copies = static_cast<double>(points.vertices.size());
    expectRoom(copies * static_cast<double>(shape.vertices.size()),
               copies * static_cast<double>(shape.triangles.size()));
    Parts all;
    for (const Vertex& place : points.vertices) {
        const vec3 normal = normalizeOr(place.get(normalSlot), {0, 1, 0});
        const vec3 x = normalizeOr(place.get(tangentSlot), perpendicular(normal));
        const vec3 across = glm::cross(x, normal);
        const vec3 z = glm::length(across) > 1e-4F ? glm::normalize(across) : perpendicular(x);
        all.append(transformed(shape, {{x, glm::cross(z, x), z}, place.get(0)}));
    }
    return all;
}

Parts withMaterial(const Call& call) {
    if (graphs::Diagnostics problems;
        !problems.collect([&] { checkMaterial(call.machine->strings[call.arguments[1].index()], {}); })) {
        call.machine->fail(call.site->operands[1], problems.all()[0].message, problems.all()[0].suggestion);
    }
    Parts parts = call.parts(0, false);
    std::ranges::for_each(parts.triangles, [&](Triangle& triangle) {
        triangle.material = static_cast<std::uint32_t>(call.arguments[1].index());
    });
    return parts;
}

Parts withLod(const Call& call) {
    if (call.count(1, 0) > 3) {
        call.refuse(1, fmt::format("is {}, and must be 0 to 3, below `lod_count`", call.count(1, 0)));
    }
    Parts parts = call.parts(0, false);
    std::ranges::for_each(parts.triangles, [level = call.count(1, 0)](Triangle& triangle) {
        triangle.level = static_cast<std::uint8_t>(level);
    });
    return parts;
}

/// A mesh that is moved and not given normals gets fresh ones.
Parts reshaded(Parts after, const Parts& before) {
    const auto same = [&](std::size_t slot) {
        return std::ranges::equal(after.vertices, before.vertices,
                                  [&](const Vertex& a, const Vertex& b) { return a.get(slot) == b.get(slot); });
    };
    if (!after.triangles.empty() && same(normalSlot) && !same(0)) {
        Mesh mesh = meshOf(after);
        refreshNormals(mesh, meshOf(before).vertices);
        const auto normals = mesh.vertices.view<3>("normal");
        for (std::size_t row = 0; row < after.vertices.size(); ++row) {
            after.vertices[row].set(normalSlot, normals[row]);
        }
    }
    return after;
}

template <bool OnlyPositions>
Parts map(const Call& call) {
    Machine& machine = *call.machine;
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the function that it calls may write to the mesh.
    const Model before = call.model(0);
    const auto after = std::make_shared<Model>(before);
    for (std::size_t row = 0; row < before.vertexCount(); ++row) {
        const auto index = static_cast<double>(row);
        if constexpr (OnlyPositions) {
            std::array arguments{Datum::of(before.read(machine.work).vertices[row].get(0)), Datum{{index}}};
            after->edit(machine.work)
                .vertices[row]
                .set(0, machine.call(call.arguments[1].index(), arguments, *call.site).vector());
        } else {
            std::array arguments{Datum{{index, 0}, after}, Datum{{index, normalSlot}, after},
                                 Datum{{index, tangentSlot}, after}, Datum{{index, uvSlot}, after}};
            machine.call(call.arguments[1].index(), arguments, *call.site);
        }
    }
    return reshaded(std::move(after->edit(machine.work)), before.read(machine.work));
}

Datum vertex(const Call& call) {
    std::vector<Vertex>& vertices = call.growing().vertices;
    Vertex& added =
        vertices.emplace_back(Vertex{{0, 0, 0, 0, 0, 0, 0, 0, 0, call.arguments[4].real(), call.arguments[5].real()}});
    for (std::size_t at = 0; at < 3; ++at) {
        added.set(at * 3, call.arguments[at + 1].vector());
    }
    return {{static_cast<double>(vertices.size() - 1)}};
}

Datum triangle(const Call& call) {
    Triangle& added = call.growing().triangles.emplace_back();
    std::ranges::transform(call.arguments.subspan(1), added.corners.begin(),
                           [](const Datum& corner) { return static_cast<std::uint32_t>(corner.index()); });
    if (auto& highest = call.machine->modelAt(call.arguments[0]).highestIndex;
        std::ranges::max(added.corners) >= highest.first) {
        highest = {std::ranges::max(added.corners), call.site};
    }
    return {};
}

}  // namespace

Natives geometryNatives() {
    return {{"empty", native<point>},
            {"cube", native<cube>},
            {"sphere", native<sphere>},
            {"grid", native<grid>},
            {"cone", native<frustum<true>>},
            {"cylinder", native<frustum<false>>},
            {"point", native<point>},
            {"line", native<line>},
            {"circle", native<circle>},
            {"spiral", native<spiral>},
            {"spline", native<spline>},
            {"distributePointsOnFaces", native<distributePoints>},
            {"merge", native<merge>},
            {"translate", native<translate>},
            {"scale", native<scale>},
            {"rotate", native<rotate>},
            {"extrude", native<extrude>},
            {"placeInstancesAtPoints", native<placeInstances>},
            {"withMaterial", native<withMaterial>},
            {"withLod", native<withLod>},
            {"map", native<map<false>>},
            {"mapPositions", native<map<true>>},
            {"vertex", native<vertex>},
            {"triangle", native<triangle>}};
}

}  // namespace kiln::recipe
