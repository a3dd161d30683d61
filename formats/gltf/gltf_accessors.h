// Reads the numbers that the accessors of a glTF file point at. All functions throw FormatError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "gltf/tinygltf_fwd.h"

namespace kiln::formats {

/// Whether a value that is not finite is an error, or is for the caller to deal with.
enum class NonFinite : std::uint8_t { Refuse, Keep };

/// Reads any interleaved, normalised or sparse accessor as `width` floats a row. A missing fourth component is 1.
std::vector<float> readGltfFloats(const tinygltf::Model& gltf, int accessorIndex, std::size_t width,
                                  NonFinite nonFinite = NonFinite::Refuse);

/// Reads one of the attributes of a primitive or of a morph target. The result is empty if there is no such attribute.
std::vector<float> readGltfVertexAttribute(const tinygltf::Model& gltf, const std::map<std::string, int>& attributes,
                                           const std::string& name, std::size_t width, std::size_t vertexCount,
                                           NonFinite nonFinite = NonFinite::Refuse);

std::vector<std::uint32_t> readGltfIndices(const tinygltf::Model& gltf, int accessorIndex);

}  // namespace kiln::formats
