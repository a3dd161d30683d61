// The geometry that particles are born from.
#pragma once

#include "values/value.h"

namespace kiln {

struct Births {
    std::vector<double> times;  ///< Earliest first.
    std::vector<Blend> places;  ///< A place on the source for each time, or empty if there is no source.
};

/// The place that lies exactly on one row of a source.
inline Blend placeOnParent(std::uint32_t row) { return {.rows = {row, row, row}}; }

/// Follows a source as it moves between the last two looks at it.
class ParticleSource {
public:
    /// A look that is no later than the last one changes nothing. The first look covers `frameLength` seconds.
    void look(const Value& value, double time, double frameLength, bool isSimulated);
    bool hasLooked() const { return hasLooked_; }
    /// Moves the past of a simulated source back by `period` when a loop wraps.
    void rewind(double period);

    /// Puts each birth on the source: by area on a mesh, by length on paths, and on points in turn. A birth that finds
    /// nothing there is dropped. `firstId` is the id of the first particle.
    Births spread(std::span<const double> times, std::int32_t seed, std::uint32_t firstId) const;

    /// Something that emits on its own: a point, a vertex or an instance.
    struct Parent {
        std::uint32_t id = 0;
        double appears = 0;
        double leaves = 0;
    };
    /// The parents, in the order of their rows.
    const std::vector<Parent>& parents() const { return parents_; }
    /// Whether the source's points are things that happen, such as hits, and last no time.
    bool isEvents() const { return isEvents_; }

    /// The source's attributes at each birth's place and time. They always include `velocity`.
    Attributes attributesAt(std::span<const double> times, std::span<const Blend> places) const;

private:
    /// The rows of a triangle's corners, or of a path's segment as (from, to, from).
    using Piece = std::array<std::uint32_t, 3>;

    void followEvents(const Attributes& events);
    void followVertices(const Attributes& current, const Attributes& previous);
    void followPoints(Attributes current, const Attributes& previous);
    double appearanceOfNewPoint(const Attributes& points, std::size_t row) const;
    std::vector<std::uint32_t> addDeadParents(const Attributes& previous, const std::vector<bool>& survives);

    void measurePieces(const Geometry& geometry);
    void addPiece(const Piece& piece, float size);

    Blend pickOnPieces(std::int32_t seed, std::uint32_t id) const;
    std::optional<Blend> pickParent(double time, std::uint32_t id) const;

    Value lastValue_;
    Attributes lastElements_;
    bool hasLooked_ = false;
    bool isEvents_ = false;
    bool isPoints_ = false;
    double earlierTime_ = 0;
    double laterTime_ = 0;
    // The source at those two times. Both have the same rows and columns.
    Attributes earlier_;
    Attributes later_;
    std::vector<Parent> parents_;
    std::vector<Piece> pieces_;
    std::vector<double> cumulativeSizes_;  ///< The running total of the pieces' areas or lengths.
};

}  // namespace kiln
