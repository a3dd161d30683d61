#include "eval/items.h"

#include <fmt/core.h>

#include "math/parallel.h"
#include "nodes/empty_value.h"
#include "ops/geo/empty.h"
#include "ops/geo/merge.h"
#include "ops/query/split.h"
#include "spec/conversions.h"

namespace kiln {
namespace {

/// Runs the nodes for one item. Their warnings wait here, since those nodes have no runs or records of their own.
class ItemRun : public NodeObserver {
public:
    struct InnerWarning {
        std::string message;
        std::string suggestion;
    };

    ItemRun(const ItemWork& work, const Instant& outer, const NodeObserver& observer)
        : work_(&work), outer_(&outer), observer_(&observer) {}

    Value run(Value item, CallRepetition repetition) {
        Instant instant = *outer_;
        instant.valueOf = [this](const PlanNode& node) { return valueOf(node); };
        instant.repetitionOf = [this, repetition](const PlanNode& node) {
            return &node == work_->item ? repetition : outer_->repetitionOf(node);
        };

        values_[work_->item] = std::move(item);
        for (const PlanNode* node : work_->nodes) {
            throwIfStopped();
            Value value = cookNode(*node, instant, *this);
            values_[node] = std::move(value);
        }
        return valueOf(*work_->result);
    }

    void throwIfStopped() const override { observer_->throwIfStopped(); }
    void warn(const PlanNode& node, const std::string& message, const std::string& suggestion) override {
        warnings.push_back({fmt::format("in `{}`, {}", node.name, message), suggestion});
    }
    void measure(const PlanNode& /*node*/, const std::function<void()>& work) override { work(); }

    std::vector<InnerWarning> warnings;

private:
    Value valueOf(const PlanNode& node) const {
        const auto found = values_.find(&node);
        return found == values_.end() ? outer_->valueOf(node) : found->second;
    }

    const ItemWork* work_;
    const Instant* outer_;
    const NodeObserver* observer_;
    std::map<const PlanNode*, Value> values_;
};

struct ItemResult {
    GeometryPtr geometry;
    std::vector<ItemRun::InnerWarning> warnings;
};

ItemResult cookOneItem(const PlanNode& node, Geometry item, CallRepetition repetition, const Instant& instant,
                       const NodeObserver& observer) {
    ItemRun run(node.itemWork, instant, observer);
    Value value;
    graphs::Diagnostics problems;
    if (!problems.collect([&] { value = run.run(std::move(item), repetition); })) {
        problems.error(node.location, fmt::format("node `{}`: that happened for the item with `index` {}, of {} items",
                                                  node.name, repetition.index, repetition.count));
        problems.throwIfFailed();
    }
    if (!value.geometry()) {
        throw CookError(fmt::format("it can merge only geometry, but `@{}` is {}", node.itemWork.result->name,
                                    graphs::describeContents(value.contents())),
                        graphs::suggestConversion(value.contents(), holds::geometry));
    }
    return {value.geometry(), run.warnings};
}

/// What an item is known by from frame to frame: the id of its first element, or else its index.
std::vector<std::uint32_t> keysOfItems(std::span<const Geometry> items) {
    std::vector<std::uint32_t> keys(items.size());
    for (std::uint32_t index = 0; index < items.size(); ++index) {
        keys[index] = index;
        for (const Attributes* elements : items[index].elements()) {
            if (elements->size > 0 && elements->has("id")) {
                keys[index] = elements->at("id").components[0][0];
                break;
            }
        }
    }
    return keys;
}

Value mergeItemResults(const PlanNode& node, const Ports& ports, const std::vector<ItemResult>& results,
                       std::span<const std::uint32_t> keys, NodeObserver& observer) {
    if (results.empty()) {
        const auto contents = static_cast<graphs::Contents>(ports.integer("contents"));
        return emptyGeometry(contents, emptyValueAttributes(ports.text("attributes")));
    }

    // The first item that has warnings speaks for all, or a thousand items could give a thousand.
    bool hasWarned = false;
    std::vector<GeometryPtr> parts;
    for (const ItemResult& result : results) {
        parts.push_back(result.geometry);
        if (!hasWarned) {
            for (const auto& [message, suggestion] : result.warnings) {
                observer.warn(node, message, suggestion);
                hasWarned = true;
            }
        }
    }
    return merge(parts, node.animated, keys);
}

}  // namespace

Value cookForEachItem(const PlanNode& node, const Instant& instant, NodeObserver& observer) {
    Value value;
    onBehalfOf(node, [&] {
        const Ports ports = portsAt(node, instant);
        std::vector<Geometry> items = itemsOf(ports.geometry("over"), ports.choice<ItemKind>("each"));
        const auto count = static_cast<std::uint32_t>(items.size());
        const std::vector<std::uint32_t> keys =
            ports["over"].isAnimated ? keysOfItems(items) : std::vector<std::uint32_t>();

        std::vector<ItemResult> results(count);
        parallelEach(count, [&](std::size_t index) {
            const CallRepetition repetition{.index = static_cast<std::uint32_t>(index), .count = count};
            results[index] = cookOneItem(node, std::move(items[index]), repetition, instant, observer);
        });
        value = mergeItemResults(node, ports, results, keys, observer);
    });
    return value;
}

}  // namespace kiln
