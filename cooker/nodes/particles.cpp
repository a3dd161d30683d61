#include "nodes/simulation_ports.h"
#include "ops/geo/instances.h"
#include "ops/particles/emitter.h"
#include "ops/particles/particle_system.h"
#include "ops/particles/trails.h"

namespace kiln {
namespace {

bool readsTheSame(const Code& one, const Code& other) { return one.inputs == other.inputs && one.nodes == other.nodes; }

class ParticleSimulation : public Simulation {
public:
    explicit ParticleSimulation(const Ports& ports)
        : Simulation(std::max(ports.decimal("start"), ports.loop ? ports.loop->from : -1e30),
                     ports.integer("substeps")),
          loop_(ports.loop),
          ends_(std::min(ports.decimal("start") + (ports.has("duration") ? ports.decimal("duration") : 1e30),
                         ports.loop ? ports.loop->to : 1e30)),
          burst_(ports.count("burst")),
          seed_(ports.integer("seed")),
          followsSimulation_(ports["from"].isSimulated),
          hitsSimulation_(ports["colliders"].isSimulated),
          round_(newRound()),
          system_(ports.code("birth"), surroundingsIn(ports, ports), firstLook(ports)) {
        expectMemory(static_cast<double>(burst_) * 100);
        source_ = {};
    }

    void step(const Step& step, const PortsAt& portsAt) override {
        const double from = std::clamp(loop_ ? loop_->from : step.from, step.from, step.to);
        const double to = step.to;
        const Ports midway = portsAt((std::clamp(system_.size() > 0 ? from : begins, from, to) + to) / 2);
        const Ports now = portsAt(to);
        lookAround(step, now, portsAt);
        const Surroundings surroundings = surroundingsIn(midway, now);
        system_.beginFrame(step.frameEnd);
        if (to > from) {
            system_.advance(from, to, surroundings);
        }
        // An emitter that an input or another node moves must be looked at between steps too, or it would leave clumps.
        constexpr std::size_t mostLooks = 64;
        const std::size_t looks = readsTheSame(midway.code("birth"), now.code("birth")) ? 1 : mostLooks;
        const auto emit = [&](const Births& births, std::size_t batches) {
            system_.emit(births, to, surroundings, [&](double time) { return portsAt(time).code("birth"); }, batches);
        };
        if (now.has("from") && (now.flag("each") || source_.isEvents())) {
            emit(round_.each.birthsIn(from, to, midway.decimal("rate"), source_), looks);
            return;
        }
        const auto placed = [&](std::vector<double> times) {
            return now.has("from") ? source_.spread(times, seed_, system_.nextId()) : Births{std::move(times), {}};
        };
        if (to + 1e-6 * (step.to - step.from) >= begins && (!loop_ || begins < loop_->to - 1e-9)) {
            emit(placed(std::vector(std::exchange(round_.burst, 0), begins)), 1);
        }
        emit(placed(round_.whole.birthsUntil(to, midway.decimal("rate"))), looks);
    }

    Value value() const override { return Value(system_.particles()).with({system_.hits(), system_.deaths()}); }

    bool rewind() override {
        const double period = loop_.value().to - loop_.value().from;
        system_.rewind(period);
        round_ = newRound();
        followsSimulation_ ? source_.rewind(period) : void(source_ = {});
        hitsSimulation_ ? colliders_.rewind(period) : void(colliders_ = {});
        // Each round adds the same particles, so once one adds to the count nothing, the first round's are all gone.
        return std::exchange(countAtWrap_, system_.size()) == system_.size();
    }

private:
    struct Round {
        std::size_t burst;
        Emitter whole;
        EachEmitter each;
    };

    Round newRound() const {
        return {burst_, Emitter(begins, std::max(ends_ - begins, 0.0)),
                EachEmitter({begins, ends_, burst_, seed_, !loop_ || !followsSimulation_,
                             loop_ ? std::optional(loop_->to) : std::nullopt, loop_ ? loop_->from : 0})};
    }

