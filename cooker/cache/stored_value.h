// The value of a dear node, kept losslessly: "KVAL", u32 version, then a terrain as u32 columns, rows and margin,
// f64 cell and u32 layers; for each layer its name as a text, u8 type, and each component's words.
#pragma once

#include "runtime/bytes.h"
#include "values/value.h"

namespace kiln {

/// The value must be a terrain.
runtime::ByteWriter encodeValue(const Value& value);
/// The bytes must be intact.
Value decodeValue(runtime::ByteSpan bytes);

}  // namespace kiln
