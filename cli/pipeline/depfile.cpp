#include "pipeline/depfile.h"

#include "runtime/bytes.h"
#include "system/files.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

std::string escaped(const fs::path& path) {
    std::string text;
    for (const char letter : path.lexically_normal().generic_string()) {
        text += letter == '$' ? "$" : letter == ' ' || letter == '#' || letter == ':' ? "\\" : "";
        text += letter;
    }
    return text.size() > 1 && text.ends_with('/') ? text.substr(0, text.size() - 1) : text;
}

fs::path orHere(const fs::path& folder) { return folder.empty() ? "." : folder; }

/// A build system takes a missing file for a changed one, so the folder in which it would appear stands in for it.
/// A folder that the build itself writes in would never be up to date, and is left out.
std::set<fs::path> prerequisitesOf(const graphs::Workspace& workspace, const fs::path& depfile) {
    std::set<fs::path> found;
    std::set<fs::path> folders = workspace.listedFolders();
    for (fs::path path : workspace.dependencies()) {
        while (!fs::exists(orHere(path))) {
            path = path.parent_path();
        }
        (fs::is_directory(orHere(path)) ? folders : found).insert(path);
    }
    for (const fs::path& folder : folders) {
        std::error_code absent;
        if (!fs::equivalent(orHere(folder), orHere(depfile.parent_path()), absent) &&
            !fs::exists(folder / "build.ninja")) {
            found.insert(orHere(folder));
        }
    }
    return found;
}

}  // namespace

std::vector<Option> Depfile::options() {
    return {{"--depfile", &file, "FILE", "Write what the results depend on, for Make or Ninja"},
            {"--depfile-target", &target, "NAME", "The rule's target; default the files under -o"}};
}

void Depfile::write(const graphs::Workspace& workspace, Report& report) const {
    if (file.empty() || !report.ok()) {
        return;
    }
    std::vector<std::string> targets;
    for (const auto* written : {&report.files, &report.exported}) {
        for (const auto& [output, files] : *written) {
            targets.insert(targets.end(), files.begin(), files.end());
        }
    }
    targets = !target.empty()              ? std::vector{target}
              : !targets.empty()           ? targets
              : !report.otherFiles.empty() ? report.otherFiles
                                           : std::vector{file};
    std::string rule;
    std::set<std::string> seen;
    for (const std::string& name : targets) {
        rule += !seen.insert(name).second ? "" : (rule.empty() ? "" : " ") + escaped(name);
    }
    rule += ":";
    // An empty rule for each lets Make go on when one has been removed.
    std::string emptyRules;
    report.runStep([&] {
        for (const fs::path& path : prerequisitesOf(workspace, file)) {
            rule += " \\\n  " + escaped(path);
            emptyRules += escaped(path) + ":\n";
        }
        system::writeIfChanged(file, runtime::bytesOf(rule + "\n" + emptyRules));
    });
}

}  // namespace kiln::cli
