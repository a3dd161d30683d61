// The node that simulates smoke and fire.
#include "nodes/shared_ports.h"
#include "ops/gas/gas.h"

namespace kiln {
namespace {

CellGrid smokeCellsOf(const Ports& ports) {
    constexpr double bytesPerCell = 190;
    constexpr double minCellsPerSide = 2;

    const float cell = ports.real("cell");
    const glm::dvec3 sizeInCells = glm::dvec3(ports.vector<3>("size")) / double{cell};
    const glm::dvec3 paddedSize = glm::max(sizeInCells, minCellsPerSide) + double{GasGrid::padding};
    const ivec3 counts = CellGrid::checkedCounts(paddedSize, bytesPerCell) - GasGrid::padding;

    const vec3 corner = ports.vector<3>("center") - vec3(counts) * cell / 2.0F;
    return {.corner = corner, .cell = cell, .counts = counts};
}

Gas::Rules smokeRulesOf(const Ports& ports) {
    return {.buoyancy = ports.real("buoyancy"),
            .weight = ports.real("weight"),
            .vorticity = ports.real("vorticity"),
            .cooling = ports.real("cooling"),
            .fade = ports.real("fade"),
            .ignition = ports.real("ignition"),
            .burn = ports.real("burn"),
            .heat = ports.real("heat"),
            .soot = ports.real("soot"),
            .drag = ports.real("drag"),
            .wind = windOf(ports),
            .force = ports.optionalCode("force")};
}

class SmokeSimulation : public Simulation {
public:
    explicit SmokeSimulation(const Ports& ports)
        : Simulation(ports.decimal("start"), ports.integer("substeps")),
          cells_(smokeCellsOf(ports)),
          gas_(cells_, ports.flag("ground")),
          hasFuel_(ports.has("fuel")) {}

    void step(const Step& step, const PortsAt& portsAt) override {
        const Ports ports = portsAt(step.to);
        gas_.setObstacles(ports["colliders"].values);
        updateCoverage(ports.value("from"));

        const auto dt = static_cast<float>(step.to - step.from);
        gas_.advance(dt, evaluateSource(ports), smokeRulesOf(ports));
    }

    Value value() const override { return Value(gas_.volume(hasFuel_)).with({gas_.wind()}); }

private:
    /// Finds the cells that the source covers, unless its shape is the one from the step before.
    void updateCoverage(const Value& shape) {
        if (shape != sourceShape_) {
            sourceShape_ = shape;
            coverage_ = coverageOf(shape, cells_);
        }
    }

    Gas::Source evaluateSource(const Ports& ports) const {
        const Attributes& covered = coverage_.attributes;
        const Column density = ports.code("density").evaluate(covered);
        const Column temperature = ports.code("temperature").evaluate(covered);
        const Column fuel = ports.code("fuel").evaluate(covered);

        Gas::Source source{.cells = coverage_.cells, .amounts = {density, temperature, fuel}};
        if (ports.has("velocity")) {
            source.velocity = ports.code("velocity").evaluate(covered);
        }
        return source;
    }

    CellGrid cells_;
    Gas gas_;
    bool hasFuel_;
    Value sourceShape_;
    Coverage coverage_;
};

std::unique_ptr<Simulation> startSmokeSimulation(const Ports& ports) {
    return std::make_unique<SmokeSimulation>(ports);
}

PortSpec smokeRatePort(std::string name, double byDefault, std::string doc) {
    return port::real(std::move(name), std::move(doc)).byDefault(byDefault).within(0, 1e6).in("per second");
}

NodeType smokeSimulateNode() {
    NodeType node = declareNode("smoke.simulate", /*version=*/1);
    node.spec.doc =
        "Smoke and fire in a box whose sides are open: a volume with `density`, `temperature` and any `fuel`. A "
        "temperature of 0 is the air around, and 1 a yellow flame.";

    node.addPort(port::value("from", holds::geometry | holds::volume,
                             "The source. The next four run on each cell in it, with a point's attributes, and `depth` "
                             "from 0 at its rim to 1."));
    node.addPort(port::expression("density", Type::Float, "What the source fills its cells up to.").byDefault(1));
    node.addPort(port::expression("temperature", Type::Float, "Likewise.").byDefault(0.2));
    node.addPort(port::expression("fuel", Type::Float, "Likewise.").optional());
    node.addPort(
        port::expression("velocity", Type::Vec3, "What the source sets its air moving at.").optional().in("m/s"));
    node.addPort(port::vec3("size", "Of the box.").byDefault(2).atLeast(0).in("metres").fixed());
    node.addPort(port::vec3("center", "Of the box.").byDefault(0).in("metres").fixed());
    node.addPort(port::real("cell", "The edge of a cell.").byDefault(0.05).within(1e-6, 1e6).in("metres").fixed());
    node.addPort(port::flag("ground", /*byDefault=*/false, "The bottom of the box is closed.").fixed());
    node.addPort(port::values("colliders", holds::model | holds::terrain | holds::volume,
                              "Obstacles. One that moves blocks the air, and does not push it.")
                     .optional()
                     .aside());
    node.addPort(port::real("buoyancy", "How fast a temperature of 1 rises.").byDefault(10).in("m/s²"));
    node.addPort(port::real("weight", "How fast a density of 1 sinks.").byDefault(0).in("m/s²"));
    node.addPort(smokeRatePort("vorticity", 3, "Keeps small swirls alive."));
    node.addPort(smokeRatePort("cooling", 0.5, "How fast temperature decays."));
    node.addPort(smokeRatePort("fade", 0, "How fast density decays."));
    node.addPort(port::real("ignition", "The temperature from which fuel burns.").byDefault(0.1));
    node.addPort(smokeRatePort("burn", 5, "How fast it burns."));
    node.addPort(port::real("heat", "The temperature that burning 1 of fuel adds.").byDefault(1));
    node.addPort(port::real("soot", "The density that it adds.").byDefault(1).atLeast(0));
    node.addPort(port::value("wind", holds::field, "What `drag` carries the air along with.").optional().aside());
    node.addPort(smokeRatePort("drag", 0.5, "How fast velocity decays toward the wind."));
    node.addPort(port::expression("force", Type::Vec3,
                                  "A further acceleration, by `position`, `density`, `temperature` and `fuel`.")
                     .optional()
                     .in("m/s²"));
    node.addPort(startPort("When it begins. Before 0, the first frame shows it under way."));
    node.addPort(
        port::integer("substeps", "Moves in each frame. Air should cross no more than about three cells in one.")
            .byDefault(1)
            .within(1, 1000)
            .fixed());

    node.spec.makes = holds::volume;
    node.spec.adds.types["density"] = Type::Float;
    node.spec.adds.types["temperature"] = Type::Float;
    node.spec.adds.types["fuel"] = Type::Float;
    node.spec.adds.types["depth"] = Type::Float;
    node.spec.results.push_back(
        {.name = "wind", .doc = "The velocity of its air, as a field for particles to ride.", .makes = holds::field});
    node.start = startSmokeSimulation;
    node.isStored = true;
    return node;
}

}  // namespace

std::vector<NodeType> smokeNodes() { return {smokeSimulateNode()}; }

}  // namespace kiln
