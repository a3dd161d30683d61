#include "ops/geo/instances.h"

#include "nodes/node.h"

namespace kiln {
namespace {

graphs::PortSpec places() { return port::value("on", holds::points | holds::paths, "Where the copies stand."); }

NodeType instance() {
    return {{"geo.instance",
             1,
             "Copies a model onto points, placed by their `position`, `rotation` and `scale`. The instances keep all "
             "their attributes.",
             {port::value("in", holds::model, "The model."), places()},
             holds::instances},
            [](const Ports& ports) -> Value {
                const Attributes points = loosePoints(ports.geometry("on"));
                return instanceOn(points, ports.geometries("in"), Words(points.size, 0));
            }};
}

NodeType pick() {
    return {{"geo.pick",
             1,
             "As `geo.instance`, with one of several models for each point.",
             {port::values("in", holds::model, "The models."), places(),
              port::expression("which", Type::Int, "A place in `in`, from 0. It wraps around, so `id` takes turns.")},
             holds::instances},
            [](const Ports& ports) -> Value {
                const Attributes points = loosePoints(ports.geometry("on"));
                return instanceOn(points, ports.geometries("in"), ports.code("which").evaluate(points).components[0]);
            }};
}

NodeType realizeNode() {
    return {{"geo.realize",
             1,
             "Turns instances into one mesh. An instance's `color` multiplies that of its vertices, and they take "
             "those of its other "
             "attributes that they lack, but for its placement and `id`.",
             {port::value("in", holds::model, "The instances.")},
             holds::mesh},
            [](const Ports& ports) -> Value {
                Geometry flat = ports.geometry("in");
                flat.mesh = realize(flat);
                flat.instances.reset();
                return flat;
            }};
}

}  // namespace

std::vector<NodeType> instanceNodes() { return {instance(), pick(), realizeNode()}; }

}  // namespace kiln
