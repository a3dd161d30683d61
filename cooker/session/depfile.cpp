#include "session/depfile.h"

#include "runtime/bytes.h"
#include "system/files.h"

namespace kiln::session {
namespace {

namespace fs = std::filesystem;

std::string escapePathForMake(const fs::path& path) {
    std::string text;
    for (const char letter : path.lexically_normal().generic_string()) {
        if (letter == '$') {
            text += '$';
        } else if (letter == ' ' || letter == '#' || letter == ':') {
            text += '\\';
        }
        text += letter;
    }

    if (text.ends_with('/') && text != "/") {
        text.pop_back();
    }
    return text;
}

fs::path dotIfEmpty(const fs::path& path) { return path.empty() ? "." : path; }

fs::path nearestExistingPath(fs::path path) {
    while (!fs::exists(dotIfEmpty(path))) {
        path = path.parent_path();
    }
    return path;
}

bool isWrittenByBuild(const fs::path& folder, const fs::path& depfile) {
    std::error_code ignored;
    const bool holdsDepfile = fs::equivalent(dotIfEmpty(folder), dotIfEmpty(depfile.parent_path()), ignored);
    return holdsDepfile || fs::exists(folder / "build.ninja");
}

std::set<fs::path> depfilePrerequisites(const graphs::Workspace& workspace, const fs::path& depfile) {
    std::set<fs::path> prerequisites;
    std::set<fs::path> folders = workspace.listedFolders();

    // A build system takes a missing file for a changed one, so the folder in which it would appear stands in for it.
    for (const fs::path& dependency : workspace.dependencies()) {
        const fs::path existing = nearestExistingPath(dependency);
        if (fs::is_directory(dotIfEmpty(existing))) {
            folders.insert(existing);
        } else {
            prerequisites.insert(existing);
        }
    }

    // A folder that the build itself writes in would never be up to date, so it is left out.
    for (const fs::path& folder : folders) {
        if (!isWrittenByBuild(folder, depfile)) {
            prerequisites.insert(dotIfEmpty(folder));
        }
    }
    return prerequisites;
}

/// The targets are the first of these that exist: the request's target, the copies and exports, the other written
/// files, or the depfile itself.
std::vector<std::string> depfileTargets(const Depfile& depfile, const DraftReport& report) {
    if (!depfile.target.empty()) {
        return {depfile.target};
    }

    std::vector<std::string> outputFiles;
    for (const auto& [output, files] : report.copiedFiles) {
        outputFiles.insert(outputFiles.end(), files.begin(), files.end());
    }
    for (const auto& [output, files] : report.exportedFiles) {
        outputFiles.insert(outputFiles.end(), files.begin(), files.end());
    }
    if (!outputFiles.empty()) {
        return outputFiles;
    }

    if (!report.otherFiles.empty()) {
        return report.otherFiles;
    }
    return {depfile.file.generic_string()};
}

std::string depfileText(const std::vector<std::string>& targets, const std::set<fs::path>& prerequisites) {
    std::string text;
    std::set<std::string> listedTargets;
    for (const std::string& target : targets) {
        const bool isNew = listedTargets.insert(target).second;
        if (!isNew) {
            continue;
        }
        if (!text.empty()) {
            text += " ";
        }
        text += escapePathForMake(target);
    }

    text += ":";
    for (const fs::path& prerequisite : prerequisites) {
        text += " \\\n  " + escapePathForMake(prerequisite);
    }
    text += "\n";

    // An empty rule for each prerequisite lets Make go on when that file has been removed.
    for (const fs::path& prerequisite : prerequisites) {
        text += escapePathForMake(prerequisite) + ":\n";
    }
    return text;
}

}  // namespace

void writeDepfile(const Depfile& depfile, Call& call) {
    if (depfile.file.empty()) {
        return;
    }
    call.report.runStepIfOk([&] {
        const Depfile resolved{.file = call.resolve(depfile.file), .target = depfile.target};
        const std::vector<std::string> targets = depfileTargets(resolved, call.report);
        const std::string text = depfileText(targets, depfilePrerequisites(call.sources.workspace, resolved.file));
        system::writeIfChanged(resolved.file, runtime::bytesOf(text));
    });
}

}  // namespace kiln::session
