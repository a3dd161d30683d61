// A graph with its parameters filled in and its calls expanded. Every key is known before anything is cooked.
#pragma once

#include <deque>

#include "bake/materials.h"
#include "bake/settings.h"
#include "nodes/node.h"
#include "runtime/cache_layout.h"

namespace kiln {

struct PlanNode;

/// What stands on a port or an input: a constant, or the way to get its value at any time.
struct Binding {
    const graphs::PortSpec* port = nullptr;
    graphs::Location location;
    std::optional<graphs::Constant> constant;
    std::vector<const PlanNode*> values;
    std::vector<const Binding*> items;
    InputFilePtr file;
    graphs::VectorFieldPtr effect;
    graphs::RecipePtr recipe;
    graphs::SourcePtr writtenIn;  ///< For text, the graph that spells it out.

    std::shared_ptr<Script> script;
    std::map<std::string, const Binding*> inputs;  ///< Those that the script reads.
    std::map<std::string, const PlanNode*> reads;
    double start = 0;  ///< Of the graph that it is written in.
    std::uint32_t index = 0;
    std::uint32_t count = 0;

    bool animated = false;
    std::vector<const PlanNode*> upstream;  ///< All the nodes that it needs, also through its inputs.
    std::string identity;                   ///< Equal only for equal values.
};

struct PlanNode {
    std::size_t index = 0;  ///< In the plan, where it stands after those that it reads.
    const NodeType* type = nullptr;
    std::string name;  ///< `call/inner` within a called graph.
    graphs::Location location;
    std::string graph;  ///< For `MaterialRef`.
    std::vector<const Binding*> ports;
    std::vector<const PlanNode*> upstream;
    bool animated = false;   ///< Also if it is stateful.
    bool simulated = false;  ///< It is stateful, or something upstream is.
    bool loops = false;      ///< It is, or follows, a simulation that ends as it begins.
    double start = 0;
    Transcript transcript;
    std::string key;
};

/// These nodes and all that they read, in plan order. The walk ends before any node that does not count.
std::vector<const PlanNode*> nodesLeadingTo(std::vector<const PlanNode*> last,
                                            const std::function<bool(const PlanNode&)>& counts = {});

/// Something that is baked and recorded: an output, or a texture that a material takes from a graph.
struct Product {
    const PlanNode* from = nullptr;
    std::vector<const PlanNode*> nodes;  ///< All that lead to it, in plan order.
    BakeSettings settings;
    MaterialSources materials;
    /// For each material, its textures that must be cooked first, by key.
    std::map<MaterialSources::key_type, std::map<std::string, const Product*>> textures;
    Transcript transcript;
    std::string key;
};

/// Its parts point at each other, so it stays where it is made.
struct Plan {
    graphs::GraphPtr graph;
    graphs::Literals params;  ///< Complete and snapped.
    runtime::Head head;
    Timeline timeline;
    std::deque<graphs::InputViews> inputViews;
    std::deque<Binding> bindings;
    std::deque<PlanNode> nodes;
    std::deque<Product> products;  ///< Each stands after the textures that it needs.
    std::vector<const Product*> outputs;
    std::set<std::pair<std::string, std::filesystem::path>>
        missingMaterials;  ///< Names, and the files that would define them.
};

}  // namespace kiln
