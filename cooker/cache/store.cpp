#include "cache/store.h"

#include <xxhash.h>

#include "math/parallel.h"
#include "runtime/cache_layout.h"
#include "runtime/checksum.h"
#include "runtime/mapped_file.h"
#include "system/locks.h"

namespace kiln {
namespace {

constexpr std::size_t flushSize = std::size_t{512} << 10U;

Blob blobOf(std::span<const std::byte> bytes) {
    return {sha256(runtime::textOf(bytes)), bytes.size(), runtime::toHex(runtime::checksum(bytes))};
}

}  // namespace

void Store::keep(const std::filesystem::path& relative) const {
    const system::FileLock awayFromGc(lockFile(), system::FileLock::Kind::Shared);
    system::touch(root_ / relative);
}

Blob Store::put(std::span<const std::byte> bytes) const {
    const Blob blob = blobOf(bytes);
    writeEntry(runtime::objectPath(blob.digest), runtime::textOf(bytes));
    return blob;
}

std::optional<runtime::FileBytes> Store::get(const Blob& blob) const {
    keep(runtime::objectPath(blob.digest));
    return peek(blob);
}

std::optional<runtime::FileBytes> Store::peek(const Blob& blob) const {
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
    keep(relative);
    system::writeIfChanged(root_ / relative, runtime::bytesOf(sealed), scratchFolder());
}

std::optional<std::string> Store::readEntry(const std::filesystem::path& relative) const {
    keep(relative);
    try {
        const auto file = runtime::mapFile(root_ / relative);
        return file ? std::optional<std::string>(runtime::textOf(file->bytes)) : std::nullopt;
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

Blob ObjectWriter::seal() {
    if (!file_) {
        return blobOf(runtime::bytesOf(pending_));
    }
    flush(runtime::bytesOf(pending_));
    return {digest_.finish(), size_, runtime::toHex(XXH3_64bits_digest(checksum_.get()))};
}

void ObjectWriter::publish(const Blob& blob) {
    const std::filesystem::path path = runtime::objectPath(blob.digest);
    if (file_) {
        store_->keep(path);
        file_->publish(store_->root() / path);
    } else {
        store_->writeEntry(path, pending_);
    }
}

Blob ObjectWriter::finish() {
    const Blob blob = seal();
    publish(blob);
    return blob;
}

bool ObjectWriter::finishAs(const Blob& expected) {
    const bool isRight = seal() == expected;
    if (isRight) {
        publish(expected);
    }
    return isRight;
}

}  // namespace kiln
