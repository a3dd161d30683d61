// Shows the progress of long work on standard error.
#pragma once

#include <chrono>

#include "command.h"

namespace kiln::cli {

/// Appears on a terminal once a task has taken a moment. A log gets a line every ten seconds.
class ProgressBar {
public:
    explicit ProgressBar(const CommonOptions& common);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    /// A control that updates this bar and prints the session's notes. With `--quiet` it does neither.
    Control control();
    /// Takes the bar off the terminal, so that other text can follow, and starts the timing anew.
    void clear();

private:
    using Clock = std::chrono::steady_clock;

    std::chrono::milliseconds redrawInterval() const;
    void show(const Progress& progress);

    bool isEnabled_;
    bool isOnTerminal_;
    bool hasDrawn_ = false;
    Clock::time_point startTime_ = Clock::now();
    Clock::time_point lastDrawTime_ = startTime_;
};

}  // namespace kiln::cli
