#include "procgraph/workspace.h"

#include <fmt/core.h>

#include <algorithm>

#include "procgraph/read_graph.h"
#include "recipe/recipe_graph.h"

namespace kiln::graphs {
namespace {

namespace fs = std::filesystem;

/// For `.mat`, this gives `.mat`, `.Mat` and `.MAT`.
std::vector<std::string> spellingsOfExtension(const std::string& extension) {
    std::string capitals = extension;
    for (char& letter : capitals) {
        if (letter >= 'a' && letter <= 'z') {
            letter = static_cast<char>(letter - 'a' + 'A');
        }
    }
    constexpr std::size_t dotAndInitial = 2;
    const std::string capitalized = capitals.substr(0, dotAndInitial) + extension.substr(dotAndInitial);
    return {extension, capitalized, capitals};
}

/// The same path for every way to reach a graph's folder. The file's own name stays, as it names the asset.
fs::path identityOfGraphFile(const fs::path& file) {
    const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
    return fs::canonical(folder) / file.filename();
}

}  // namespace

Workspace::Workspace(NodeSpecs specs) : specs_(std::move(specs)) {}

void Workspace::depend(const fs::path& file) { dependencies_.insert(file.lexically_normal()); }

SourcePtr Workspace::text(const fs::path& file, const Location& namedAt) {
    depend(file);
    SourcePtr& known = texts_[fs::absolute(file).lexically_normal()];
    if (!known) {
        known = readSource(file, namedAt);
    }
    return known;
}

SourcePtr Workspace::textNamedBy(const Json& path) {
    const fs::path file = pathFrom(*path.location.file, path.text);
    return text(file, path.location);
}

SourcePtr Workspace::textIfAny(const fs::path& file) {
    depend(file);
    for (const std::string& extension : spellingsOfExtension(file.extension().string())) {
        fs::path candidate = file;
        candidate.replace_extension(extension);
        std::error_code ignored;
        if (fs::exists(candidate, ignored)) {
            return text(candidate, {});
        }
    }
    return nullptr;
}

std::vector<fs::path> Workspace::graphsIn(const fs::path& folder) {
    std::vector<fs::path> files = graphs::graphsIn(folder);
    listedFolders_.insert(folder.lexically_normal());
    for (const fs::path& file : files) {
        listedFolders_.insert(file.parent_path());
    }
    return files;
}

void Workspace::checkPackage(const fs::path& folder) {
    const SourcePtr source = text(folder / packageFile, {});
    const bool isBlank = source->text.find_first_not_of(" \t\n") == std::string::npos;
    if (isBlank) {
        return;
    }
    Diagnostics diagnostics;
    const Json root = parseJson(source, diagnostics);
    expectKind(root, Json::Kind::Object, packageFile, diagnostics);
    diagnostics.throwIfFailed();
}

void Workspace::rejectCallCycle(const fs::path& identity, const Location& namedAt) const {
    const auto first = std::find(callStack_.begin(), callStack_.end(), identity);
    if (first == callStack_.end()) {
        return;
    }
    std::string cycle;
    for (const fs::path& caller : std::span(first, callStack_.end())) {
        cycle += caller.filename().string() + " -> ";
    }
    cycle += identity.filename().string();
    throw InputError(namedAt, "graphs call each other in a cycle: " + cycle, "remove one of these calls");
}

void Workspace::rejectDeepCall(const fs::path& identity, const Location& namedAt) const {
    // A graph that has been read already is not read again, so its own calls are counted here.
    int depth = static_cast<int>(callStack_.size());
    const auto known = graphs_.find(identity);
    if (known != graphs_.end() && known->second.graph) {
        depth += known->second.graph->callDepth;
    }
    if (depth > deepestCalls) {
        throw InputError(namedAt, fmt::format("graphs are called too deeply: the limit is {}", deepestCalls));
    }
}

Workspace::LoadedGraph Workspace::loadGraph(const fs::path& file, const SourcePtr& source) {
    LoadedGraph loaded;
    loaded.diagnostics.collect([&] {
        AssetName asset = nameAsset(file);
        if (asset.package) {
            checkPackage(*asset.package);
        }
        if (hasExtension(file, recipeExtension)) {
            loaded.graph = readRecipe(source, std::move(asset), *this, loaded.diagnostics);
        } else {
            loaded.graph = readGraph(source, std::move(asset), *this, loaded.diagnostics);
        }
    });
    loaded.diagnostics.sort();
    return loaded;
}

GraphPtr Workspace::graph(const fs::path& file, const Location& namedAt) {
    const SourcePtr source = text(file, namedAt);
    const fs::path identity = identityOfGraphFile(file);
    rejectCallCycle(identity, namedAt);
    rejectDeepCall(identity, namedAt);

    if (!graphs_.contains(identity)) {
        callStack_.push_back(identity);
        try {
            graphs_.emplace(identity, loadGraph(file, source));
        } catch (...) {
            // A failure of the machine says nothing about the graph, so the next request reads it again.
            callStack_.pop_back();
            throw;
        }
        callStack_.pop_back();
    }

    const LoadedGraph& loaded = graphs_.at(identity);
    loaded.diagnostics.throwIfFailed();
    return loaded.graph;
}

std::shared_ptr<const MaterialFile> Workspace::loadMaterial(const Graph& graph, const std::string& name) {
    for (const fs::path& candidate : materialCandidates(graph, name)) {
        if (const SourcePtr source = textIfAny(candidate)) {
            return std::make_shared<const MaterialFile>(readMaterial(source, *this));
        }
    }
    return nullptr;
}

std::shared_ptr<const MaterialFile> Workspace::material(const Graph& graph, const std::string& name) {
    MaterialsByName& known = materials_[&graph];
    if (!known.contains(name)) {
        known.emplace(name, loadMaterial(graph, name));
    }
    return known.at(name);
}

}  // namespace kiln::graphs
