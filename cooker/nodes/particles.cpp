#include "nodes/node.h"
#include "ops/particles/emitter.h"
#include "ops/particles/particle_system.h"

namespace kiln {
namespace {

bool readsTheSame(const Code& one, const Code& other) { return one.inputs == other.inputs && one.nodes == other.nodes; }

class ParticleSimulation : public Simulation {
public:
    explicit ParticleSimulation(const Ports& ports)
        : Simulation(ports.decimal("start"), ports.integer("substeps")),
          burst_(ports.count("burst")),
          emitter_(begins, ports.has("duration") ? ports.decimal("duration") : 1e30),
          system_(ports.code("birth"), ports.code("step")) {
        expectMemory(static_cast<double>(burst_) * 100);
    }

    void step(double from, double to, const PortsAt& portsAt) override {
        const Ports midway = portsAt((std::clamp(begins, from, to) + to) / 2);
        const Ports now = portsAt(to);
        const Forces forces{midway.vector<3>("gravity"), midway.real("drag")};
        system_.advance(from, to, forces, now.code("step"));
        const auto birthAt = [&](double time) { return portsAt(time).code("birth"); };
        system_.emit(std::vector(std::exchange(burst_, 0), begins), to, forces, birthAt, 1, now.code("step"));
        // An emitter that an input or another node moves must be looked at between steps too, or it would leave clumps.
        constexpr std::size_t mostLooks = 64;
        const bool moves = !readsTheSame(midway.code("birth"), now.code("birth"));
        system_.emit(emitter_.birthsUntil(to, midway.decimal("rate")), to, forces, birthAt, moves ? mostLooks : 1,
                     now.code("step"));
    }

    Value value() const override { return system_.particles(); }

private:
    std::size_t burst_;
    Emitter emitter_;
    ParticleSystem system_;
};

NodeType simulate() {
    return {.spec = {"particles.simulate",
                     1,
                     "Particles with `id`, `position`, `velocity`, `age` and `life`. Ids run from 0 in birth order, "
                     "and a particle exists while "
                     "`age < life`. Births fall between frames. Gravity and drag are integrated exactly.",
                     {port::integer("burst", "How many are born at `start`.").byDefault(0).atLeast(0).fixed(),
                      port::real("rate", "How many are born a second, the first at `start`.").byDefault(0).atLeast(0),
                      port::real("start", "When births begin. Before 0, the first frame shows them under way.")
                          .byDefault(0)
                          .within(-1e6, 1e6)
                          .in("seconds")
                          .fixed(),
                      port::real("duration", "How long `rate` lasts; without it, to the end.")
                          .optional()
                          .atLeast(0)
                          .in("seconds")
                          .fixed(),
                      port::code("birth", "Runs once on each particle, with `time` at its moment of birth."),
                      port::code("step", "Runs after each move, and once at birth with `dt = 0`."),
                      port::vec3("gravity", "A steady acceleration.").byDefault(0).in("m/s²"),
                      port::real("drag", "How fast velocity decays.").byDefault(0).within(0, 1e6).in("per second"),
                      port::integer("substeps",
                                    "Moves in each frame. Only `step` code and changing forces need more than one.")
                          .byDefault(1)
                          .within(1, 1000)
                          .fixed()},
                     holds::points},
            .start = [](const Ports& ports) -> std::unique_ptr<Simulation> {
                return std::make_unique<ParticleSimulation>(ports);
            }};
}

}  // namespace

std::vector<NodeType> particleNodes() { return {simulate()}; }

}  // namespace kiln
