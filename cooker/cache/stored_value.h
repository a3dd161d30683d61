// The value of a expensive node, kept losslessly: "KVAL", u32 version and u8 kind. A terrain (0) has u32 columns, rows
// and margin, and f64 cell. A volume (1) has f32 cell, its origin as three f32, and u32 bricks of three i32 each. Then
// come u32 layers; for each its name as a text, u8 type, and each component's words.
//
// A simulation's recording is a u64 size and then a value, for each frame.
#pragma once

#include "cache/store.h"
#include "runtime/bytes.h"
#include "values/value.h"

namespace kiln {

inline constexpr std::string_view storedValueHeader("KVAL\1\0\0\0", 8);

/// The value must be a terrain, or a volume that is no level set.
runtime::ByteWriter encodeValue(const Value& value);
/// The bytes must be intact.
Value decodeValue(runtime::ByteSpan bytes);

void recordFrame(ObjectWriter& recording, const Value& value);
/// The bytes of each frame's value.
std::vector<runtime::ByteSpan> framesIn(runtime::ByteSpan recording);

}  // namespace kiln