    /// With `each`, an instance emits as one point, and not from each of its vertices.
    static Value emitterIn(const Value& from, const Ports& ports) {
        const Geometry& geometry = *from.geometry();
        return ports.flag("each") && geometry.instances && !geometry.mesh ? Value(Geometry(geometry.instances->points))
                                                                          : from;
    }

    /// Only to learn which attributes parents have.
    const ParticleSource* firstLook(const Ports& ports) {
        if (!ports.has("from")) {
            return nullptr;
        }
        source_.look(emitterIn(ports["from"].values[0], ports), 0, 1, followsSimulation_);
        return &source_;
    }

    void lookAround(const Step& step, const Ports& now, const PortsAt& portsAt) {
        const double first = std::clamp(loop_ ? loop_->from : begins, step.from, step.to);
        // A simulation can be seen only at frames. Anything else is seen twice at first, so that it has a velocity.
        const auto watch = [&](const char* port, bool hasLooked, const auto& look) {
            if (now[port].isSimulated) {
                look(now[port].values, step.frameEnd);
                return;
            }
            if (!hasLooked) {
                look(portsAt(first)[port].values, first);
            }
            const double next = 2 * step.to - step.from;
            !hasLooked&& step.to - first < 1e-6 ? look(portsAt(next)[port].values, next)
                                                : look(now[port].values, step.to);
        };
        if (now.has("from")) {
            watch("from", source_.hasLooked(), [&](const auto& values, double time) {
                source_.look(emitterIn(values[0], now), time, 1 / now.fps, followsSimulation_);
            });
        }
        if (now.has("colliders")) {
            watch("colliders", colliders_.hasLooked(),
                  [&](const auto& values, double time) { colliders_.look(values, time); });
        }
        colliders_.planes = planesOf(now);
    }

    Surroundings surroundingsIn(const Ports& midway, const Ports& now) const {
        const bool collides = now.has("colliders") || !now["planes"].list.empty();
        return {midway.vector<3>("gravity"),
                midway.real("drag"),
                windOf(midway),
                midway.has("force") ? std::optional(midway.code("force")) : std::nullopt,
                collides ? Collisions{&colliders_, now.choice<OnHit>("on_hit"), now.code("bounce"),
                                      now.code("friction"), now.code("radius")}
                         : Collisions(),
                now.code("step")};
    }

    std::optional<TimeSpan> loop_;
    double ends_;
    std::size_t burst_;
    std::int32_t seed_;
    bool followsSimulation_;
    bool hitsSimulation_;
    Round round_;
    ParticleSource source_;
    Colliders colliders_;
    ParticleSystem system_;
    std::size_t countAtWrap_ = SIZE_MAX;
};

class TrailSimulation : public Simulation {
public:
    explicit TrailSimulation(const Ports& ports)
        : Simulation(ports.decimal("start"), 1),
          period_(ports.loop ? ports.loop->to - ports.loop->from : 0),
          trails_(static_cast<std::size_t>(std::max(std::round(ports.decimal("length") * ports.fps), 1.0))) {
        trails_.look(gather(loosePoints(ports.geometry("in")), {}), std::numeric_limits<double>::lowest());
    }

