// Decides where each value that a variant needs comes from, so that nothing runs whose value can be had otherwise.
#pragma once

#include "eval/batch.h"
#include "eval/variant.h"

namespace kiln {

/// At most one of the three pointers is set. If none is, a needed node must run.
struct ValueSource {
    bool isNeeded = false;
    JobPtr job;  ///< Another variant's job for the same static node.
    KeptValuePtr kept;
    std::optional<runtime::FileBytes> stored;

    bool mustRun() const { return isNeeded && !job && !kept && !stored; }
};

/// Has an entry for each node of the plan, by its index.
using ValueSources = std::vector<ValueSource>;

/// Walks upstream from the products, and stops wherever it finds a value.
ValueSources findValueSources(Batch& batch, const Variant& variant, std::span<const Product* const> products);

}  // namespace kiln
