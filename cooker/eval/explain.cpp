#include "eval/explain.h"

#include <fmt/core.h>

#include <span>

namespace kiln {
namespace {

std::string describeProduct(const Product& product) {
    const bool isTexture = product.settings.asData.has_value();
    return fmt::format("{} `{}`", isTexture ? "texture" : "output", product.settings.name);
}

/// The leading dot keeps products apart from nodes, whose names never start with one.
std::string transcriptNameOf(const Product& product) { return "." + describeProduct(product); }

bool transcriptHasField(const Transcript& transcript, const Transcript::Field& wanted) {
    for (const Transcript::Field& field : transcript.fields) {
        if (field.label == wanted.label && field.value == wanted.value) {
            return true;
        }
    }
    return false;
}

/// The value of the first field with this label, or an empty string if there is none.
std::string transcriptValueOf(const Transcript& transcript, const std::string& label) {
    for (const Transcript::Field& field : transcript.fields) {
        if (field.label == label) {
            return field.value;
        }
    }
    return "";
}

/// Long values, such as keys, would tell the reader nothing.
bool isShowableFieldValue(const std::string& value) {
    constexpr std::size_t longestShown = 40;
    return !value.empty() && value.size() <= longestShown;
}

/// If the field's value is the key of a node in `upstream`, the text names that node.
std::string describeChangedField(const Transcript::Field& field, const Transcript& before,
                                 std::span<const PlanNode* const> upstream) {
    std::string text = field.label + " changed";

    const std::string oldValue = transcriptValueOf(before, field.label);
    if (isShowableFieldValue(oldValue) && isShowableFieldValue(field.value)) {
        text += fmt::format(" from {} to {}", oldValue, field.value);
    }

    for (const PlanNode* node : upstream) {
        if (node->key == field.value) {
            text += fmt::format(" with node `{}`", node->name);
            break;
        }
    }
    return text;
}

/// Returns an empty string if nothing changed.
std::string describeTranscriptChanges(const Transcript& now, const Transcript& before,
                                      std::span<const PlanNode* const> upstream) {
    std::string text;
    for (const Transcript::Field& field : now.fields) {
        if (transcriptHasField(before, field)) {
            continue;
        }
        if (!text.empty()) {
            text += "; ";
        }
        text += describeChangedField(field, before, upstream);
    }
    return text;
}

std::string whyProductWasMissed(const Product& product, const Transcripts& lastCook) {
    const std::string name = transcriptNameOf(product);
    if (!lastCook.contains(name)) {
        return "it is new";
    }

    std::string changes = describeTranscriptChanges(product.transcript, lastCook.at(name), /*upstream=*/{});
    if (changes.empty()) {
        return "its files are missing from the cache or damaged";
    }
    if (changes.starts_with("`from`")) {
        return "a later node changed";
    }
    return changes;
}

}  // namespace

Transcripts transcriptsOf(const Plan& plan) {
    Transcripts transcripts;
    for (const Product& product : plan.products) {
        transcripts[transcriptNameOf(product)] = product.transcript;
        for (const PlanNode* node : product.nodes) {
            transcripts.try_emplace(node->name, node->transcript);
        }
    }
    return transcripts;
}

std::string whyCooked(const PlanNode& node, const Product& product, const std::optional<Transcripts>& lastCook) {
    if (!lastCook) {
        return "this is the asset's first cook in this cache";
    }
    if (!lastCook->contains(node.name)) {
        return "it is new";
    }

    std::string changes = describeTranscriptChanges(node.transcript, lastCook->at(node.name), node.upstream);
    if (!changes.empty()) {
        return changes;
    }
    return fmt::format("it is unchanged, but its value is not stored and {} needs it: {}", describeProduct(product),
                       whyProductWasMissed(product, *lastCook));
}

}  // namespace kiln
