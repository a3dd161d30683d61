#include "progress_bar.h"

#include <fmt/core.h>

#include "report.h"
#include "system/files.h"

namespace kiln::cli {
namespace {

constexpr std::string_view clearLine = "\r\x1B[K";

}  // namespace

ProgressBar::ProgressBar(std::string activity, const Common& common)
    : activity_(std::move(activity)), enabled_(!common.quiet && system::errorStreamIsTerminal()) {}

ProgressBar::~ProgressBar() { printNote(shown_ ? clearLine : ""); }

std::function<void(std::size_t, std::size_t)> ProgressBar::callback() {
    if (!enabled_) {
        return {};
    }
    return [this](std::size_t done, std::size_t total) { show(done, total); };
}

void ProgressBar::show(std::size_t done, std::size_t total) {
    constexpr std::size_t width = 30;
    const auto now = Clock::now();
    if (now - lastDrawn_ < std::chrono::milliseconds(shown_ ? 80 : 200) || total == 0) {
        return;
    }
    shown_ = true;
    lastDrawn_ = now;
    printNote(fmt::format("{}{} [{:<{}}] {:3}% {:.1f} s", clearLine, activity_, std::string(done * width / total, '#'),
                          width, done * 100 / total, std::chrono::duration<double>(now - started_).count()));
}

}  // namespace kiln::cli
