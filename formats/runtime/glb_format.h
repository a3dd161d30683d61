// The container of a GLB file: a header, a JSON chunk and an optional binary chunk. Fields are little-endian.
//
//   header   "glTF", u32 version, u32 size of the whole file
//   chunk    u32 size of the content, four bytes that name its kind, the content padded to a multiple of 4
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kiln::runtime::glb {

constexpr std::string_view magic = "glTF";
constexpr std::uint32_t version = 2;
constexpr std::size_t headerSize = 12;
constexpr std::size_t chunkHeaderSize = 8;
constexpr std::size_t alignment = 4;

constexpr std::string_view jsonChunkKind = "JSON";
constexpr std::string_view binaryChunkKind{"BIN\0", 4};

/// The offset of the JSON text in the file.
constexpr std::size_t jsonStart = headerSize + chunkHeaderSize;

}  // namespace kiln::runtime::glb
