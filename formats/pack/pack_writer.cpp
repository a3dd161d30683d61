#include "pack/pack_writer.h"

#include "runtime/checksum.h"
#include "runtime/pack_format.h"

namespace kiln::formats {

void writePack(const PackContents& contents, const Sink& sink) {
    namespace pack = runtime::pack;
    std::uint64_t offset = 0;
    const auto write = [&](runtime::ByteSpan bytes) {
        sink(bytes);
        offset += bytes.size();
    };
    runtime::ByteWriter header;
    header.append(runtime::bytesOf(pack::magic));
    header.write<std::uint32_t>(pack::version);
    write(header.bytes());

    runtime::ByteWriter index;
    index.write<std::uint32_t>(static_cast<std::uint32_t>(contents.size()));
    for (const auto& [path, open] : contents) {
        const runtime::FileBytes file = open();
        write(std::vector<std::byte>((pack::alignment - offset % pack::alignment) % pack::alignment));
        index.text(path);
        index.write<std::uint64_t>(offset);
        index.write<std::uint64_t>(file.bytes.size());
        write(file.bytes);
    }
    const std::uint64_t checksum = runtime::checksum(index.bytes());
    index.write<std::uint64_t>(offset);
    index.write<std::uint64_t>(checksum);
    write(index.bytes());
}

}  // namespace kiln::formats
