// From the words on a command line to cooked assets.
#pragma once

#include "kiln/runtime.h"
#include "report.h"

namespace kiln::cli {

/// The graphs and parameters that a command was given.
struct Selection {
    std::vector<std::string> graphs;
    std::vector<std::string> params;
    std::string paramsFile;
    std::vector<std::string> varied;

    /// GRAPH..., -p and --params.
    std::vector<Option> options();
    Option varyOption();
    std::vector<std::string> variedInputs() const;
    /// Throws UsageError if a `-p` or `--vary` is not NAME=VALUE, or an input is varied twice.
    void validate() const;
};

/// Reads each graph, and reports those that are wrong. With `cookableOnly` a folder gives only the graphs whose inputs
/// all have defaults.
std::vector<graphs::GraphPtr> readGraphs(const Selection& selection, bool cookableOnly, Sources& sources,
                                         Report& report);

/// Gives each graph the parameters that it has inputs for. One that no graph has is an error.
/// With `--vary` there is a request for each combination, and the last varied input changes fastest.
std::vector<Request> requestsFor(const std::vector<graphs::GraphPtr>& graphs, const Selection& selection,
                                 const Common& common, Sources& sources, Report& report);

/// Cooks into the report, with a progress bar on a terminal. Returns the graphs that could be read.
std::vector<graphs::GraphPtr> cookSelection(const Selection& selection, const Common& common, CookOptions options,
                                            Sources& sources, Report& report);

/// Opens a cooked asset through the runtime loader.
runtime::Asset load(const CookedAsset& asset);

/// The value, or else the loader's error as the exception that gives the right exit status.
template <class T>
T expect(runtime::Result<T> result) {
    if (!result && result.error().code == runtime::ErrorCode::System) {
        throw std::runtime_error(result.error().message);
    }
    if (!result) {
        throw graphs::InputError({}, result.error().message);
    }
    return std::move(*result);
}

}  // namespace kiln::cli
