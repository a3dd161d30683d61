// Reads the numbers that the accessors of a glTF file point at. Both functions throw FormatError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gltf/tinygltf_fwd.h"

namespace kiln::formats {

/// Reads any interleaved, normalised or sparse accessor as `width` floats a row. A missing fourth component is 1.
std::vector<float> readGltfFloats(const tinygltf::Model& gltf, int accessorIndex, std::size_t width);

std::vector<std::uint32_t> readGltfIndices(const tinygltf::Model& gltf, int accessorIndex);

}  // namespace kiln::formats
