#pragma once

#include <functional>

#include "support/process.h"

namespace kiln::test {

Run mustRun(const std::string& command, const std::filesystem::path& folder);
/// The middle of several runs of a whole process, each with an empty cache.
Run median(const std::string& command, std::size_t runs = 5);
double fastestOf(const std::function<void()>& work, int runs = 7);
void printRatio(std::string_view job, double kiln, std::string_view peer, double theirs, double target,
                const std::string& note = "");

/// One run of a job in blender_jobs.py.
Run blenderJob(const std::string& job);

// The jobs in the other files.
void recipes();
void exportSizes();
void gallery();
void scaling();
void threads();
void decoding();
void longSequence();
void mixedScene();
void sweeps();
void cacheHit();
void whirl();
void manyBoxes();

}  // namespace kiln::test
