// Shows the progress of long work on standard error.
#pragma once

#include <chrono>

#include "command.h"

namespace kiln::cli {

/// Appears on a terminal once work has taken a moment, and clears itself away. A log gets a line every ten seconds.
class ProgressBar {
public:
    using Callback = std::function<void(std::size_t done, std::size_t total)>;

    ProgressBar(std::string activity, const CommonOptions& common);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    /// The function that updates the bar. With `--quiet` the function is empty.
    Callback callback();

private:
    using Clock = std::chrono::steady_clock;

    std::chrono::milliseconds redrawInterval() const;
    void show(std::size_t done, std::size_t total);

    std::string activity_;
    bool isEnabled_;
    bool isOnTerminal_;
    bool hasDrawn_ = false;
    Clock::time_point startTime_ = Clock::now();
    Clock::time_point lastDrawTime_ = startTime_;
};

}  // namespace kiln::cli
