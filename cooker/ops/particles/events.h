#pragma once

#include "values/attributes.h"

namespace kiln {

/// What has happened since the frame before, as points. `ago` says how long before the frame each one happened, and
/// ids count the events of the whole timeline.
class Events {
public:
    /// Drops the events of the frame before, if this one is later.
    void beginFrame(double time);
    /// `ago` is counted from `now`.
    void add(Attributes events, double now);
    void rewind(double period);

    /// `none` has no rows, and the columns that the result must have in any case.
    Attributes points(Attributes none) const;

private:
    std::vector<Attributes> parts_;
    double frameTime_ = std::numeric_limits<double>::lowest();
    std::uint32_t firstId_ = 0;
};

}  // namespace kiln
