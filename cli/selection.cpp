#include "selection.h"

#include <fmt/core.h>

#include "export/export.h"
#include "procgraph/params.h"
#include "variants.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;
using graphs::GraphPtr;
using graphs::InputError;

Request requestFor(const GraphPtr& graph, const Common& common) {
    return {graph, {}, cacheFor(common, graph->asset.package)};
}

/// Sets the input in each request whose graph has it.
void forEachWithInput(std::vector<Request>& requests, const std::string& name, const graphs::Location& location,
                      const std::function<graphs::Constant(const graphs::PortSpec&)>& read) {
    const bool anyHasIt =
        std::ranges::any_of(requests, [&](const Request& request) { return request.graph->input(name) != nullptr; });
    for (Request& request : requests) {
        if (!anyHasIt || request.graph->input(name) != nullptr) {
            request.params[name] = read(graphs::expectInput(*request.graph, name, location));
        }
    }
}

void setParams(std::vector<Request>& requests, const Selection& selection, Sources& sources) {
    graphs::Diagnostics problems;
    const graphs::Json file = selection.paramsFile.empty()
                                  ? graphs::Json{graphs::Json::Kind::Object}
                                  : parseJson(sources.workspace.text(selection.paramsFile, {}), problems);
    if (expectKind(file, graphs::Json::Kind::Object, "parameters", problems)) {
        for (const graphs::Json& member : file.items) {
            problems.collect([&] {
                forEachWithInput(requests, member.name, member.nameLocation(),
                                 [&](const auto& input) { return readLiteral(member, input); });
            });
        }
    }
    for (const std::string& param : selection.params) {
        const std::size_t equals = param.find('=');
        problems.collect([&] {
            forEachWithInput(requests, param.substr(0, equals), {},
                             [&](const auto& input) { return parseLiteral(param.substr(equals + 1), input); });
        });
    }
    problems.throwIfFailed();
}

void addGraph(const GraphPtr& graph, std::vector<GraphPtr>& found) {
    const auto twin =
        std::ranges::find(found, graph->asset.name, [](const GraphPtr& other) { return other->asset.name; });
    if (twin == found.end()) {
        found.push_back(graph);
    } else if (*twin != graph) {
        throw InputError(
            {graph->source, 0},
            fmt::format("`{}` and `{}` both have the asset name `{}`", (*twin)->source->path.generic_string(),
                        graph->source->path.generic_string(), graph->asset.name),
            "rename one, or put a kiln.json in a folder above both so that their folders become part of their names");
    }
}

void addGraphs(const std::string& word, bool cookableOnly, Sources& sources, std::vector<GraphPtr>& found,
               Report& report) {
    if (std::error_code absent; !fs::is_directory(word, absent)) {
        if (graphs::isGraphFile(word)) {
            sources.workspace.depend(word);
        }
        addGraph(sources.workspace.graph(graphs::findGraph("", word, {})), found);
        return;
    }
    const std::vector<fs::path> files = sources.workspace.graphsIn(word);
    if (files.empty()) {
        throw InputError({}, fmt::format("there is no .procGraph or .lpg file in `{}`", word));
    }
    for (const fs::path& file : files) {
        report.runStep([&] {
            if (const GraphPtr graph = sources.workspace.graph(file); !cookableOnly || graphs::hasAllDefaults(*graph)) {
                addGraph(graph, found);
            }
        });
    }
    if (found.empty() && report.ok()) {
        report.diagnostics.warning(
            {}, fmt::format("every graph in `{}` has an input without a default, so none is cooked", word),
            "name a file, and set its inputs with -p");
    }
}

/// The package whose bake list is meant, if one is.
std::optional<fs::path> packageOf(const Selection& selection) {
    if (selection.isBakeList() && !selection.graphs.empty()) {
        return (fs::path(selection.graphs[0]).parent_path() / ".").lexically_normal();
    }
    const auto package = selection.graphs.empty() ? graphs::findPackage("") : std::nullopt;
    if (selection.graphs.empty() && !package) {
        throw UsageError("name a GRAPH, or run this in a package whose kiln.json has a bake list");
    }
    return package;
}

void addBakeList(const fs::path& package, const Common& common, Sources& sources, Work& work) {
    for (const graphs::BakeEntry& entry : graphs::readBakeList(package, sources.workspace)) {
        addGraph(entry.graph, work.graphs);
        const fs::path cache = cacheFor(common, package);
        std::ranges::transform(entry.variants, std::back_inserter(work.requests), [&](const graphs::Literals& params) {
            return Request{entry.graph, params, cache, entry.varied};
        });
        work.rules.resize(work.requests.size(), entry.rules);
        std::ranges::for_each(entry.rules->exports, exports::readRequest);
    }
}

}  // namespace

