#include "kiln/runtime/library.h"

#include <algorithm>

#include "asset_state.h"
#include "cache_layout.h"
#include "mapped_file.h"

namespace kiln::runtime {
namespace {

Head readHead(const ObjectSource& source, std::string_view name) {
    const auto entry = source.entry(headPath(name));
    if (!entry) {
        throw Failure(ErrorCode::NotFound, "there is no cooked asset `" + std::string(name) + "`");
    }
    return reading("the head of `" + std::string(name) + "`", [&] { return decodeHead(textOf(entry->bytes)); });
}

std::optional<Reference> readReference(const ObjectSource& source, const std::filesystem::path& path) {
    const auto entry = source.entry(path);
    if (!entry) {
        return std::nullopt;
    }
    return reading(path.generic_string(), [&] { return decodeReference(textOf(entry->bytes)); });
}

}  // namespace

Result<Library> Library::open(const std::filesystem::path& cacheOrPack, const LibraryOptions& options) {
    return guarded([&] {
        if (std::filesystem::is_directory(cacheOrPack)) {
            return Library(std::make_shared<ObjectSource>(std::filesystem::absolute(cacheOrPack), options));
        }
        const auto pack = mapFile(cacheOrPack);
        if (!pack) {
            throw Failure(ErrorCode::NotFound, "there is no cache or pack at " + cacheOrPack.string());
        }
        return reading(cacheOrPack.string(), [&] { return Library(std::make_shared<ObjectSource>(*pack, options)); });
    });
}

Result<Library> Library::openMemory(const FileBytes& pack, const LibraryOptions& options) {
    return guarded([&] {
        FileBytes aligned = pack;
        if (reinterpret_cast<std::uintptr_t>(pack.bytes.data()) % 4 != 0) {
            const auto copy = std::make_shared<std::vector<std::byte>>(pack.bytes.begin(), pack.bytes.end());
            aligned = {*copy, copy};
        }
        return reading("the pack", [&] { return Library(std::make_shared<ObjectSource>(aligned, options)); });
    });
}

Result<Asset> Library::find(std::string_view name, const Params& params) const {
    return guarded([&] {
        const Head head = readHead(*source_, name);
        const Params resolved = unwrapped(resolveParams(head.inputs, params));
        const auto reference = readReference(*source_, referencePath(head, resolved));
        if (!reference) {
            throw Failure(ErrorCode::NotFound, "`" + head.name + "` is not cooked for " + describe(resolved));
        }
        const auto state = std::make_shared<Asset::State>();
        state->source = source_;
        state->name = head.name;
        state->digest = reference->manifest.digest;
        state->params = resolved;
        auto outputs = reading("manifest " + state->digest,
                               [&] { return decodeManifest(textOf(source_->openChecked(reference->manifest).bytes)); });
        for (StoredOutput& stored : outputs) {
            for (const Blob& file : filesOf(stored.output)) {
                source_->pin(file, state->files);
            }
            state->outputs.push_back(std::move(stored.output));
            state->layouts.push_back(std::move(stored.layouts));
        }
        return Asset(state);
    });
}

Result<std::vector<Input>> Library::inputs(std::string_view name) const {
    return guarded([&] { return readHead(*source_, name).inputs; });
}

Result<std::vector<Params>> Library::variants(std::string_view name) const {
    return guarded([&] {
        std::vector<Params> cooked;
        for (const auto& path : source_->entriesIn(revisionFolder(readHead(*source_, name)))) {
            if (auto reference = readReference(*source_, path)) {
                cooked.push_back(std::move(reference->params));
            }
        }
        std::ranges::sort(cooked, {}, describe);
        return cooked;
    });
}

}  // namespace kiln::runtime
