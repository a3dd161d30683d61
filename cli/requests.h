// From selected variants to cooked assets.
#pragma once

#include "kiln/runtime.h"
#include "selection.h"

namespace kiln::cli {

/// Cooks into the report, with progress and the team cache, and holds each variant to its budget.
void cookWork(const Work& work, const Common& common, CookOptions options, Sources& sources, Report& report);

/// Cooks nothing if the selection is wrong.
Work cookSelection(const Selection& selection, const Common& common, const CookOptions& options, Sources& sources,
                   Report& report);

/// Opens a cooked asset through the runtime loader.
runtime::Asset load(const CookedAsset& asset);

/// The value, or else the loader's error as the exception that gives the right exit status.
template <class T>
T expect(runtime::Result<T> result) {
    if (!result && result.error().code == runtime::ErrorCode::System) {
        throw std::runtime_error(result.error().message);
    }
    if (!result) {
        throw graphs::InputError({}, result.error().message);
    }
    return std::move(*result);
}

}  // namespace kiln::cli
