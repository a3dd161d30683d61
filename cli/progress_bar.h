#pragma once

#include <chrono>

#include "command.h"

namespace kiln::cli {

/// Appears on a terminal once work has taken a moment, and clears itself away. A log gets a line every ten seconds.
class ProgressBar {
public:
    ProgressBar(std::string activity, const Common& common);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    /// Empty where no bar would show.
    std::function<void(std::size_t done, std::size_t total)> callback();

private:
    using Clock = std::chrono::steady_clock;

    void show(std::size_t done, std::size_t total);

    std::string activity_;
    bool enabled_;
    bool onTerminal_;
    bool shown_ = false;
    Clock::time_point started_ = Clock::now();
    Clock::time_point lastDrawn_ = started_;
};

}  // namespace kiln::cli
