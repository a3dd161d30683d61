#include "nodes/simulation_ports.h"
#include "ops/bodies/body_system.h"

namespace kiln {
namespace {

class BodySimulation : public Simulation {
public:
    explicit BodySimulation(const Ports& ports)
        : Simulation(ports.decimal("start"), ports.integer("substeps")),
          system_(ports.geometry("in"),
                  {ports.choice<BodyShape>("shape"), ports.real("density"), ports["colliders"].values, planesOf(ports)},
                  ports.code("birth"), ports.code("step")) {}

    void step(const Step& step, const PortsAt& portsAt) override {
        const double from = std::max(step.from, begins);
        system_.beginFrame(step.frameEnd);
        if (step.to - from > 1e-6) {
            const Ports midway = portsAt((from + step.to) / 2);
            system_.advance(from, step.to,
                            {midway.vector<3>("gravity"), windOf(midway), wakingBox(midway, from, step.to),
                             midway.real("contact_speed"), portsAt(step.to).code("step")});
        }
    }

    Value value() const override { return Value(system_.bodies()).with({system_.contacts()}); }

private:
    static std::optional<Box> wakingBox(const Ports& ports, double from, double to) {
        if (!ports.has("wake_start") || to <= ports.decimal("wake_start") ||
            from > ports.decimal("wake_start") + ports.decimal("wake_duration")) {
            return std::nullopt;
        }
        return Box{ports.has("wake_min") ? ports.vector<3>("wake_min") : vec3(-1e30F),
                   ports.has("wake_max") ? ports.vector<3>("wake_max") : vec3(1e30F)};
    }

    BodySystem system_;
};

NodeType simulate() {
    return {
        .spec = {"bodies.simulate",
                 1,
                 "Moves each instance, nested ones too, as a rigid body. Each has `mass` (0 holds it still), "
                 "`friction` (0.6), `bounce` (0.1), `drag` (its coefficient in the wind, 1), `velocity`, `turning` "
                 "(radians a second about each axis), `asleep`, and `release`, the time until which it is held. They "
                 "may come with the instances, and code may write them. `geo.merge` gives 0 to those that lack one.",
                 {port::value("in", holds::model, "The bodies, as they stand in frame 0."),
                  port::choice("shape", {"hull", "box", "sphere"},
                               "What collides: the convex hull of each mesh, its box, or a ball as wide as its box.")
                      .fixed(),
                  port::real("density", "For a body that has no `mass`.")
                      .byDefault(1000)
                      .within(1e-3, 1e6)
                      .in("kg/m³")
                      .fixed(),
                  port::values("colliders", holds::model | holds::terrain, "Scenery, as it stands in frame 0.")
                      .optional()
                      .aside(),
                  planesPort().fixed(), startPort("When they begin to move."),
                  port::code("birth", "Runs once on each body."),
                  port::code("step", "Runs after each move, and once at first with `dt = 0`."),
                  port::vec3("gravity", "A steady acceleration.").byDefault({0, -9.81, 0}).in("m/s²"),
                  port::value(
                      "wind", holds::field,
                      "Air that drags on the bodies that are awake. One that lies still for two seconds falls asleep.")
                      .optional()
                      .aside(),
                  port::real("wake_start", "When sleeping bodies are woken.").optional().in("seconds"),
                  port::real("wake_duration", "How long they are kept awake.").byDefault(0).atLeast(0).in("seconds"),
                  port::vec3("wake_min", "The low corner of the box in which they are woken; without it, everywhere.")
                      .optional()
                      .in("metres"),
                  port::vec3("wake_max", "The high corner.").optional().in("metres"),
                  port::real("contact_speed", "How fast things must meet to count among the `contacts`.")
                      .byDefault(0.5)
                      .atLeast(0)
                      .in("m/s"),
                  port::integer("substeps", "Moves in each frame. Tall stacks and fast bodies need more.")
                      .byDefault(4)
                      .within(1, 1000)
                      .fixed()},
                 holds::instances,
                 bodyAttributes(),
                 {{"contacts",
                   "A point for each collision since the frame before, with the body's attributes as it came in, its "
                   "id as `body`, the `normal` toward it, the `speed` at which they met, and how long `ago` it was."}}},
        .start = [](const Ports& ports) -> std::unique_ptr<Simulation> {
            return std::make_unique<BodySimulation>(ports);
        },
        .libraries = physicsVersion()};
}

}  // namespace

std::vector<NodeType> bodyNodes() { return {simulate()}; }

}  // namespace kiln
