#include "eval/trace.h"

#include <fmt/core.h>

#include "bake/content.h"
#include "runtime/checksum.h"

namespace kiln {
namespace {

std::string contentHashForTrace(const Value& value) {
    if (value.geometry()) {
        return contentOf(*value.geometry());
    }
    if (value.image()) {
        return contentOf(*value.image());
    }
    if (value.terrain()) {
        return contentOf(value.terrain()->layers);
    }
    if (value.volume()) {
        return contentOf(value.volume()->layers);
    }
    if (value.voxels()) {
        return runtime::fingerprint(std::as_bytes(value.voxels()->slots.span()));
    }
    // A field is a function and has no content to hash. A difference in one shows in the nodes that read it.
    return "";
}

}  // namespace

void Trace::add(const PlanNode& node, std::uint32_t frame, const Value& value) {
    Entry entry{
        .nodeName = node.name,
        .location = node.location,
        .nodeIndex = node.index,
        .isAnimated = node.animated,
        .contentHash = contentHashForTrace(value),
    };

    const std::lock_guard lock(mutex_);
    entries_.emplace(EntryKey{frame, node.key}, std::move(entry));
}

graphs::Diagnostic Trace::describeDifference(const Entry& entry, std::uint32_t frame) {
    std::string message = fmt::format("node `{}` gave another result the second time", entry.nodeName);
    if (entry.isAnimated) {
        message += fmt::format(", in frame {}", frame);
    }
    return {
        .severity = graphs::Severity::Error,
        .location = entry.location,
        .message = message,
        .suggestion = "all that it reads was the same, so this is a fault in Kiln or in this machine",
        .node = entry.nodeName,
    };
}

std::optional<graphs::Diagnostic> Trace::firstDifference(const Trace& other) const {
    const Entry* first = nullptr;
    std::uint32_t firstFrame = 0;
    for (const auto& [key, entry] : entries_) {
        // The entries are in frame order, so nothing in a later frame can come first.
        if (first != nullptr && key.frame > firstFrame) {
            break;
        }

        const auto counterpart = other.entries_.find(key);
        if (counterpart == other.entries_.end() || counterpart->second.contentHash == entry.contentHash) {
            continue;
        }
        if (first == nullptr || entry.nodeIndex < first->nodeIndex) {
            first = &entry;
            firstFrame = key.frame;
        }
    }

    if (first == nullptr) {
        return std::nullopt;
    }
    return describeDifference(*first, firstFrame);
}

}  // namespace kiln
