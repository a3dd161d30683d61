#include "cache/store.h"

#include <xxhash.h>

#include "math/parallel.h"
#include "runtime/cache_layout.h"
#include "runtime/checksum.h"
#include "runtime/mapped_file.h"

namespace kiln {
namespace {

constexpr std::size_t flushSize = std::size_t{512} << 10U;

}  // namespace

Blob Store::put(std::span<const std::byte> bytes) const {
    Blob blob{sha256(runtime::textOf(bytes)), bytes.size(), runtime::toHex(runtime::checksum(bytes))};
    system::writeIfChanged(root_ / runtime::objectPath(blob.digest), bytes, scratchFolder());
    return blob;
}

std::optional<runtime::FileBytes> Store::get(const Blob& blob) const {
    try {
        auto file = runtime::mapFile(root_ / runtime::objectPath(blob.digest));
        const bool intact =
            file && file->bytes.size() == blob.bytes && runtime::toHex(runtime::checksum(file->bytes)) == blob.checksum;
        return intact ? file : std::nullopt;
    } catch (const runtime::Failure&) {
        return std::nullopt;
    }
}

runtime::FileBytes Store::require(const Blob& blob) const {
    const auto file = get(blob);
    if (!file) {
        throw std::runtime_error("a file vanished from the cache while it was needed; cook again");
    }
    return *file;
}

void Store::writeEntry(const std::filesystem::path& relative, std::string_view sealed) const {
    system::writeIfChanged(root_ / relative, runtime::bytesOf(sealed), scratchFolder());
}

std::optional<std::string> Store::readEntry(const std::filesystem::path& relative, std::string_view kind) const {
    try {
        const auto file = runtime::mapFile(root_ / relative);
        return file ? std::optional<std::string>(runtime::unsealEntry(kind, runtime::textOf(file->bytes)))
                    : std::nullopt;
    } catch (const runtime::Failure&) {
        return std::nullopt;
    }
}

ObjectWriter::ObjectWriter(const Store& store) : store_(&store), checksum_(XXH3_createState(), XXH3_freeState) {
    if (!checksum_) {
        throw std::bad_alloc();
    }
    XXH3_64bits_reset(checksum_.get());
}

void ObjectWriter::write(std::span<const std::byte> bytes) {
    if (pending_.size() + bytes.size() >= flushSize) {
        flush(runtime::bytesOf(pending_));
        pending_.clear();
    }
    if (bytes.size() >= flushSize) {
        flush(bytes);
    } else {
        pending_ += runtime::textOf(bytes);
    }
}

void ObjectWriter::flush(std::span<const std::byte> bytes) {
    system::PendingFile& file = file_ ? *file_ : file_.emplace(store_->scratchFolder());
    size_ += bytes.size();
    parallelBoth([&] { digest_.add(bytes); },
                 [&] {
                     XXH3_64bits_update(checksum_.get(), bytes.data(), bytes.size());
                     file.write(bytes);
                 });
}

Blob ObjectWriter::finish() {
    if (!file_) {
        return store_->put(runtime::bytesOf(pending_));
    }
    flush(runtime::bytesOf(pending_));
    Blob blob{digest_.finish(), size_, runtime::toHex(XXH3_64bits_digest(checksum_.get()))};
    file_->publish(store_->root() / runtime::objectPath(blob.digest));
    return blob;
}

}  // namespace kiln
