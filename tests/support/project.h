// A scratch project, in which a test writes sources, cooks them and reads the results back.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "kiln/runtime.h"
#include "support/process.h"
#include "support/text.h"

namespace kiln::test {

/// The folder whose GLB files go to the Khronos validator after the last test.
const std::filesystem::path& modelsToValidate();

/// Whether the shell command `probe` finds an outside tool. A missing tool is reported as a skip, which fails the run
/// if KILN_NO_SKIPS is set.
bool available(const std::string& probe, const std::string& tool);

/// A whole graph around some nodes, of which `out` is baked as the output `out`. All three arguments are JSON members.
std::string graphOf(const std::string& nodes, const std::string& outputKeys = "", const std::string& graphKeys = "");
/// The `timeline` member of a graph.
std::string timelineOf(int fps, int frames);
std::string loopingTimelineOf(int fps, int frames);

/// Reads a frame, and ends the test if that fails.
runtime::FramePtr frameOf(const runtime::Asset& asset, const std::string& output, std::size_t index = 0,
                          std::size_t level = 0);

/// The result of a successful cook.
struct Cooked {
    runtime::Asset asset;
    std::vector<std::string> ran;  ///< The nodes that were cooked rather than reused.
    std::string warnings;

    /// A frame of the output `out`, or of the first output if none has that name.
    runtime::FramePtr frame(std::size_t index = 0, std::size_t level = 0) const;
    const runtime::Output& output() const { return *asset.output("out"); }
};

/// A folder of sources with a cache of its own. Every GLB that is cooked in it goes to the validator.
class Project {
public:
    Project() = default;
    Project(const Project&) = delete;
    Project& operator=(const Project&) = delete;
    ~Project();

    std::filesystem::path path(const std::string& name = "") const;
    void write(const std::string& name, const std::string& bytes) const;
    std::string read(const std::string& name) const;
    bool has(const std::string& name) const;
    /// The files in a folder and its subfolders, sorted. A missing folder has none.
    std::vector<std::filesystem::path> filesIn(const std::string& folder) const;

    /// Runs a shell command in the project's folder.
    Run run(const std::string& command) const;
    /// Runs the `kiln` program in the project's folder, as a user would.
    Run kiln(const std::string& arguments) const;

    /// Cooks in this process and reads back through the loader. `params` are NAME=VALUE. The cook must succeed.
    Cooked cookFile(const std::string& file, const std::vector<std::string>& params = {},
                    const std::string& cache = ".kiln") const;
    /// Saves the graph as `g.procGraph`, and cooks that file.
    Cooked cook(const std::string& graph, const std::vector<std::string>& params = {}) const;
    /// Saves and cooks a graph that must be refused, and returns the diagnostics as they are printed.
    std::string errors(const std::string& graph) const;

    /// Opens a cache or a pack of the project, which must exist.
    runtime::Library library(const std::string& cacheOrPack = ".kiln") const;

private:
    ScratchFolder folder_;
};

/// Frame 0 of the node `out`, cooked in a project of its own.
runtime::FramePtr cookNodes(const std::string& nodes);

}  // namespace kiln::test
