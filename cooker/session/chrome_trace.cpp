#include "session/chrome_trace.h"

#include <fmt/core.h>

#include "runtime/bytes.h"
#include "session/json_text.h"
#include "system/files.h"

namespace kiln::session {
namespace {

/// The phase "X" marks an event that has both its start and its length.
std::string chromeEventOf(const Profile::Span& span) {
    const std::chrono::duration<double, std::micro> start = span.start;
    const std::chrono::duration<double, std::micro> length = span.length;
    return fmt::format(R"({{"name": {}, "cat": "{}", "ph": "X", "ts": {:.3f}, "dur": {:.3f}, "pid": 1, "tid": {}}})",
                       quoteForJson(span.name), span.category, start.count(), length.count(), span.thread);
}

std::string chromeTraceText(const Profile& profile) {
    std::string text = R"({"displayTimeUnit": "ms", "traceEvents": [)";
    const char* separator = "\n";
    for (const Profile::Span& span : profile.spans()) {
        text += separator + chromeEventOf(span);
        separator = ",\n";
    }
    return text + "\n]}\n";
}

}  // namespace

void writeChromeTrace(const Profile& profile, const std::filesystem::path& file, Call& call) {
    if (file.empty()) {
        return;
    }
    call.report.runStep([&] {
        const std::string text = chromeTraceText(profile);
        const std::filesystem::path destination = call.resolve(file);
        system::writeIfChanged(destination, runtime::bytesOf(text));
        call.report.otherFiles.push_back(destination.generic_string());
    });
}

}  // namespace kiln::session
