#include "command.h"

namespace kiln::cli {

SessionOptions sessionOptionsFrom(const CommonOptions& common) {
    constexpr int mostThreads = 1024;
    if (common.threads && (*common.threads < 1 || *common.threads > mostThreads)) {
        throw UsageError("-j takes a number from 1 to 1024");
    }

    const std::uint64_t maxMemory = parseSize(common.maxMemory).value_or(0);
    if (maxMemory == 0 && !common.maxMemory.empty()) {
        throw UsageError("`" + common.maxMemory + "` is not a size; write it as in 512M or 4G");
    }

    return {
        .cache = common.cache,
        .remote = common.remote,
        .remoteReadOnly = common.remoteReadOnly,
        .threads = common.threads.value_or(0),
        .maxMemory = maxMemory,
    };
}

Session sessionForOneCall(const CommonOptions& common) {
    SessionOptions options = sessionOptionsFrom(common);
    options.keptMemory = 0;
    return Session(/*folder=*/{}, std::move(options));
}

}  // namespace kiln::cli
