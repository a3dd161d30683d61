// Cooks the selected variants, and opens the results through the runtime loader.
#pragma once

#include "kiln/runtime.h"
#include "work.h"

namespace kiln::cli {

/// Cooks into the report, with a progress bar and the team cache, and checks each variant against its budget.
void cookWork(const Work& work, const CommonOptions& common, CookOptions options, Sources& sources, Report& report);

/// Selects the work and cooks it. Cooks nothing if anything in the selection is wrong.
Work cookSelection(const Selection& selection, const CommonOptions& common, const CookOptions& options,
                   Sources& sources, Report& report);

runtime::Asset loadAsset(const CookedAsset& asset);

/// Throws the loader's error as the kind of exception that leads to the right exit status.
[[noreturn]] void throwLoaderError(const runtime::Error& error);

template <class T>
T valueOrThrow(runtime::Result<T> result) {
    if (!result) {
        throwLoaderError(result.error());
    }
    return std::move(*result);
}

}  // namespace kiln::cli
