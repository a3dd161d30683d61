// What one call of a session works with, from its start to its end.
#pragma once

#include "kiln/session.h"
#include "session/draft_report.h"

namespace kiln::session {

using ProgressCounter = std::function<void(std::size_t done, std::size_t total)>;

struct Call {
    const std::filesystem::path& folder;
    const SessionOptions& options;
    const Control& control;
    KeptValues* kept = nullptr;  ///< Null if the session keeps no values.
    Sources sources;
    DraftReport report;

    /// Where a request's path leads. An empty path stays empty.
    std::filesystem::path resolve(const std::filesystem::path& path) const;
    /// Tells the caller that a task has begun. The counter is empty if the caller does not follow progress.
    ProgressCounter beginTask(std::string task) const;
};

bool isStopped(const Control& control);

/// The cache that the options name, or else the default for the package or, outside any, for the session's folder.
std::filesystem::path cacheFor(const SessionOptions& options, const std::filesystem::path& folder,
                               const std::optional<std::filesystem::path>& package);

}  // namespace kiln::session
