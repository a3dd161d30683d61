#include "progress_bar.h"

#include <fmt/core.h>

#include "report.h"
#include "system/files.h"

namespace kiln::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view clearLine = "\r\x1B[K";

std::string durationOf(double seconds) {
    return seconds < 100    ? fmt::format("{:.0f} s", seconds)
           : seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                            : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

ProgressBar::ProgressBar(std::string activity, const Common& common)
    : activity_(std::move(activity)), enabled_(!common.quiet), onTerminal_(system::errorStreamIsTerminal()) {}

ProgressBar::~ProgressBar() { printNote(shown_ && onTerminal_ ? clearLine : ""); }

std::function<void(std::size_t, std::size_t)> ProgressBar::callback() {
    if (!enabled_) {
        return {};
    }
    return [this](std::size_t done, std::size_t total) { show(done, total); };
}

void ProgressBar::show(std::size_t done, std::size_t total) {
    constexpr std::size_t width = 30;
    const auto now = Clock::now();
    if (now - lastDrawn_ < (!onTerminal_ ? 10'000ms : shown_ ? 80ms : 200ms) || total == 0) {
        return;
    }
    shown_ = true;
    lastDrawn_ = now;
    const double seconds = std::chrono::duration<double>(now - started_).count();
    const std::string state = fmt::format(
        "{:3}% after {}, ETA {}", done * 100 / total, durationOf(seconds),
        done > 0 ? durationOf(seconds * static_cast<double>(total - done) / static_cast<double>(done)) : "unknown");
    printNote(onTerminal_ ? fmt::format("{}{} [{:<{}}] {}", clearLine, activity_,
                                        std::string(done * width / total, '#'), width, state)
                          : fmt::format("{}: {}\n", activity_, state));
}

}  // namespace kiln::cli
