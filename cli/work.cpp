#include "work.h"

#include <fmt/core.h>

#include "export/export.h"
#include "procgraph/params.h"
#include "variants.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

void setParamFromJson(std::vector<Request>& requests, const graphs::Json& member) {
    for (Request& request : requests) {
        if (appliesToRequest(member.name, request, requests)) {
            const graphs::PortSpec& input = graphs::expectInput(*request.graph, member.name, member.nameLocation());
            request.params[member.name] = graphs::readLiteral(member, input);
        }
    }
}

void setParamFromArgument(std::vector<Request>& requests, const NamedValue& param) {
    for (Request& request : requests) {
        if (appliesToRequest(param.name, request, requests)) {
            const graphs::PortSpec& input = graphs::expectInput(*request.graph, param.name, {});
            request.params[param.name] = graphs::parseLiteral(param.value, input);
        }
    }
}

/// The file of `--params` is applied first, so that `-p` wins over it.
void setSelectedParams(std::vector<Request>& requests, const Selection& selection, Sources& sources) {
    graphs::Diagnostics problems;
    if (!selection.paramsFile.empty()) {
        const graphs::Json json = graphs::parseJson(sources.workspace.text(selection.paramsFile, {}), problems);
        const bool isObject = graphs::expectKind(json, graphs::Json::Kind::Object, "parameters", problems);
        if (isObject) {
            for (const graphs::Json& member : json.items) {
                problems.collect([&] { setParamFromJson(requests, member); });
            }
        }
    }

    for (const std::string& param : selection.params) {
        problems.collect([&] { setParamFromArgument(requests, splitNamedValue(param)); });
    }
    problems.throwIfFailed();
}

/// Adds a graph unless it is already there. Throws InputError if another graph has the same asset name.
void addGraphToWork(const graphs::GraphPtr& graph, Work& work) {
    const graphs::GraphPtr sameName = findGraphOfAsset(work.graphs, graph->asset.name);
    if (!sameName) {
        work.graphs.push_back(graph);
        return;
    }

    if (sameName != graph) {
        const std::string message =
            fmt::format("`{}` and `{}` both have the asset name `{}`", sameName->source->path.generic_string(),
                        graph->source->path.generic_string(), graph->asset.name);
        throw graphs::InputError(
            {.file = graph->source}, message,
            "rename one, or put a kiln.json in a folder above both so that their folders become part of their names");
    }
}

void addFolderToWork(const std::string& folder, FolderGraphs folderGraphs, Sources& sources, Work& work,
                     Report& report) {
    const std::vector<fs::path> files = sources.workspace.graphsIn(folder);
    if (files.empty()) {
        throw graphs::InputError({}, fmt::format("there is no .procGraph or .lpg file in `{}`", folder));
    }

    for (const fs::path& file : files) {
        report.runStep([&] {
            const graphs::GraphPtr graph = sources.workspace.graph(file);
            if (folderGraphs == FolderGraphs::All || graphs::hasAllDefaults(*graph)) {
                addGraphToWork(graph, work);
            }
        });
    }

    if (work.graphs.empty() && report.ok()) {
        const std::string message =
            fmt::format("every graph in `{}` has an input without a default, so none is cooked", folder);
        report.diagnostics.warning({}, message, "name a file, and set its inputs with -p");
    }
}

void addGraphArgumentToWork(const std::string& argument, FolderGraphs folderGraphs, Sources& sources, Work& work,
                            Report& report) {
    std::error_code ignored;
    if (fs::is_directory(argument, ignored)) {
        addFolderToWork(argument, folderGraphs, sources, work, report);
        return;
    }

    // A named file is a dependency even while it is missing, so that `kiln watch` notices when it appears.
    if (graphs::isGraphFile(argument)) {
        sources.workspace.depend(argument);
    }
    const fs::path file = graphs::findGraph(/*folder=*/"", argument, {});
    addGraphToWork(sources.workspace.graph(file), work);
}

/// The package whose bake list the selection means, if it means one.
std::optional<fs::path> selectedPackage(const Selection& selection) {
    if (!selection.isBakeList()) {
        return std::nullopt;
    }
    if (!selection.graphArguments.empty()) {
        const fs::path packageFile = selection.graphArguments.front();
        return (packageFile.parent_path() / ".").lexically_normal();
    }

    std::optional<fs::path> package = graphs::findPackage("");
    if (!package) {
        throw UsageError("name a GRAPH, or run this in a package whose kiln.json has a bake list");
    }
    return package;
}

void addBakeListRequests(const fs::path& package, const CommonOptions& common, Sources& sources, Work& work) {
    const fs::path cache = cacheFor(common, package);
    for (const graphs::BakeEntry& entry : graphs::readBakeList(package, sources.workspace)) {
        addGraphToWork(entry.graph, work);
        for (const graphs::Literals& params : entry.variants) {
            work.requests.push_back({.graph = entry.graph, .params = params, .cache = cache, .varied = entry.varied});
            work.rules.push_back(entry.rules);
        }

        // The exports are read here only so that a mistake in one throws before anything is cooked.
        for (const graphs::Json& listedExport : entry.rules->exports) {
            exports::readRequest(listedExport);
        }
    }
}

void addRequestsForGraphs(const Selection& selection, const CommonOptions& common, Sources& sources, Work& work) {
    std::vector<Request> oneForEachGraph;
    oneForEachGraph.reserve(work.graphs.size());
    for (const graphs::GraphPtr& graph : work.graphs) {
        oneForEachGraph.push_back({.graph = graph, .cache = cacheFor(common, graph->asset.package)});
    }
    setSelectedParams(oneForEachGraph, selection, sources);

    work.requests = expandIntoVariants(oneForEachGraph, selection, sources);
    work.rules.resize(work.requests.size());
}

}  // namespace

Work selectWork(const Selection& selection, FolderGraphs folderGraphs, const CommonOptions& common, Sources& sources,
                Report& report) {
    selection.validate();
    Work work{.package = selectedPackage(selection)};
    if (work.package && selection.choosesVariants()) {
        throw UsageError("a bake list says which variants to cook; to choose others, name a GRAPH");
    }

    if (!work.package) {
        for (const std::string& argument : selection.graphArguments) {
            report.runStep([&] { addGraphArgumentToWork(argument, folderGraphs, sources, work, report); });
        }
    }

    const bool hasSoundRequests = report.runStep([&] {
        if (work.package) {
            addBakeListRequests(*work.package, common, sources, work);
        } else {
            addRequestsForGraphs(selection, common, sources, work);
        }
        keepDistinctVariants(work, parseShard(selection.shard));
    });
    if (!hasSoundRequests) {
        work.requests.clear();
    }

    for (const graphs::GraphPtr& graph : work.graphs) {
        report.diagnostics.add(graph->warnings);
    }
    return work;
}

graphs::GraphPtr findGraphOfAsset(const std::vector<graphs::GraphPtr>& candidates, const std::string& assetName) {
    for (const graphs::GraphPtr& graph : candidates) {
        if (graph->asset.name == assetName) {
            return graph;
        }
    }
    return nullptr;
}

fs::path cacheFor(const CommonOptions& common, const std::optional<fs::path>& package) {
    if (!common.cache.empty()) {
        return common.cache;
    }
    return defaultCache(package.value_or("."));
}

}  // namespace kiln::cli
