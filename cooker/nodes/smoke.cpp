#include "nodes/simulation_ports.h"
#include "ops/gas/gas.h"

namespace kiln {
namespace {

CellGrid cellsOf(const Ports& ports) {
    constexpr double bytesInCell = 190;
    const float cell = ports.real("cell");
    const glm::dvec3 counts = glm::dvec3(ports.vector<3>("size")) / double{cell};
    const ivec3 padded = CellGrid::checkedCounts(glm::max(counts, 2.0) + 3.0, bytesInCell);
    return {ports.vector<3>("center") - vec3(padded - 3) * cell / 2.0F, cell, padded - 3};
}

class SmokeSimulation : public Simulation {
public:
    explicit SmokeSimulation(const Ports& ports)
        : Simulation(ports.decimal("start"), ports.integer("substeps")),
          cells_(cellsOf(ports)),
          gas_(cells_, ports.flag("ground")),
          hasFuel_(ports.has("fuel")) {}

    void step(const Step& step, const PortsAt& portsAt) override {
        const Ports ports = portsAt(step.to);
        const auto number = [&](const char* name) { return ports.real(name); };
        gas_.setObstacles(ports["colliders"].values);
        gas_.advance(static_cast<float>(step.to - step.from), sourceIn(ports),
                     {number("buoyancy"), number("weight"), number("vorticity"), number("cooling"), number("fade"),
                      number("ignition"), number("burn"), number("heat"), number("soot"), number("drag"), windOf(ports),
                      ports.has("force") ? std::optional(ports.code("force")) : std::nullopt});
    }

    Value value() const override { return Value(gas_.volume(hasFuel_)).with({gas_.wind()}); }

private:
    Gas::Source sourceIn(const Ports& ports) {
        if (const Value& from = ports["from"].values[0]; from != std::exchange(from_, from)) {
            covered_ = coverageOf(from, cells_);
        }
        const Attributes& cells = covered_.attributes;
        return {covered_.cells,
                {ports.code("density").evaluate(cells), ports.code("temperature").evaluate(cells),
                 ports.code("fuel").evaluate(cells)},
                ports.has("velocity") ? std::optional(ports.code("velocity").evaluate(cells)) : std::nullopt};
    }

    CellGrid cells_;
    Gas gas_;
    bool hasFuel_;
    Value from_;
    Coverage covered_;
};

graphs::PortSpec rate(std::string name, double byDefault, std::string doc) {
    return port::real(std::move(name), std::move(doc)).byDefault(byDefault).within(0, 1e6).in("per second");
}

NodeType simulate() {
    return {
        .spec =
            {"smoke.simulate",
             1,
             "Smoke and fire in a box whose sides are open: a volume with `density`, `temperature` and any `fuel`. A "
             "temperature of 0 is the air around, and 1 a yellow flame.",
             {port::value("from", holds::geometry | holds::volume,
                          "The source. The next four run on each cell in it, with a point's attributes, and `depth` "
                          "from 0 at its rim to 1."),
              port::expression("density", Type::Float, "What the source fills its cells up to.").byDefault(1),
              port::expression("temperature", Type::Float, "Likewise.").byDefault(0.2),
              port::expression("fuel", Type::Float, "Likewise.").optional(),
              port::expression("velocity", Type::Vec3, "What the source sets its air moving at.").optional().in("m/s"),
              port::vec3("size", "Of the box.").byDefault(2).atLeast(0).in("metres").fixed(),
              port::vec3("center", "Of the box.").byDefault(0).in("metres").fixed(),
              port::real("cell", "The edge of a cell.").byDefault(0.05).within(1e-6, 1e6).in("metres").fixed(),
              port::flag("ground", false, "The bottom of the box is closed.").fixed(),
              port::values("colliders", holds::model | holds::terrain | holds::volume,
                           "Obstacles. One that moves blocks the air, and does not push it.")
                  .optional()
                  .aside(),
              port::real("buoyancy", "How fast a temperature of 1 rises.").byDefault(10).in("m/s²"),
              port::real("weight", "How fast a density of 1 sinks.").byDefault(0).in("m/s²"),
              rate("vorticity", 3, "Keeps small swirls alive."),
              rate("cooling", 0.5, "How fast temperature decays."),
              rate("fade", 0, "How fast density decays."),
              port::real("ignition", "The temperature from which fuel burns.").byDefault(0.1),
              rate("burn", 5, "How fast it burns."),
              port::real("heat", "The temperature that burning 1 of fuel adds.").byDefault(1),
              port::real("soot", "The density that it adds.").byDefault(1).atLeast(0),
              port::value("wind", holds::field, "What `drag` carries the air along with.").optional().aside(),
              rate("drag", 0.5, "How fast velocity decays toward the wind."),
              port::expression("force", Type::Vec3,
                               "A further acceleration, by `position`, `density`, `temperature` and `fuel`.")
                  .optional()
                  .in("m/s²"),
              startPort("When it begins. Before 0, the first frame shows it under way."),
              port::integer("substeps", "Moves in each frame. Air should cross no more than about three cells in one.")
                  .byDefault(1)
                  .within(1, 1000)
                  .fixed()},
             holds::volume,
             {{{"density", Type::Float}, {"temperature", Type::Float}, {"fuel", Type::Float}, {"depth", Type::Float}}},
             {{"wind", "The velocity of its air, as a field for particles to ride.", holds::field}}},
        .start = [](const Ports& ports) -> std::unique_ptr<Simulation> {
            return std::make_unique<SmokeSimulation>(ports);
        },
        .isStored = true};
}

}  // namespace

std::vector<NodeType> smokeNodes() { return {simulate()}; }

}  // namespace kiln
