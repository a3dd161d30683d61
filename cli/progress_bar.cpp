#include "progress_bar.h"

#include <fmt/core.h>

#include "report.h"
#include "system/files.h"

namespace kiln::cli {
namespace {

constexpr std::string_view clearTerminalLine = "\r\x1B[K";

/// Uses the smallest unit in which the number stays below 100.
std::string describeDuration(double seconds) {
    constexpr double secondsPerMinute = 60;
    constexpr double secondsPerHour = 3600;
    if (seconds < 100) {
        return fmt::format("{:.0f} s", seconds);
    }
    if (seconds < 100 * secondsPerMinute) {
        return fmt::format("{:.0f} min", seconds / secondsPerMinute);
    }
    return fmt::format("{:.1f} h", seconds / secondsPerHour);
}

std::string describeProgress(std::size_t done, std::size_t total, double elapsedSeconds) {
    std::string timeLeft = "unknown";
    if (done > 0) {
        const double secondsLeft = elapsedSeconds * static_cast<double>(total - done) / static_cast<double>(done);
        timeLeft = describeDuration(secondsLeft);
    }

    const std::size_t percent = done * 100 / total;
    return fmt::format("{:3}% after {}, ETA {}", percent, describeDuration(elapsedSeconds), timeLeft);
}

}  // namespace

ProgressBar::ProgressBar(std::string activity, const CommonOptions& common)
    : activity_(std::move(activity)), isEnabled_(!common.quiet), isOnTerminal_(system::errorStreamIsTerminal()) {}

ProgressBar::~ProgressBar() {
    if (hasDrawn_ && isOnTerminal_) {
        printNote(clearTerminalLine);
    }
}

ProgressBar::Callback ProgressBar::callback() {
    if (!isEnabled_) {
        return {};
    }
    return [this](std::size_t done, std::size_t total) { show(done, total); };
}

std::chrono::milliseconds ProgressBar::redrawInterval() const {
    constexpr std::chrono::milliseconds betweenLogLines(10'000);
    constexpr std::chrono::milliseconds beforeFirstDraw(200);
    constexpr std::chrono::milliseconds betweenDraws(80);
    if (!isOnTerminal_) {
        return betweenLogLines;
    }
    return hasDrawn_ ? betweenDraws : beforeFirstDraw;
}

void ProgressBar::show(std::size_t done, std::size_t total) {
    constexpr std::size_t barWidth = 30;

    const Clock::time_point now = Clock::now();
    if (total == 0 || now - lastDrawTime_ < redrawInterval()) {
        return;
    }
    hasDrawn_ = true;
    lastDrawTime_ = now;

    const std::chrono::duration<double> elapsed = now - startTime_;
    const std::string progress = describeProgress(done, total, elapsed.count());
    if (isOnTerminal_) {
        const std::string filledPart(done * barWidth / total, '#');
        const std::string bar = fmt::format("[{:<{}}]", filledPart, barWidth);
        printNote(fmt::format("{}{} {} {}", clearTerminalLine, activity_, bar, progress));
    } else {
        printNote(fmt::format("{}: {}\n", activity_, progress));
    }
}

}  // namespace kiln::cli
