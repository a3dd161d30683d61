#include "procgraph/bake_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "procgraph/param_table.h"
#include "procgraph/params.h"
#include "text/size.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

namespace fs = std::filesystem;
using Kind = Json::Kind;

class BakeListReader {
public:
    explicit BakeListReader(Workspace& workspace) : workspace_(&workspace) {}

    std::vector<BakeEntry> read(const SourcePtr& source) {
        const Json root = source->text.find('{') != std::string::npos ? parseJson(source, diagnostics_) : Json();
        rejectUnknownKeys(root, {"bake", "budget", "doc", "$schema"}, "key", packageFile, diagnostics_);
        diagnostics_.throwIfFailed();
        const Json* list = root.find("bake");
        if (list == nullptr) {
            throw InputError({source, 0}, "the package has no bake list",
                             R"(add one, as in "bake": ["house", "props/"], or name a graph)");
        }
        const Budget common = readBudget(root, {});
        for (const Json& item :
             expectKind(*list, Kind::Array, "`bake`", diagnostics_) ? list->items : std::vector<Json>()) {
            diagnostics_.collect([&] { readItem(item, common); });
        }
        diagnostics_.throwIfFailed();
        tellEntriesApart();
        return std::move(entries_);
    }

private:
    std::span<const Json> membersOf(const Json& owner, const std::string& key) {
        const Json* object = owner.find(key);
        return object != nullptr && expectKind(*object, Kind::Object, "`" + key + "`", diagnostics_)
                   ? std::span(object->items)
                   : std::span<const Json>();
    }

    Budget readBudget(const Json& owner, Budget budget) {
        for (const Json& limit : membersOf(owner, "budget")) {
            const auto size = limit.name == "bytes" ? parseSize(limit.text) : std::nullopt;
            if (!size && (!limit.is(Kind::Number) || limit.number < 0)) {
                diagnostics_.error(limit.location,
                                   fmt::format("`{}` must be a number that is not negative", limit.name),
                                   R"(`bytes` also takes a size, as in "512K")");
            }
            budget[limit.name] = {size ? static_cast<double>(*size) : limit.number, limit.location};
        }
        if (!membersOf(owner, "budget").empty()) {
            rejectUnknownKeys(*owner.find("budget"), {"triangles", "bytes", "lod_error"}, "key", "a budget",
                              diagnostics_);
        }
        return budget;
    }

    std::vector<GraphPtr> graphsFor(const Json& name) {
        const fs::path path = pathFrom(*name.location.file, name.text);
        if (std::error_code absent; !fs::is_directory(path, absent)) {
            return {workspace_->graph(findGraph(name.location.file->path.parent_path(), name.text, name.location),
                                      name.location)};
        }
        std::vector<GraphPtr> graphs;
        for (const fs::path& file : workspace_->graphsIn(path)) {
            diagnostics_.collect([&] { graphs.push_back(workspace_->graph(file)); });
        }
        std::erase_if(graphs, [](const GraphPtr& graph) { return !hasAllDefaults(*graph); });
        return graphs;
    }

    /// An array of values, or text as `--vary` takes it.
    ParamSets readAxis(const Json& values, const PortSpec& input) {
        std::vector<Constant> all;
        if (values.is(Kind::String)) {
            placedAt(values.location, diagnostics_, [&] { all = parseVariation(values.text, input); });
        } else if (!values.is(Kind::Array) || values.items.empty()) {
            throw InputError(values.location, fmt::format("`{}` takes an array of values, or a range", values.name),
                             R"(as in [100, 400] or "1..8")");
        }
        std::ranges::transform(values.items, std::back_inserter(all),
                               [&](const Json& value) { return readLiteral(value, input); });
        return setsOf(input.name, all);
    }

