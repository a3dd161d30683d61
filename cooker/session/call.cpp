#include "session/call.h"

namespace kiln::session {

std::filesystem::path Call::resolve(const std::filesystem::path& path) const {
    if (path.empty()) {
        return path;
    }
    return folder / path;
}

ProgressCounter Call::beginTask(std::string task) const {
    if (!control.onProgress) {
        return {};
    }

    Progress progress{.task = std::move(task)};
    control.onProgress(progress);
    return [this, progress](std::size_t done, std::size_t total) mutable {
        progress.done = done;
        progress.total = total;
        control.onProgress(progress);
    };
}

bool isStopped(const Control& control) { return control.stop != nullptr && *control.stop; }

std::filesystem::path cacheFor(const SessionOptions& options, const std::filesystem::path& folder,
                               const std::optional<std::filesystem::path>& package) {
    if (!options.cache.empty()) {
        return options.cache;
    }
    return defaultCache(package.value_or(folder));
}

}  // namespace kiln::session
