#include "eval/pack.h"

#include "cache/store.h"
#include "eval/inputs.h"
#include "pack/pack_writer.h"
#include "runtime/bytes.h"
#include "runtime/mapped_file.h"

namespace kiln {
namespace {

/// A pack that has not changed keeps its modification time.
bool isAlreadyIn(const std::filesystem::path& file, const formats::PackContents& contents) {
    const auto old = runtime::mapFile(file);
    if (!old) {
        return false;
    }
    std::string_view rest = runtime::textOf(old->bytes);
    bool isSame = true;
    formats::writePack(contents, [&](runtime::ByteSpan bytes) {
        isSame = isSame && rest.starts_with(runtime::textOf(bytes));
        rest.remove_prefix(isSame ? bytes.size() : 0);
    });
    return isSame && rest.empty();
}

}  // namespace

void packAssets(std::span<const CookedAsset> assets, const std::filesystem::path& file) {
    formats::PackContents contents;
    // Entries are made anew: those in the cache may already be another cook's.
    const auto addEntry = [&](const std::filesystem::path& path, std::string text) {
        contents[path.generic_string()] = [held = std::make_shared<const std::string>(std::move(text))] {
            return runtime::FileBytes{runtime::bytesOf(*held), held};
        };
    };
    for (const CookedAsset& asset : assets) {
        const runtime::Params params = toRuntime(asset.params);
        addEntry(runtime::headPath(asset.name), encode(*asset.head));
        addEntry(runtime::referencePath(*asset.head, params), encode(runtime::Reference{params, asset.manifest}));
        std::vector<Blob> blobs{asset.manifest};
        for (const runtime::StoredOutput& stored : asset.outputs) {
            std::ranges::move(runtime::filesOf(stored.output), std::back_inserter(blobs));
        }
        for (const Blob& blob : blobs) {
            contents[runtime::objectPath(blob.digest).generic_string()] = [store = Store(asset.cache), blob] {
                return store.require(blob);
            };
        }
    }
    if (isAlreadyIn(file, contents)) {
        return;
    }
    system::PendingFile pending(file.has_parent_path() ? file.parent_path() : ".");
    formats::writePack(contents, [&](runtime::ByteSpan bytes) { pending.write(bytes); });
    pending.publish(file);
}

}  // namespace kiln
