#include "procgraph/package.h"

#include <fmt/core.h>

#include <algorithm>

#include "text/diagnostics.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

namespace fs = std::filesystem;

fs::path orHere(const fs::path& folder) { return folder.empty() ? "." : folder; }
fs::path absoluteForm(const fs::path& path) { return fs::absolute(orHere(path)).lexically_normal(); }

std::string dottedName(const fs::path& package, const fs::path& file) {
    std::string name =
        absoluteForm(file).lexically_relative(absoluteForm(package)).replace_extension().generic_string();
    std::ranges::replace(name, '/', '.');
    return name;
}

/// A dot in a name may stand for a folder or for itself, so this looks only into folders that could match.
void findSources(const fs::path& folder, std::string_view name, std::vector<fs::path>& found) {
    std::error_code problem;
    for (const auto& item : fs::directory_iterator(orHere(folder), problem)) {
        const fs::path leaf = item.path().filename();
        if (name.starts_with(leaf.string() + ".") && item.is_directory(problem)) {
            if (!fs::exists(item.path() / packageFile, problem)) {
                findSources(folder / leaf, name.substr(leaf.string().size() + 1), found);
            }
        } else if (leaf.stem() == name && isGraphFile(leaf)) {
            found.push_back((folder / leaf).lexically_normal());
        }
    }
}

std::optional<fs::path> findSource(const fs::path& folder, const std::string& name) {
    std::vector<fs::path> found;
    findSources(folder, name, found);
    std::ranges::sort(found);
    if (found.size() > 1) {
        throw InputError({},
                         fmt::format("`{}` and `{}` both have the asset name `{}`", found[0].generic_string(),
                                     found[1].generic_string(), name),
                         "rename one of them");
    }
    return found.empty() ? std::nullopt : std::optional(found.front());
}

}  // namespace

bool isGraphFile(const fs::path& file) {
    return hasExtension(file, ".procGraph") || hasExtension(file, recipeExtension);
}

std::optional<fs::path> findPackage(const fs::path& folder) {
    std::error_code problem;
    for (fs::path at = orHere(folder).lexically_normal();; at = (at / "..").lexically_normal()) {
        if (fs::is_regular_file(at / packageFile, problem)) {
            return at;
        }
        if (!absoluteForm(at).has_relative_path()) {
            return std::nullopt;
        }
    }
}

AssetName nameAsset(const fs::path& file) {
    if (file.stem().string().find_first_not_of('.') == std::string::npos) {
        throw InputError({}, fmt::format("`{}` has no name but dots", file.generic_string()),
                         "an asset's name becomes a folder, so rename the file");
    }
    const auto package = findPackage(file.parent_path());
    if (!package) {
        return {file.stem().string(), std::nullopt};
    }
    AssetName asset{dottedName(*package, file), package};
    findSource(*package, asset.name);
    return asset;
}

fs::path findGraph(const fs::path& folder, std::string pathOrName, const Location& namedAt) {
    std::error_code problem;
    if (!fs::exists(folder / pathOrName, problem)) {
        std::ranges::replace(pathOrName, '\\', '/');
    }
    fs::path path = (folder / pathOrName).lexically_normal();
    if (fs::is_regular_file(path, problem) || isGraphFile(path)) {
        expectFile(path, namedAt);
        return path;
    }
    const auto package = findPackage(folder);
    if (auto found = package ? findSource(*package, pathOrName) : std::nullopt) {
        return *found;
    }
    if (auto found = findSource(path.parent_path(), path.filename().string())) {
        return *found;
    }
    std::vector<std::string> assets;
    for (const fs::path& file : package ? graphsIn(*package) : std::vector<fs::path>()) {
        assets.push_back(dottedName(*package, file));
    }
    throw InputError(namedAt, fmt::format("there is no file or asset `{}`", pathOrName),
                     package ? suggestFrom(pathOrName, assets, "assets")
                             : "asset names work inside a package: a folder with a kiln.json");
}

std::vector<fs::path> graphsIn(const fs::path& folder) {
    std::vector<fs::path> files;
    for (fs::recursive_directory_iterator item(orHere(folder)), end; item != end; ++item) {
        if (item->path().filename().string().starts_with('.')) {
            item.disable_recursion_pending();
        } else if (isGraphFile(item->path()) && item->is_regular_file()) {
            files.push_back(item->path().lexically_normal());
        }
    }
    std::ranges::sort(files);
    return files;
}

}  // namespace kiln::graphs
