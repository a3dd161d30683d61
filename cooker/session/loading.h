// Opens what a cook made through the runtime loader. It goes by the manifest's digest, and never through the asset's
// head, which another cook into the same cache may have moved.
#pragma once

#include "eval/cook.h"
#include "kiln/runtime.h"
#include "kiln/session/results.h"

namespace kiln {

struct CookedVariant::Stored {
    std::filesystem::path cache;
    runtime::Blob manifest;
    std::shared_ptr<const Lease> lease;
};

}  // namespace kiln

namespace kiln::session {

runtime::Asset loadAsset(const CookedAsset& asset);

/// Throws the loader's error as the kind of exception that leads to the right status.
[[noreturn]] void throwLoaderError(const runtime::Error& error);

template <class T>
T valueOrThrow(runtime::Result<T> result) {
    if (!result) {
        throwLoaderError(result.error());
    }
    return std::move(*result);
}

}  // namespace kiln::session
