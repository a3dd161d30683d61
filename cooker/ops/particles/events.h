// Collects what happens during a simulation, such as hits and deaths, frame by frame.
#pragma once

#include "values/attributes.h"

namespace kiln {

/// What has happened since the frame before, as points. `ago` says how long before the frame each one happened, and
/// ids count the events of the whole timeline.
class Events {
public:
    /// Drops the events collected so far, if `time` is later than their frame.
    void beginFrame(double time);
    /// The events' `ago` counts back from `now`.
    void add(Attributes events, double now);
    void rewind(double period);

    /// Without any events, the result takes its columns from `whenEmpty`, which must have no rows.
    Attributes points(Attributes whenEmpty) const;

private:
    std::vector<Attributes> parts_;
    double frameTime_ = std::numeric_limits<double>::lowest();
    std::uint32_t firstId_ = 0;
};

}  // namespace kiln
