// The lossless format in which the cache keeps the value of an expensive node:
//
//   header    "KVAL", u32 version, u8 kind
//   terrain   (kind 0) u32 columns, u32 rows, u32 margin, f64 cell
//   volume    (kind 1) f32 cell, the origin as three f32, u32 brick count, three i32 for each brick
//   layers    u32 count, and for each layer its name as a text, u8 type, and each component's words
//
// A simulation's recording holds, for each frame, a u64 size and then such a value.
#pragma once

#include "cache/store.h"
#include "runtime/bytes.h"
#include "values/value.h"

namespace kiln {

inline constexpr std::string_view storedValueHeader("KVAL\1\0\0\0", 8);

/// The value must be a terrain, or a volume that is not a level set.
runtime::ByteWriter encodeValue(const Value& value);
/// The bytes must be intact.
Value decodeValue(runtime::ByteSpan bytes);

void recordFrame(ObjectWriter& recording, const Value& value);
/// The bytes of each frame's value.
std::vector<runtime::ByteSpan> framesIn(runtime::ByteSpan recording);

}  // namespace kiln
