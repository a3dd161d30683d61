// A session's cache upkeep: measures, checks or shrinks the cache that the result names.
#include <fmt/core.h>

#include "cache/upkeep.h"
#include "session/run.h"

namespace kiln::session {

void runCacheStats(CacheStats& result) {
    std::map<std::filesystem::path, std::size_t> variantsByAssetFolder;

    // The listing has an asset's references before its head. The head is in the asset's folder, and the references
    // are one folder further down.
    for (const CacheFile& file : listCache(Store(result.cache))) {
        result.bytes += file.bytes;
        if (file.kind == CacheFile::Kind::Object) {
            ++result.objectCount;
        } else if (file.kind == CacheFile::Kind::Record) {
            ++result.recordCount;
        } else if (file.kind == CacheFile::Kind::Reference) {
            ++result.variantCount;
            ++variantsByAssetFolder[file.path.parent_path().parent_path()];
        } else if (file.kind == CacheFile::Kind::Head && !file.asset.empty()) {
            result.variantsByAsset[file.asset] = variantsByAssetFolder[file.path.parent_path()];
        }
    }
}

void runVerifyCache(CacheRepair repair, Call& call, CacheVerification& result) {
    const bool removesDamaged = repair == CacheRepair::RemoveDamaged;
    const Verified verified = verifyCache(Store(result.cache), removesDamaged);
    result.checkedFiles = verified.files;
    result.damagedFiles = verified.damage.size();

    for (const Damage& damage : verified.damage) {
        const std::string message = fmt::format("{}: {}", damage.file.generic_string(), damage.problem);
        if (removesDamaged) {
            call.report.diagnostics.warning({}, "removed " + message);
        } else {
            call.report.fail({}, message, "`kiln cache verify --repair` removes it, and the next cook makes it again");
        }
    }
}

void runCollectGarbage(std::uint64_t maxBytes, GarbageCollection& result) {
    const Collected collected = collectGarbage(Store(result.cache), maxBytes);
    result.removedFiles = collected.removedFiles;
    result.removedBytes = collected.removedBytes;
    result.keptBytes = collected.keptBytes;
}

}  // namespace kiln::session