    void step(const Step& step, const PortsAt& portsAt) override {
        trails_.look(loosePoints(portsAt(step.to).geometry("in")), step.to);
    }
    Value value() const override { return trails_.paths(); }
    bool rewind() override {
        trails_.rewind(period_);
        return trails_.isFull();
    }

private:
    double period_;
    Trails trails_;
};

graphs::PortSpec loop() {
    return port::
        flag("loop", false,
             "Frame 0 shows what the last frame leaves, so a looping timeline has no pop. What reads a loop loops too.")
            .fixed();
}

NodeType simulate() {
    return {
        .spec =
            {"particles.simulate",
             1,
             "Particles with `id`, `position`, `velocity`, `age` and `life`. Ids run from 0 in birth order, and a "
             "particle exists while `age < life`. Births fall between frames. Gravity and drag are integrated exactly.",
             {port::integer("burst", "How many are born at `start`.").byDefault(0).atLeast(0).fixed(),
              port::real("rate", "How many are born a second, the first at `start`.").byDefault(0).atLeast(0),
              startPort("When births begin. Before 0, the first frame shows them under way."),
              port::real("duration", "How long `rate` lasts; without it, to the end.")
                  .optional()
                  .atLeast(0)
                  .in("seconds")
                  .fixed(),
              port::value("from", holds::geometry,
                          "Where they are born: on a model by area, on paths by length, or on points in turn.")
                  .optional()
                  .aside(),
              port::flag("each", false,
                         "Every point or instance of `from` emits on its own: `burst` when it appears, and `rate` "
                         "while it lasts. "
                         "Hits and deaths always do.")
                  .fixed(),
              port::integer("seed", "Picks other places on `from`.").byDefault(0).fixed(),
              port::code("birth",
                         "Runs once on each particle, with `time` at its moment of birth. It reads `from` there as "
                         "`parent.velocity` and so on.")
                  .withParent("from"),
              port::code("step", "Runs after each move, and once at birth with `dt = 0`."),
              port::vec3("gravity", "A steady acceleration.").byDefault(0).in("m/s²"),
              port::real("drag", "How fast velocity decays toward the wind.")
                  .byDefault(0)
                  .within(0, 1e6)
                  .in("per second"),
              port::value("wind", holds::field, "What `drag` carries them along with.").optional().aside(),
              port::expression("force", Type::Vec3, "A further acceleration, such as `4 * curl(position)`.")
                  .optional()
                  .in("m/s²"),
              port::values("colliders", holds::model | holds::terrain,
                           "What they hit, moving or still. The attribute `hits` counts how often.")
                  .optional()
                  .aside(),
              planesPort(),
              port::choice("on_hit", {"bounce", "stick", "die"}, "What a hit does.").fixed(),
              port::expression("bounce", Type::Float,
                               "The share of its speed into a surface that a particle gets back.")
                  .byDefault(0.4)
                  .atLeast(0),
              port::expression("friction", Type::Float,
                               "Coulomb's coefficient: it rests on slopes up to this gradient.")
                  .byDefault(0.3)
                  .atLeast(0),
              port::expression("radius", Type::Float, "How far its centre stays from what it hits.")
                  .byDefault(0)
                  .atLeast(0)
                  .in("metres"),
              loop(),
              port::integer("substeps", "Moves in each frame. Only `step` code and changing forces need more than one.")
                  .byDefault(1)
                  .within(1, 1000)
                  .fixed()},
             holds::points,
             {{{"hits", Type::Int}}},
             {{"hits",
               "A point for each hit since the frame before, with the particle's attributes as it came in, its id as "
               "`particle`, the surface's `normal`, and how long `ago` it was."},
              {"deaths", "Likewise for each particle that has died."}}},
        .start = [](const Ports& ports) -> std::unique_ptr<Simulation> {
            return std::make_unique<ParticleSimulation>(ports);
        }};
}

NodeType trail() {
    return {
        .spec =
            {"particles.trail",
             1,
             "A path behind each point, through its places in the last frames, to draw as a `ribbon`. Each place keeps "
             "the attributes that the point had then, with its id as `particle`; `along` runs from 0 at the head to 1.",
             {port::value("in", holds::points, "The points."),
              port::real("length", "How far back it reaches.").byDefault(0.25).within(0, 1000).in("seconds").fixed(),
              startPort("When it begins to watch."), loop()},
             holds::paths,
             {{{"particle", Type::Int}, {"along", Type::Float}}}},
        .start = [](const Ports& ports) -> std::unique_ptr<Simulation> {
            return std::make_unique<TrailSimulation>(ports);
        }};
}

}  // namespace

std::vector<NodeType> particleNodes() { return {simulate(), trail()}; }

}  // namespace kiln