std::vector<Option> Selection::options(bool defaultsToBakeList) {
    return {{"GRAPH", &graphs, "",
             std::string("A file, an asset name, a folder of graphs, or a kiln.json for its bake list") +
                 (defaultsToBakeList ? "; default this package's" : ""),
             !defaultsToBakeList},
            {"-p,--param", &params, "NAME=VALUE", "Sets an input; vectors are written size=[1,2,3]"},
            {"--params", &paramsFile, "FILE.json", "Sets inputs from a JSON object; -p wins over it"}};
}

Option Selection::varyOption() {
    return {"--vary", &varied, "NAME=VALUES", "A list or range: count=100,400 or seed=1..8 or relief=0..120:10"};
}

std::vector<Option> Selection::sweepOptions() {
    return {varyOption(),
            {"--table", &table, "FILE.csv", "A variant for each row; the header names inputs"},
            {"--random", &random, "N", "N random variants: among the --vary values, else within the inputs' ranges"},
            {"--random-seed", &randomSeed, "N", "Picks other random variants"}};
}

Option Selection::shardOption() { return {"--shard", &shard, "I/N", "Cook only part I of N, where I runs from 1"}; }

void Selection::validate() const {
    for (const auto& [flag, settings] : {std::pair("-p", &params), std::pair("--vary", &varied)}) {
        for (const std::string& setting : *settings) {
            if (setting.find('=') == std::string::npos || setting.starts_with('=')) {
                throw UsageError(fmt::format("{} takes NAME=VALUE, not `{}`", flag, setting));
            }
        }
    }
    for (const std::string& variation : varied) {
        const auto setsIt = [name = variation.substr(0, variation.find('=') + 1)](const std::string& setting) {
            return setting.starts_with(name);
        };
        if (std::ranges::count_if(varied, setsIt) > 1 || std::ranges::any_of(params, setsIt)) {
            throw UsageError(
                fmt::format("`{}` is varied, so it cannot be given again", variation.substr(0, variation.find('='))));
        }
    }
    if (random.value_or(1) < 1 || (randomSeed && !random)) {
        throw UsageError("--random takes a count of at least 1, and --random-seed goes with it");
    }
    parseShard(shard);
}

bool Selection::isBakeList() const {
    return graphs.empty() || (graphs.size() == 1 && fs::path(graphs[0]).filename() == graphs::packageFile);
}

std::vector<std::string> Selection::arguments() const {
    std::vector<std::string> words = graphs;
    const auto add = [&](const char* flag, const std::string& value) {
        words.insert(words.end(), value.empty() ? 0 : 1, flag + value);
    };
    std::ranges::for_each(params, [&](const std::string& param) { add("--param=", param); });
    std::ranges::for_each(varied, [&](const std::string& variation) { add("--vary=", variation); });
    add("--params=", paramsFile);
    add("--table=", table);
    add("--random=", random ? std::to_string(*random) : "");
    add("--random-seed=", randomSeed ? std::to_string(*randomSeed) : "");
    return words;
}

Work selectWork(const Selection& selection, bool cookableOnly, const Common& common, Sources& sources, Report& report) {
    selection.validate();
    Work work{.package = packageOf(selection)};
    const bool varies = !selection.varied.empty() || !selection.table.empty() || selection.random;
    if (work.package && (varies || !selection.params.empty() || !selection.paramsFile.empty())) {
        throw UsageError("a bake list says which variants to cook; to choose others, name a GRAPH");
    }
    for (const std::string& word : work.package ? std::vector<std::string>() : selection.graphs) {
        report.runStep([&] { addGraphs(word, cookableOnly, sources, work.graphs, report); });
    }
    const bool isRead = report.runStep([&] {
        if (work.package) {
            addBakeList(*work.package, common, sources, work);
        } else {
            std::ranges::transform(work.graphs, std::back_inserter(work.requests),
                                   [&](const GraphPtr& graph) { return requestFor(graph, common); });
            setParams(work.requests, selection, sources);
            work.requests = withVariants(work.requests, selection, sources);
            work.rules.resize(work.requests.size());
        }
        keepDistinct(work, parseShard(selection.shard));
    });
    std::ranges::for_each(work.graphs, [&](const GraphPtr& graph) { report.diagnostics.add(graph->warnings); });
    work.requests.resize(isRead ? work.requests.size() : 0);
    return work;
}

fs::path cacheFor(const Common& common, const std::optional<fs::path>& package) {
    return common.cache.empty() ? defaultCache(package.value_or(".")) : fs::path(common.cache);
}

}  // namespace kiln::cli
