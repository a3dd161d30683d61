// Makes paths of where points have been in the last few frames.
#pragma once

#include <deque>

#include "values/geometry.h"

namespace kiln {

class Trails {
public:
    explicit Trails(std::size_t frames) : frames_(frames) {}

    /// A second look at the same time replaces the first.
    void look(Attributes points, double time);
    void rewind(double period) { time_ -= period; }
    bool isFull() const { return history_.size() > frames_; }

    /// Returns a path for each id that was seen twice or more, from its newest place to its oldest.
    Paths paths() const;

private:
    std::size_t frames_;
    std::deque<Attributes> history_;  ///< Newest first.
    double time_ = 0;
};

}  // namespace kiln
