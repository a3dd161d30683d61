#include "pack_format.h"

#include "checksum.h"

namespace kiln::runtime::pack {

Index readIndex(ByteSpan file) {
    ByteReader header(file);
    expectIntact(textOf(header.take(magic.size())) == magic, "it is not a pack");
    if (const auto fileVersion = header.read<std::uint32_t>(); fileVersion > version) {
        throw Failure(ErrorCode::TooNew, "pack version " + std::to_string(fileVersion) + " needs a newer loader");
    }
    ByteReader trailer(slice(file, file.size() - trailerSize, trailerSize));
    const auto start = trailer.read<std::uint64_t>();
    const ByteSpan listing = slice(file, start, file.size() - trailerSize - start);
    expectIntact(checksum(listing) == trailer.read<std::uint64_t>(), "its index fails its checksum");
    ByteReader reader(listing);
    Index index;
    for (auto files = reader.read<std::uint32_t>(); files > 0; --files) {
        ByteSpan& bytes = index[reader.text()];
        const auto offset = reader.read<std::uint64_t>();
        expectIntact(offset % alignment == 0, "a file is not aligned");
        bytes = slice(file, offset, reader.read<std::uint64_t>());
    }
    return index;
}

}  // namespace kiln::runtime::pack
