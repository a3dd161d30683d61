#include "requests.h"

#include <fmt/core.h>

#include "eval/inputs.h"
#include "procgraph/params.h"
#include "procgraph/variations.h"
#include "progress_bar.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;
using graphs::GraphPtr;
using graphs::InputError;

fs::path cacheFor(const graphs::Graph& graph, const Common& common) {
    const char* fromEnvironment = std::getenv("KILN_CACHE");
    if (!common.cache.empty() || (fromEnvironment != nullptr && *fromEnvironment != '\0')) {
        return common.cache.empty() ? fromEnvironment : common.cache;
    }
    return (graph.asset.package.value_or(".") / ".kiln").lexically_normal();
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

/// Values that snap to one are one variant.
std::vector<graphs::Constant> distinctValues(const std::string& text, const graphs::PortSpec& input) {
    std::vector<graphs::Constant> values;
    std::set<std::string> seen;
    for (const graphs::Constant& value : graphs::parseVariation(text, input)) {
        if (const graphs::Constant snapped = settle(input, value, {}); seen.insert(snapped.print()).second) {
            values.push_back(snapped);
        }
    }
    return values;
}

std::vector<Request> withVariations(const std::vector<Request>& requests, const std::vector<std::string>& varied) {
    std::vector<Request> variants;
    for (const Request& request : requests) {
        std::vector<std::pair<std::string, std::vector<graphs::Constant>>> axes;
        double count = 1;
        for (const std::string& variation : varied) {
            const std::string name = variation.substr(0, variation.find('='));
            const bool anyHasIt = std::ranges::any_of(
                requests, [&](const Request& other) { return other.graph->input(name) != nullptr; });
            if (!anyHasIt || request.graph->input(name) != nullptr) {
                axes.emplace_back(name, distinctValues(variation.substr(name.size() + 1),
                                                       graphs::expectInput(*request.graph, name, {})));
                count *= static_cast<double>(axes.back().second.size());
            }
        }
        if (count + static_cast<double>(variants.size()) > graphs::mostVariants) {
            throw InputError({}, fmt::format("the sweep has {} variants, and the limit is 1,000,000",
                                             count + static_cast<double>(variants.size())));
        }
        for (std::size_t index = 0; index < static_cast<std::size_t>(count); ++index) {
            Request& variant = variants.emplace_back(request);
            std::size_t rest = index;
            std::for_each(axes.rbegin(), axes.rend(), [&](const auto& axis) {
                variant.params[axis.first] = axis.second[rest % axis.second.size()];
                rest /= axis.second.size();
            });
        }
    }
    return variants;
}

}  // namespace

Option Selection::varyOption() {
    return {"--vary", &varied, "NAME=VALUES", "A list or range: count=100,400 or seed=1..8 or relief=0..120:10"};
}

std::vector<std::string> Selection::variedInputs() const {
    std::vector<std::string> names;
    std::ranges::transform(varied, std::back_inserter(names),
                           [](const std::string& variation) { return variation.substr(0, variation.find('=')); });
    return names;
}

std::vector<Option> Selection::options() {
    return {{"GRAPH", &graphs, "", "A file, an asset name, or a folder of graphs", true},
            {"-p,--param", &params, "NAME=VALUE", "Sets an input; vectors are written size=[1,2,3]"},
            {"--params", &paramsFile, "FILE.json", "Sets inputs from a JSON object; -p wins over it"}};
}

void Selection::validate() const {
    for (const auto& [flag, settings] : {std::pair("-p", &params), std::pair("--vary", &varied)}) {
        for (const std::string& setting : *settings) {
            if (setting.find('=') == std::string::npos || setting.starts_with('=')) {
                throw UsageError(fmt::format("{} takes NAME=VALUE, not `{}`", flag, setting));
            }
        }
    }
    const std::vector<std::string> names = variedInputs();
    for (const std::string& name : names) {
        if (std::ranges::count(names, name) > 1 ||
            std::ranges::any_of(params, [&](const std::string& param) { return param.starts_with(name + "="); })) {
            throw UsageError(fmt::format("`{}` is varied, so it cannot be given again", name));
        }
    }
}

