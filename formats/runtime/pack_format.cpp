#include "pack_format.h"

#include "checksum.h"

namespace kiln::runtime::pack {
namespace {

void checkPackHeader(ByteSpan file) {
    ByteReader header(file);
    expectIntact(textOf(header.take(magic.size())) == magic, "it is not a pack");

    const auto fileVersion = header.read<std::uint32_t>();
    if (fileVersion > version) {
        throw Failure(ErrorCode::TooNew, "pack version " + std::to_string(fileVersion) + " needs a newer loader");
    }
}

/// Finds the bytes of the index through the trailer, and checks them.
ByteSpan findPackIndex(ByteSpan file) {
    const std::size_t trailerStart = file.size() - trailerSize;
    ByteReader trailer(slice(file, trailerStart, trailerSize));
    const auto indexStart = trailer.read<std::uint64_t>();
    const auto indexChecksum = trailer.read<std::uint64_t>();

    const ByteSpan indexBytes = slice(file, indexStart, trailerStart - indexStart);
    expectIntact(checksum(indexBytes) == indexChecksum, "its index fails its checksum");
    return indexBytes;
}

}  // namespace

Index readIndex(ByteSpan file) {
    checkPackHeader(file);
    ByteReader reader(findPackIndex(file));

    Index index;
    const auto fileCount = reader.read<std::uint32_t>();
    for (std::uint32_t entry = 0; entry < fileCount; ++entry) {
        const std::string path = reader.text();
        const auto offset = reader.read<std::uint64_t>();
        expectIntact(offset % alignment == 0, "a file is not aligned");
        const auto size = reader.read<std::uint64_t>();
        index[path] = slice(file, offset, size);
    }
    return index;
}

}  // namespace kiln::runtime::pack
