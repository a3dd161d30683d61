#include "procgraph/workspace.h"

#include <fmt/core.h>

#include <algorithm>

#include "procgraph/read_graph.h"
#include "recipe/recipe_graph.h"

namespace kiln::graphs {

namespace fs = std::filesystem;

SourcePtr Workspace::text(const fs::path& file, const Location& namedAt) {
    depend(file);
    SourcePtr& known = texts_[fs::absolute(file).lexically_normal()];
    if (!known) {
        known = readSource(file, namedAt);
    }
    return known;
}

SourcePtr Workspace::textIfAny(const fs::path& file) {
    depend(file);
    std::string extension = file.extension().string();
    for (const std::size_t capitals : {std::size_t{0}, std::size_t{2}, extension.size()}) {
        std::for_each_n(extension.begin(), capitals, [](char& letter) {
            letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
        });
        const fs::path spelt = fs::path(file).replace_extension(extension);
        if (std::error_code absent; fs::exists(spelt, absent)) {
            return text(spelt, {});
        }
    }
    return nullptr;
}

std::vector<fs::path> Workspace::graphsIn(const fs::path& folder) {
    std::vector<fs::path> files = graphs::graphsIn(folder);
    listed_.insert(folder.lexically_normal());
    std::ranges::for_each(files, [&](const fs::path& file) { listed_.insert(file.parent_path()); });
    return files;
}

void Workspace::checkPackage(const fs::path& folder) {
    const SourcePtr source = text(folder / packageFile, {});
    if (source->text.find_first_not_of(" \t\n") != std::string::npos) {
        Diagnostics diagnostics;
        expectKind(parseJson(source, diagnostics), Json::Kind::Object, packageFile, diagnostics);
        diagnostics.throwIfFailed();
    }
}

GraphPtr Workspace::graph(const fs::path& file, const Location& namedAt) {
    const SourcePtr source = text(file, namedAt);
    const fs::path identity = fs::canonical(file.has_parent_path() ? file.parent_path() : ".") / file.filename();
    if (const auto first = std::ranges::find(calling_, identity); first != calling_.end()) {
        std::string cycle;
        std::for_each(first, calling_.end(), [&](const fs::path& link) { cycle += link.filename().string() + " -> "; });
        throw InputError(namedAt,
                         fmt::format("graphs call each other in a cycle: {}{}", cycle, file.filename().string()),
                         "remove one of these calls");
    }
    const auto known = graphs_.find(identity);
    const int below = known != graphs_.end() && known->second.graph ? known->second.graph->callDepth : 0;
    if (static_cast<int>(calling_.size()) + below > deepestCalls) {
        throw InputError(namedAt, fmt::format("graphs are called too deeply: the limit is {}", deepestCalls));
    }
    Loaded& loaded = graphs_[identity];
    if (known == graphs_.end()) {
        calling_.push_back(identity);
        const auto read = [&] {
            AssetName asset = nameAsset(file);
            if (asset.package) {
                checkPackage(*asset.package);
            }
            loaded.graph = (hasExtension(file, recipeExtension) ? readRecipe : readGraph)(source, std::move(asset),
                                                                                          *this, loaded.diagnostics);
        };
        try {
            loaded.diagnostics.collect(read);
        } catch (...) {  // The machine failed, which says nothing about the graph.
            calling_.pop_back();
            graphs_.erase(identity);
            throw;
        }
        calling_.pop_back();
        loaded.diagnostics.sort();
    }
    loaded.diagnostics.throwIfFailed();
    return loaded.graph;
}

std::shared_ptr<const MaterialFile> Workspace::material(const Graph& graph, const std::string& name) {
    const std::pair key(&graph, name);
    if (const auto known = materials_.find(key); known != materials_.end()) {
        return known->second;
    }
    for (const fs::path& candidate : materialCandidates(graph, name)) {
        if (const SourcePtr source = textIfAny(candidate)) {
            return materials_[key] = std::make_shared<const MaterialFile>(readMaterial(source, *this));
        }
    }
    return materials_[key] = nullptr;
}

}  // namespace kiln::graphs
