// The chunks of a MagicaVoxel file, parsed but with its scene graph not yet applied.
//
//   file    "VOX ", i32 version, and one MAIN chunk whose children are all the other chunks
//   chunk   four letters, u32 size of its content, u32 size of its children, the content, the children
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vox/vox_reader.h"

namespace kiln::formats {

constexpr std::string_view voxMagic = "VOX ";

/// A stored voxel is four bytes: x, y, z and its palette slot.
constexpr std::size_t voxVoxelBytes = 4;

using VoxDictionary = std::map<std::string, std::string>;
using VoxPalette = std::array<VoxColor, 256>;

struct VoxModel {
    runtime::Cell size{};
    std::span<const std::byte> voxels;  ///< These bytes point into the file.
};

/// A transform, group or shape of the scene graph. A keyframe holds from its frame until the next one.
struct VoxNode {
    bool isHidden = false;
    std::int32_t layer = -1;
    std::vector<std::int32_t> children;
    std::map<std::int32_t, VoxDictionary> transformByFrame;
    std::map<std::int32_t, std::int32_t> modelByFrame;
};

struct VoxFile {
    std::vector<VoxModel> models;
    std::map<std::int32_t, VoxNode> nodes;  ///< The nodes by their ids. The root is node 0.
    std::set<std::int32_t> hiddenLayers;
    std::int32_t lastFrame = 0;
    VoxPalette palette{};
};

/// A file without a scene graph gets one in which each model is a frame. Throws FormatError.
VoxFile parseVoxFile(std::span<const std::byte> bytes);

/// Reads one of the numbers, separated by spaces, in a dictionary's value, and drops its fraction. Returns `fallback`
/// if there is no such number. Throws FormatError if it is out of range.
std::int32_t voxInteger(const VoxDictionary& entries, const std::string& key, std::int32_t fallback = 0,
                        std::size_t position = 0);

}  // namespace kiln::formats
