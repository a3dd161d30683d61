// Times commands and functions, and prints how Kiln compares with a peer.
#pragma once

#include <functional>

#include "support/process.h"

namespace kiln::test {

/// Runs a shell command, and throws if it fails.
Run mustRun(const std::string& command, const std::filesystem::path& folder);
/// Runs a shell command several times, each in a new folder and so with an empty cache, and returns the median run.
Run medianRun(const std::string& command, std::size_t runs = 5);
/// The seconds of the fastest of several calls.
double fastestOf(const std::function<void()>& work, int runs = 7);

struct Comparison {
    std::string job;
    double kilnSeconds = 0;
    std::string peer;
    double peerSeconds = 0;
    double target = 1;  ///< How many times as fast as the peer Kiln should be.
    std::string note;
};

void printComparison(const Comparison& comparison);

}  // namespace kiln::test
