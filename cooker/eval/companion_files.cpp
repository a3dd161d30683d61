#include "eval/companion_files.h"

namespace kiln {
namespace {

/// Returns the name of the folder's entry that equals `name` but for case. Among several it takes the first in order,
/// so that the result does not depend on the file system.
std::optional<std::string> entryIgnoringCase(const std::filesystem::path& folder, const std::string& name) {
    std::error_code ignored;
    if (std::filesystem::exists(folder / name, ignored)) {
        return name;
    }

    const std::string wanted = graphs::lowercase(name);
    std::optional<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, ignored)) {
        const std::string entryName = entry.path().filename().string();
        if (graphs::lowercase(entryName) == wanted && (!found || entryName < *found)) {
            found = entryName;
        }
    }
    return found;
}

std::optional<std::string> companionIgnoringCase(const std::filesystem::path& model, const std::string& name,
                                                 graphs::Workspace& workspace) {
    std::filesystem::path respelled;
    for (const std::filesystem::path& part : std::filesystem::path(name).lexically_normal()) {
        const std::filesystem::path folder = graphs::pathFrom({.path = model}, respelled.generic_string());
        const std::optional<std::string> entry = entryIgnoringCase(folder, part.string());
        if (!entry) {
            // The file may yet appear in this folder, which the model spells in another way.
            workspace.depend(folder / part);
            return std::nullopt;
        }
        respelled /= *entry;
    }

    std::error_code ignored;
    if (!std::filesystem::is_regular_file(graphs::pathFrom({.path = model}, respelled.generic_string()), ignored)) {
        return std::nullopt;
    }
    return respelled.generic_string();
}

}  // namespace

std::optional<std::string> locateCompanion(const std::filesystem::path& model, const std::string& name,
                                           graphs::Workspace& workspace) {
    if (name.empty() || name.find('\0') != std::string::npos) {
        return std::nullopt;
    }
    const std::filesystem::path path = graphs::pathFrom({.path = model}, name);
    std::error_code problem;
    const std::filesystem::file_status status = std::filesystem::status(path, problem);
    if (std::filesystem::is_regular_file(status)) {
        return name;
    }

    const bool isAbsent = status.type() == std::filesystem::file_type::not_found;
    if (std::filesystem::path(name).is_absolute()) {
        // A path of another machine must not make a build depend on `/` or on `/home`.
        if (isAbsent && std::filesystem::is_directory(path.parent_path(), problem)) {
            workspace.depend(path);
        }
        return std::nullopt;
    }

    if (problem == std::errc::permission_denied) {
        throw std::system_error(problem, "cannot read " + path.string());
    }
    if (!isAbsent) {
        return std::nullopt;
    }
    workspace.depend(path);
    return companionIgnoringCase(model, name, workspace);
}

}  // namespace kiln