std::vector<GraphPtr> readGraphs(const Selection& selection, bool cookableOnly, Sources& sources, Report& report) {
    std::vector<GraphPtr> found;
    const auto add = [&](const GraphPtr& graph) {
        const auto twin =
            std::ranges::find(found, graph->asset.name, [](const GraphPtr& other) { return other->asset.name; });
        if (twin == found.end()) {
            found.push_back(graph);
        } else if (*twin != graph) {
            throw InputError(
                {graph->source, 0},
                fmt::format("`{}` and `{}` both have the asset name `{}`", (*twin)->source->path.generic_string(),
                            graph->source->path.generic_string(), graph->asset.name),
                "rename one, or put a kiln.json in a folder above both so that their folders become part of their "
                "names");
        }
    };
    for (const std::string& word : selection.graphs) {
        report.attempt([&] {
            if (std::error_code absent; !fs::is_directory(word, absent)) {
                if (graphs::hasExtension(word, graphs::graphExtension)) {
                    sources.workspace.depend(word);
                }
                add(sources.workspace.graph(graphs::findGraph("", word, {})));
                return;
            }
            const std::vector<fs::path> files = graphs::graphsIn(word);
            if (files.empty()) {
                throw InputError({}, fmt::format("there is no .procGraph file in `{}`", word));
            }

            for (const fs::path& file : files) {
                report.attempt([&] {
                    if (const GraphPtr graph = sources.workspace.graph(file);
                        !cookableOnly || graphs::hasAllDefaults(*graph)) {
                        add(graph);
                    }
                });
            }
            if (found.empty() && report.ok()) {
                report.diagnostics.warning(
                    {}, fmt::format("every graph in `{}` has an input without a default, so none is cooked", word),
                    "name a file, and set its inputs with -p");
            }
        });
    }
    return found;
}

std::vector<Request> requestsFor(const std::vector<GraphPtr>& graphs, const Selection& selection, const Common& common,
                                 Sources& sources, Report& report) {
    std::vector<Request> requests;
    std::ranges::transform(graphs, std::back_inserter(requests),
                           [&](const GraphPtr& graph) { return Request{graph, {}, cacheFor(*graph, common)}; });
    const bool read = report.attempt([&] {
        graphs::Diagnostics problems;
        const graphs::Json file = selection.paramsFile.empty()
                                      ? graphs::Json{graphs::Json::Kind::Object}
                                      : parseJson(sources.workspace.text(selection.paramsFile, {}), problems);
        if (expectKind(file, graphs::Json::Kind::Object, "parameters", problems)) {
            for (const graphs::Json& member : file.items) {
                problems.attempt([&] {
                    forEachWithInput(requests, member.name, member.nameLocation(),
                                     [&](const auto& input) { return readLiteral(member, input); });
                });
            }
        }
        for (const std::string& param : selection.params) {
            const std::size_t equals = param.find('=');
            problems.attempt([&] {
                forEachWithInput(requests, param.substr(0, equals), {},
                                 [&](const auto& input) { return parseLiteral(param.substr(equals + 1), input); });
            });
        }
        problems.throwIfFailed();
        requests = withVariations(requests, selection.varied);
    });
    return read ? requests : std::vector<Request>();
}

std::vector<GraphPtr> cookSelection(const Selection& selection, const Common& common, CookOptions options,
                                    Sources& sources, Report& report) {
    selection.validate();
    std::vector<GraphPtr> graphs = readGraphs(selection, true, sources, report);
    const std::vector<Request> requests = requestsFor(graphs, selection, common, sources, report);
    if (report.ok()) {
        ProgressBar bar("cooking", common);
        options.onProgress = bar.callback();
        report.add(cook(sources, requests, options));
    }
    return graphs;
}

runtime::Asset load(const CookedAsset& asset) {
    return expect(expect(runtime::Library::open(asset.cache)).find(asset.name, toRuntime(asset.params)));
}

}  // namespace kiln::cli
