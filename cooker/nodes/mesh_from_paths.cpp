#include "nodes/node.h"
#include "ops/mesh/from_paths.h"

namespace kiln {
namespace {

graphs::PortSpec profile() {
    return port::value(
        "profile", holds::paths,
        "A path in XY. One that lies flat in XZ, such as `path.circle`, is stood up first, with -Z as its top.");
}

graphs::PortSpec crease() {
    return port::real("angle", "Edges sharper than this are hard.").byDefault(40).within(0, 180).in("degrees");
}

NodeType sweepNode() {
    return {{"mesh.sweep",
             1,
             "Draws a profile along paths, with mitred corners. Looking along the path, the profile's X is right and "
             "its Y up; an open profile "
             "drawn from left to right faces up. `uv` runs from 0 to 1 around and along, and vertices take their "
             "path's attributes.",
             {port::value("in", holds::paths, "The paths."), profile(),
              port::vec3("up",
                         "Keeps the profile's Y toward this. Without it, the profile starts upright and twists as "
                         "little as it can.")
                  .optional(),
              port::expression("scale", Type::Vec2,
                               "Of the profile at each point of the path; `path.measure` gives `along`.")
                  .byDefault(1),
              port::expression("twist", Type::Float, "Turns the profile at each point of the path.")
                  .byDefault(0)
                  .in("degrees"),
              port::flag("caps", true, "Whether a closed profile's ends are shut."), crease()},
             holds::mesh},
            [](const Ports& ports) -> Value {
                const Paths& paths = *ports.geometry("in").paths;
                return sweep(paths, *ports.geometry("profile").paths,
                             {ports.has("up") ? std::optional(ports.vector<3>("up")) : std::nullopt,
                              ports.code("scale").evaluate(paths.points), ports.code("twist").evaluate(paths.points),
                              ports.flag("caps"), ports.real("angle")});
            }};
}

NodeType latheNode() {
    return {{"mesh.lathe",
             1,
             "Turns a profile about Y, with its X as the radius. It faces outward whichever way the profile runs.",
             {profile(), port::integer("segments", "Steps around Y.").byDefault(32).atLeast(3),
              port::real("arc", "How far it turns.").byDefault(360).within(0, 360).in("degrees"), crease()},
             holds::mesh},
            [](const Ports& ports) -> Value {
                return lathe(*ports.geometry("profile").paths, ports.count("segments"), ports.real("arc"),
                             ports.real("angle"));
            }};
}

NodeType fillNode() {
    return {{"mesh.fill",
             1,
             "Makes a face of each flat path, convex or not; one inside another is no hole. Its front is where the "
             "path runs counter-clockwise, and "
             "its UVs are in metres.",
             {port::value("in", holds::paths, "The outlines.")},
             holds::mesh},
            [](const Ports& ports) -> Value { return fill(*ports.geometry("in").paths); }};
}

}  // namespace

std::vector<NodeType> meshFromPathNodes() { return {sweepNode(), latheNode(), fillNode()}; }

}  // namespace kiln
