#include "eval/trace.h"

#include <fmt/core.h>

#include "bake/content.h"
#include "runtime/checksum.h"

namespace kiln {
namespace {

/// A field is a function, which shows only in what reads it.
std::string contentOfValue(const Value& value) {
    return value.geometry()  ? contentOf(*value.geometry())
           : value.image()   ? contentOf(*value.image())
           : value.terrain() ? contentOf(value.terrain()->layers)
           : value.volume()  ? contentOf(value.volume()->layers)
           : value.voxels()  ? runtime::fingerprint(std::as_bytes(value.voxels()->slots.span()))
                             : "";
}

}  // namespace

void Trace::add(const PlanNode& node, std::uint32_t frame, const Value& value) {
    Made made{node.name, node.location, node.index, node.animated, contentOfValue(value)};
    const std::lock_guard lock(mutex_);
    made_.emplace(std::pair(frame, node.key), std::move(made));
}

std::optional<graphs::Diagnostic> Trace::firstDifference(const Trace& other) const {
    std::optional<graphs::Diagnostic> first;
    std::pair<std::uint32_t, std::size_t> earliest(UINT32_MAX, 0);
    for (const auto& [place, made] : made_) {
        const auto again = other.made_.find(place);
        if (again != other.made_.end() && again->second.content != made.content &&
            std::pair(place.first, made.index) < earliest) {
            earliest = {place.first, made.index};
            first = {graphs::Severity::Error, made.location,
                     fmt::format("node `{}` gave another result the second time{}", made.node,
                                 made.isAnimated ? fmt::format(", in frame {}", place.first) : ""),
                     "all that it reads was the same, so this is a fault in Kiln or in this machine", made.node};
        }
    }
    return first;
}

}  // namespace kiln
