#include "nodes/node.h"
#include "ops/mesh/select.h"

namespace kiln {
namespace {

NodeType material() {
    return {
        {"mesh.material",
         1,
         "Gives triangles a material. On instances it changes their shapes, and `where` sees a shape's own triangles.",
         {port::value("in", holds::model, "The triangles."),
          {"name", graphs::PortType::Material, "The material."},
          port::expression("where", Type::Bool, "Picks triangles, by the attributes at their centres.").byDefault(1)}},
        [](const Ports& ports) -> Value {
            const MaterialRef named{ports.text("name"), ports.graph, nullptr};
            return mapMeshes(ports.geometry("in"),
                             [&](const Mesh& mesh) { return withMaterial(mesh, named, ports.code("where")); });
        }};
}

NodeType lod() {
    return {{"mesh.lod",
             1,
             "Puts all triangles on one level of detail. Merge several to author an output's levels.",
             {port::value("in", holds::model, "The triangles."),
              port::integer("level", "0 is the most detailed.").byDefault(0).within(0, 15)}},
            [](const Ports& ports) -> Value {
                return mapMeshes(ports.geometry("in"),
                                 [&](const Mesh& mesh) { return onLevel(mesh, ports.integer("level")); });
            }};
}

}  // namespace

std::vector<NodeType> meshTagNodes() { return {material(), lod()}; }

}  // namespace kiln
