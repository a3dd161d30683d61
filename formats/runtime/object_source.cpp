#include "object_source.h"

#include "cache_layout.h"
#include "checksum.h"
#include "mapped_file.h"

namespace kiln::runtime {
namespace {

std::size_t bytesIn(const Table& table) {
    std::size_t bytes = 0;
    for (const Column& column : table.columns) {
        bytes += sizeof column + column.bytes.size();
    }
    return bytes;
}

std::size_t bytesIn(const Frame& frame) {
    std::size_t bytes = sizeof frame + bytesIn(frame.points) + bytesIn(frame.cells) + frame.slots.size();
    for (const Shape& shape : frame.shapes) {
        bytes += bytesIn(shape.mesh.vertices) + shape.mesh.indexBytes.size() + bytesIn(shape.instances);
    }
    return bytes;
}

}  // namespace

std::optional<FileBytes> ObjectSource::entry(const std::filesystem::path& relative) const {
    if (!root_.empty()) {
        return mapFile(root_ / relative);
    }
    const auto found = packed_.find(relative.generic_string());
    return found != packed_.end() ? std::optional(FileBytes{found->second, packStorage_}) : std::nullopt;
}

std::vector<std::filesystem::path> ObjectSource::entriesIn(const std::filesystem::path& relative) const {
    std::vector<std::filesystem::path> entries;
    if (root_.empty()) {
        const std::string folder = relative.generic_string() + "/";
        for (auto file = packed_.lower_bound(folder); file != packed_.end() && file->first.starts_with(folder);
             ++file) {
            entries.emplace_back(file->first);
        }
        return entries;
    }
    std::error_code absent;
    for (const auto& item : std::filesystem::directory_iterator(root_ / relative, absent)) {
        entries.push_back(relative / item.path().filename());
    }
    return entries;
}

void ObjectSource::pin(const Blob& blob, Pinned& pinned) const {
    if (const auto file =
            root_.empty() || pinned.contains(blob.digest) ? std::nullopt : entry(objectPath(blob.digest))) {
        pinned.emplace(blob.digest, *file);
    }
}

FileBytes ObjectSource::open(const Blob& blob, const Pinned& pinned) const {
    const auto file = pinned.contains(blob.digest) ? pinned.at(blob.digest) : entry(objectPath(blob.digest));
    expectIntact(file.has_value(), "it is missing");
    expectIntact(file->bytes.size() == blob.bytes, "it has the wrong size");
    return *file;
}

FileBytes ObjectSource::openChecked(const Blob& blob, const Pinned& pinned) const {
    FileBytes file = open(blob, pinned);
    expectIntact(toHex(checksum(file.bytes)) == blob.checksum, "it fails its checksum");
    return file;
}

FramePtr ObjectSource::share(const std::string& digest, std::size_t frame, const std::function<Frame()>& decode) {
    const FrameKey key{digest, frame};
    std::unique_lock lock(mutex_);
    if (!byKey_.contains(key)) {
        lock.unlock();
        const FramePtr decoded = std::make_shared<const Frame>(decode());
        lock.lock();
        if (!byKey_.contains(key)) {
            recent_.push_front({digest, frame, decoded, bytesIn(*decoded)});
            byKey_[{recent_.front().digest, frame}] = recent_.begin();
            keptBytes_ += recent_.front().bytes;
        }
    }
    recent_.splice(recent_.begin(), recent_, byKey_.at(key));
    FramePtr shared = recent_.front().frame;
    while (keptBytes_ > options_.decodedBytes) {
        keptBytes_ -= recent_.back().bytes;
        byKey_.erase({recent_.back().digest, recent_.back().index});
        recent_.pop_back();
    }
    return shared;
}

}  // namespace kiln::runtime
