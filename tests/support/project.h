#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "kiln/runtime.h"
#include "support/process.h"

namespace kiln::test {

const std::filesystem::path& modelsToValidate();

/// Whether an outside tool is there. If not, it reports a skip, which fails the run where skips are not allowed.
bool available(const std::string& probe, const std::string& tool);

/// A whole graph around some nodes, of which `out` is baked as the output `out`.
std::string graphOf(const std::string& nodes, const std::string& outputKeys = "", const std::string& graphKeys = "");

inline bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

// A call, so that a text within a temporary outlives the check.
#define CHECK_SAYS(text, part)                                                        \
    [](const std::string& said, const std::string& wanted) {                          \
        CHECK_MESSAGE(kiln::test::contains(said, wanted), said, "\nlacks: ", wanted); \
    }(text, part)

struct Cooked {
    runtime::Asset asset;
    std::vector<std::string> ran;
    std::string warnings;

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

    std::filesystem::path path(const std::string& name = "") const { return folder_.path / name; }
    void write(const std::string& name, const std::string& bytes) const { writeFile(path(name), bytes); }
    /// Runs the program in the folder, as a user would.
    Run kiln(const std::string& arguments) const { return shell(program() + " " + arguments, folder_.path); }

    /// Cooks in this process and reads back through the loader. `params` are NAME=VALUE. It must succeed.
    Cooked cookFile(const std::string& file, const std::vector<std::string>& params = {},
                    const std::string& cache = ".kiln") const;
    Cooked cook(const std::string& graph, const std::vector<std::string>& params = {}) const;
    /// The diagnostics of a cook that must fail, as they are printed.
    std::string errors(const std::string& graph) const;

    std::vector<std::filesystem::path> filesIn(const std::string& folder) const;

private:
    ScratchFolder folder_;
};

/// Frame 0 of the node `out`.
runtime::FramePtr cookNodes(const std::string& nodes);

}  // namespace kiln::test
