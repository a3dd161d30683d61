#pragma once

#include "values/value.h"

namespace kiln {

/// Moments of birth, in order, and for each a place on the source if there is one.
struct Births {
    std::vector<double> times;
    std::vector<Blend> places;
};

/// The geometry that particles are born from, as it moves between the last two looks at it.
class ParticleSource {
public:
    /// Looks that are no later than the last one change nothing. `frame` is how long a frame lasts.
    void look(const Value& value, double time, double frame, bool isSimulated);
    bool hasLooked() const { return hasLooked_; }
    /// For a simulated source, at a loop's wrap.
    void rewind(double period);

    /// Puts each birth on the source: by area on a mesh, by length on paths, and on points in turn. A birth that finds
    /// nothing there is dropped. `firstId` is that of the first particle.
    Births spread(std::span<const double> times, std::int32_t seed, std::uint32_t firstId) const;

    /// Something that emits on its own: a point, a vertex or an instance.
    struct Parent {
        std::uint32_t id = 0;
        double appears = 0;
        double leaves = 0;
    };
    /// In the order of their rows.
    const std::vector<Parent>& parents() const { return parents_; }
    /// Whether its points are things that happen, such as hits, and last no time.
    bool isEvents() const { return isEvents_; }

    /// The source's attributes at each birth's place and time. It always has `velocity`.
    Attributes at(std::span<const double> times, std::span<const Blend> places) const;

private:
    void followPoints(Attributes now, const Attributes& last);
    void measure(const Geometry& geometry);
    Blend pick(std::int32_t seed, std::uint32_t id) const;

    Value seen_;
    Attributes last_;
    bool hasLooked_ = false;
    bool isEvents_ = false;
    bool isPoints_ = false;
    double earlier_ = 0;
    double later_ = 0;
    Attributes before_;  ///< These two have the same rows and columns.
    Attributes after_;
    std::vector<Parent> parents_;
    std::vector<std::array<std::uint32_t, 3>> pieces_;  ///< Triangles, or segments as (from, to, from).
    std::vector<double> sizes_;                         ///< Their areas or lengths, summed up.
};

}  // namespace kiln
