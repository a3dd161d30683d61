// A manifest describes one cooked variant. It holds no path, node name, time or host, so its SHA-256 is the variant's
// digest. Layout: a JSON object that starts {"kilnManifest":1, followed by "outputs", an array in name order.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/runtime/frame.h"
#include "kiln/runtime/output.h"

namespace kiln::runtime {

/// Offsets count from the start of the GLB's binary chunk, so the loader parses no glTF.
struct StoredColumn {
    std::string name;
    ColumnType type = ColumnType::Float;
    std::uint64_t offset = 0;
};

struct StoredTable {
    std::uint32_t rows = 0;
    std::vector<StoredColumn> columns;
};

struct StoredShape {
    StoredTable vertices;
    std::uint64_t indexOffset = 0;
    std::uint32_t indexSize = 4;
    std::vector<Part> parts;
    StoredTable instances;
    std::uint64_t instanceShapesOffset = 0;
};

using ModelLayout = std::vector<StoredShape>;

struct StoredOutput {
    Output output;
    std::vector<ModelLayout> layouts;  ///< One for each level of a still model.
};

std::string encodeManifest(const std::vector<StoredOutput>& outputs);
/// Throws a Damaged or TooNew failure.
std::vector<StoredOutput> decodeManifest(std::string_view text);

/// Every file that an output names.
std::vector<Blob> filesOf(const Output& output);

}  // namespace kiln::runtime
