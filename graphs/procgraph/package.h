// Packages, which are folders with a kiln.json, and the names of the assets in them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "text/source.h"

namespace kiln::graphs {

constexpr std::string_view recipeExtension = ".lpg";
constexpr std::string_view packageFile = "kiln.json";

/// Whether the file's extension is that of a graph or a recipe.
bool isGraphFile(const std::filesystem::path& file);

struct AssetName {
    std::string name;
    std::optional<std::filesystem::path> package;
};

/// The nearest folder, from `folder` upward, that holds a kiln.json.
std::optional<std::filesystem::path> findPackage(const std::filesystem::path& folder);

/// Throws InputError if another source in the package has the same name.
AssetName nameAsset(const std::filesystem::path& file);

/// The file that a path or an asset name means, seen from `folder`. Throws InputError if there is none.
std::filesystem::path findGraph(const std::filesystem::path& folder, std::string pathOrName, const Location& namedAt);

/// Every graph in and below a folder, in order. Hidden files and folders are left out.
std::vector<std::filesystem::path> graphsIn(const std::filesystem::path& folder);

}  // namespace kiln::graphs
