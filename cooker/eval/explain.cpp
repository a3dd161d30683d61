#include "eval/explain.h"

#include <fmt/core.h>

namespace kiln {
namespace {

std::string nameOf(const Product& product) {
    return fmt::format("{} `{}`", product.settings.asData ? "texture" : "output", product.settings.name);
}

/// Empty if nothing changed.
std::string changes(const Transcript& now, const Transcript& before, const PlanNode* node) {
    constexpr std::size_t longestShown = 40;
    std::string text;
    for (const Transcript::Field& field : now.fields) {
        const auto old = std::ranges::find(before.fields, field.label, &Transcript::Field::label);
        const auto same = [&](const Transcript::Field& other) {
            return other.label == field.label && other.value == field.value;
        };
        if (std::ranges::any_of(before.fields, same)) {
            continue;
        }
        text += (text.empty() ? "" : "; ") + field.label + " changed";
        if (old != before.fields.end() && !field.value.empty() && !old->value.empty() &&
            std::max(field.value.size(), old->value.size()) <= longestShown) {
            text += fmt::format(" from {} to {}", old->value, field.value);
        }
        const auto upstream = node != nullptr ? node->upstream : std::vector<const PlanNode*>();
        if (const auto read = std::ranges::find(upstream, field.value, &PlanNode::key); read != upstream.end()) {
            text += fmt::format(" with node `{}`", (*read)->name);
        }
    }
    return text;
}

}  // namespace

Transcripts transcriptsOf(const Plan& plan) {
    Transcripts transcripts;
    for (const Product& product : plan.products) {
        transcripts["." + nameOf(product)] = product.transcript;  // No node's name has a dot.
        for (const PlanNode* node : product.nodes) {
            transcripts.try_emplace(node->name, node->transcript);
        }
    }
    return transcripts;
}

std::string whyCooked(const PlanNode& node, const Product& product, const std::optional<Transcripts>& last) {
    if (!last) {
        return "this is the asset's first cook in this cache";
    }
    if (!last->contains(node.name)) {
        return "it is new";
    }
    if (std::string own = changes(node.transcript, last->at(node.name), &node); !own.empty()) {
        return own;
    }
    const auto baked = last->find("." + nameOf(product));
    std::string cause = baked == last->end() ? "it is new" : changes(product.transcript, baked->second, nullptr);
    cause = cause.empty()                 ? "its files are missing from the cache or damaged"
            : cause.starts_with("`from`") ? "a later node changed"
                                          : cause;
    return fmt::format("it is unchanged, but its value is not stored and {} needs it: {}", nameOf(product), cause);
}

}  // namespace kiln
