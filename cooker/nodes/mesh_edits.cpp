#include "nodes/node.h"
#include "ops/geo/instances.h"
#include "ops/geo/merge.h"
#include "ops/geo/transform.h"
#include "ops/mesh/extrude.h"
#include "ops/mesh/fracture.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/refine.h"
#include "ops/mesh/select.h"
#include "ops/mesh/uv.h"

namespace kiln {
namespace {

graphs::PortSpec meshIn() { return port::value("in", holds::model, "The mesh. On instances it changes their shapes."); }

template <Mesh (*Change)(const Mesh&, const Ports&)>
Value onMeshes(const Ports& ports) {
    return mapMeshes(ports.geometry("in"), [&](const Mesh& mesh) { return Change(mesh, ports); });
}

Mesh cookExtrude(const Mesh& mesh, const Ports& ports) {
    return extrude(mesh, evaluateOnTriangles(mesh, ports.code("where")).components[0],
                   {ports.real("distance"), ports.real("inset"), ports.flag("solid")});
}

NodeType extrudeNode() {
    return {
        {"mesh.extrude",
         1,
         "Moves each connected region of triangles along its normals, and joins it to where it was with walls.",
         {meshIn(),
          port::expression("where", Type::Bool, "Picks triangles, by the attributes at their centres.").byDefault(1),
          port::real("distance", "Below 0 it digs in.").byDefault(1).in("metres"),
          port::real("inset", "How far the rim moves inward on the way.").byDefault(0).in("metres"),
          port::flag("solid", false,
                     "Whether the faces also stay behind, turned over, which gives a sheet a thickness.")}},
        onMeshes<cookExtrude>};
}

Mesh cookSubdivide(const Mesh& mesh, const Ports& ports) {
    return subdivide(mesh, ports.integer("levels"), ports.flag("smooth"));
}

NodeType subdivideNode() {
    return {{"mesh.subdivide",
             1,
             "Cuts each triangle into four.",
             {meshIn(), port::integer("levels", "How many times.").byDefault(1).within(0, 16),
              port::flag("smooth", false, "Whether Loop's rules round the surface off.")}},
            onMeshes<cookSubdivide>};
}

Mesh cookWeld(const Mesh& mesh, const Ports& ports) {
    return weld(mesh, ports.real("distance"), ports.flag("keep_seams"));
}

NodeType weldNode() {
    return {{"mesh.weld",
             1,
             "Joins vertices that stand close together, and drops the triangles that collapse.",
             {meshIn(), port::real("distance", "How close.").byDefault(0.0001).atLeast(0).in("metres"),
              port::flag("keep_seams", true,
                         "Whether hard edges and UV seams stay. If not, each position becomes one smooth vertex.")}},
            onMeshes<cookWeld>};
}

Mesh cookNormals(const Mesh& mesh, const Ports& ports) { return withNormalsByAngle(mesh, ports.real("angle")); }

NodeType normalsNode() {
    return {{"mesh.normals",
             1,
             "Shades a mesh anew, with hard edges where its faces meet sharply.",
             {meshIn(), port::real("angle", "Edges sharper than this are hard: 0 shades flat, and 180 all smooth.")
                            .byDefault(40)
                            .within(0, 180)
                            .in("degrees")}},
            onMeshes<cookNormals>};
}

Mesh cookFlip(const Mesh& mesh, const Ports& /*ports*/) { return insideOut(mesh); }

NodeType flipNode() { return {{"mesh.flip", 1, "Turns every face over.", {meshIn()}}, onMeshes<cookFlip>}; }

Mesh cookUvs(const Mesh& mesh, const Ports& ports) {
    const Pose projector{ports.vector<3>("translate"), rotationFromDegrees(ports.vector<3>("rotate"))};
    return withProjectedUvs(mesh, ports.choice<Projection>("mode"), projector.affine(), ports.vector<2>("size"));
}

NodeType projectUvs() {
    return {{"uv.project",
             1,
             "Gives a mesh UVs from its positions. The projector's centre is at (0.5, 0.5).",
             {meshIn(),
              port::choice("mode", {"box", "planar", "cylinder"},
                           "From the side that each triangle faces, from above, or once around Y."),
              port::vec2("size", "What one tile covers. A cylinder's side uses only the second.")
                  .byDefault(1)
                  .atLeast(1e-6)
                  .in("metres"),
              port::vec3("rotate", "Turns the projector.").byDefault(0).in("degrees"),
              port::vec3("translate", "Moves the projector.").byDefault(0).in("metres")}},
            onMeshes<cookUvs>};
}

Geometry inPieces(Geometry shape, const Ports& ports) {
    if (!shape.mesh) {
        return shape;
    }
    const Mesh solid = surfaceOf(*shape.mesh);
    std::vector<vec3> sites = sitesWithin(solid, ports.has("at") ? 0 : ports.count("count"), ports.integer("seed"));
    const Attributes given = ports.has("at") ? loosePoints(ports.geometry("at")) : Attributes();
    for (std::size_t row = 0; row < given.size; ++row) {
        sites.push_back(given.positions()[row]);
    }
    if (sites.empty() && ports.has("at")) {
        sites.emplace_back(0);
    }
    const auto inner =
        ports.has("inner") ? std::optional(MaterialRef{ports.text("inner"), ports.graph, nullptr}) : std::nullopt;
    Geometry pieces = fracture(solid, sites, inner, ports.poll);
    shape.mesh.reset();
    return !shape.instances && !shape.points && !shape.paths
               ? pieces
               : merge(std::array{std::make_shared<const Geometry>(shape), std::make_shared<const Geometry>(pieces)});
}

NodeType fractureNode() {
    return {
        {"mesh.fracture",
         1,
         "Breaks a closed convex mesh into Voronoi cells: instances about their own centres, each with its `volume`. "
         "On instances it breaks their shapes.",
         {port::value("in", holds::model, "The solid."),
          port::integer("count", "How many pieces, about random places inside it.").byDefault(12).within(1, 100'000),
          port::integer("seed", "Picks other places.").byDefault(0),
          port::value("at", holds::points, "The places, instead of random ones.").optional().aside(),
          graphs::PortSpec{"inner", graphs::PortType::Material,
                           "The material of the broken faces, whose UVs are in metres; without it, the solid's own."}
              .optional()},
         holds::instances,
         {{{"volume", Type::Float}}}},
        [](const Ports& ports) -> Value {
            return mapShapes(ports.geometry("in"), [&](Geometry shape) { return inPieces(std::move(shape), ports); });
        }};
}

}  // namespace

std::vector<NodeType> meshEditNodes() {
    return {extrudeNode(), subdivideNode(), weldNode(), normalsNode(), flipNode(), fractureNode(), projectUvs()};
}

}  // namespace kiln