    ParamSets readChunks(const Json& range, const Graph& graph) {
        const auto isWhole = [](const Json& end) {
            return end.is(Kind::Number) && end.number == std::floor(end.number);
        };
        if (range.items.size() != 2 || !range.is(Kind::Array) || !std::ranges::all_of(range.items, isWhole)) {
            throw InputError(range.location, fmt::format("`{}` takes the first chunk and the last", range.name),
                             "as in [-3, 3]");
        }
        return readAxis({Kind::String, range.location, 0,
                         fmt::format("{:.0f}..{:.0f}", range.items[0].number, range.items[1].number)},
                        expectInput(graph, "chunk_" + range.name, range.nameLocation()));
    }

    BakeEntry readVariants(const Json& item, const GraphPtr& graph) {
        BakeEntry entry{graph};
        std::vector<ParamSets> axes{
            {item.find("with") != nullptr ? readParams(*item.find("with"), *graph, diagnostics_) : Literals()}};
        const auto vary = [&](const std::string& input, const Location& location) {
            if (axes[0][0].contains(input) || std::ranges::count(entry.varied, input) > 0) {
                throw InputError(location, fmt::format("`{}` is varied, so it cannot be given again", input));
            }
            entry.varied.push_back(input);
        };
        if (const Json* file = item.find("table");
            file != nullptr && expectKind(*file, Kind::String, "`table`", diagnostics_)) {
            ParamTable table =
                readParamTable(workspace_->text(pathFrom(*file->location.file, file->text), file->location), *graph);
            std::ranges::for_each(table.inputs, [&](const std::string& input) { vary(input, file->location); });
            axes.push_back(std::move(table.rows));
        }
        for (const Json& values : membersOf(item, "vary")) {
            vary(values.name, values.nameLocation());
            axes.push_back(readAxis(values, expectInput(*graph, values.name, values.nameLocation())));
        }
        for (const Json& range : membersOf(item, "chunks")) {
            vary("chunk_" + range.name, range.nameLocation());
            axes.push_back(readChunks(range, *graph));
        }
        entry.variants = combine(axes, item.location);
        expectVariants(static_cast<double>(variants_ += entry.variants.size()), item.location);
        return entry;
    }

    void readItem(const Json& item, const Budget& common) {
        const Json* name = item.is(Kind::Object) ? item.find("graph") : &item;
        if (item.is(Kind::Object)) {
            rejectUnknownKeys(item, {"graph", "with", "vary", "table", "chunks", "budget", "export", "doc"}, "key",
                              "a bake", diagnostics_);
        }
        if (name == nullptr || !name->is(Kind::String)) {
            throw InputError(item.location,
                             "a bake is the name of a graph or folder, or an object with one as its `graph`");
        }
        const auto rules = std::make_shared<BakeRules>(BakeRules{readBudget(item, common), {}});
        if (const Json* exports = item.find("export")) {
            rules->exports = exports->is(Kind::Array) ? exports->items : std::vector{*exports};
        }
        for (const GraphPtr& graph : graphsFor(*name)) {
            entries_.emplace_back(readVariants(item, graph)).rules = rules;
        }
    }

    /// Where a graph is listed twice, every input that either entry sets names its variants.
    void tellEntriesApart() {
        std::map<const Graph*, std::pair<int, std::set<std::string>>> uses;
        for (const BakeEntry& entry : entries_) {
            auto& [count, inputs] = uses[entry.graph.get()];
            ++count;
            inputs.insert(entry.varied.begin(), entry.varied.end());
            std::ranges::move(namesIn(entry.variants.at(0)), std::inserter(inputs, inputs.end()));
        }
        for (BakeEntry& entry : entries_) {
            if (const auto& [count, inputs] = uses.at(entry.graph.get()); count > 1) {
                entry.varied.assign(inputs.begin(), inputs.end());
            }
        }
    }

    Workspace* workspace_;
    Diagnostics diagnostics_;
    std::vector<BakeEntry> entries_;
    std::size_t variants_ = 0;
};

}  // namespace

std::vector<BakeEntry> readBakeList(const fs::path& package, Workspace& workspace) {
    workspace.checkPackage(package);
    return BakeListReader(workspace).read(workspace.text((package / packageFile).lexically_normal(), {}));
}

}  // namespace kiln::graphs
