#include "procgraph/graph_spelling.h"

#include <fmt/core.h>

#include <algorithm>

namespace kiln::graphs {
namespace {

/// Whether a member of an object at that depth cannot change a cook. The depth tells a key from a name, since a node or
/// an input may itself be called `doc`.
bool isRemarkInGraph(const Json& member, int depth) {
    constexpr int rootDepth = 0;
    constexpr int entryDepth = 2;  // The depth of one node, input or output.
    if (depth == rootDepth) {
        return member.name == "doc" || member.name == "preview" || member.name == "$schema";
    }
    return depth == entryDepth && member.name == "doc";
}

void appendJsonSpelling(const Json& json, int depth, std::string& spelling) {
    std::vector<const Json*> items;
    for (const Json& item : json.items) {
        if (!isRemarkInGraph(item, depth)) {
            items.push_back(&item);
        }
    }
    // The items of an array have no names, so the stable sort keeps their order.
    std::stable_sort(items.begin(), items.end(), [](const Json* a, const Json* b) { return a->name < b->name; });

    spelling += fmt::format("{} {} {}:{}(", static_cast<int>(json.kind), json.number, json.text.size(), json.text);
    for (const Json* item : items) {
        spelling += fmt::format("{}:{}", item->name.size(), item->name);
        appendJsonSpelling(*item, depth + 1, spelling);
    }
    spelling += ")";
}

}  // namespace

std::string spellingOfGraph(const Json& root, const Graph& graph) {
    std::string spelling;
    appendJsonSpelling(root, 0, spelling);
    for (const auto& [name, definition] : graph.definitions) {
        spelling += definition.spelling;
    }

    for (const Node& node : graph.nodes) {
        for (const Argument* argument : flattenArguments(node.arguments)) {
            spelling += argument->effect ? argument->effect->spelling : argument->usage.spelling;
            for (const Source& source : argument->sources) {
                spelling += source.written + "\n";
            }
        }
    }
    return spelling;
}

}  // namespace kiln::graphs
