#include "vox/vox_writer.h"

#include <charconv>

#include "runtime/bytes.h"

namespace kiln::formats {
namespace {

using runtime::ByteWriter;
using runtime::Cell;
using Dictionary = std::map<std::string, std::string>;

constexpr std::int32_t side = 256;

template <class Field>
void put(ByteWriter& writer, const Field& field) {
    if constexpr (std::is_same_v<Field, Dictionary>) {
        put(writer, field.size());
        for (const auto& [key, value] : field) {
            writer.text(key);
            writer.text(value);
        }
    } else if constexpr (std::is_same_v<Field, ByteWriter>) {
        writer.append(field.bytes());
    } else if constexpr (std::is_integral_v<Field>) {
        writer.write<std::int32_t>(static_cast<std::int32_t>(field));
    } else {
        writer.write<Field>(field);
    }
}

template <class... Fields>
void addChunk(ByteWriter& file, std::string_view kind, const Fields&... fields) {
    ByteWriter content;
    (put(content, fields), ...);
    file.append(runtime::bytesOf(kind));
    put(file, content.bytes().size());
    put(file, 0);
    put(file, content);
}

void addPalette(ByteWriter& file, const std::array<VoxColor, 256>& palette) {
    ByteWriter colors;
    for (std::size_t slot = 1; slot <= palette.size(); ++slot) {
        put(colors, palette[slot % palette.size()].srgb);
    }
    addChunk(file, "RGBA", colors);
    for (std::size_t slot = 1; slot < palette.size(); ++slot) {
        if (const float glow = palette[slot].glow; glow > 0) {
            const auto printed = [](float number) {
                std::array<char, 32> text{};
                return std::string(text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr);
            };
            addChunk(file, "MATL", slot,
                     Dictionary{{"_type", "_emit"},
                                {"_emit", printed(std::min(glow, 1.0F))},
                                {"_flux", printed(std::max(glow - 1, 0.0F))}});
        }
    }
}

}  // namespace

std::string writeVox(const Cell& size, std::size_t frames,
                     const std::function<std::vector<runtime::Voxel>(std::size_t)>& voxelsAt,
                     const std::array<VoxColor, 256>& palette) {
    const Cell whole{size[0], size[2], size[1]};
    const Cell counts{(whole[0] + side - 1) / side, (whole[1] + side - 1) / side, (whole[2] + side - 1) / side};
    const std::size_t tiles = runtime::cellCount(counts);
    const auto cornerOf = [&](std::size_t tile) {
        const auto at = static_cast<std::int32_t>(tile);
        return Cell{at % counts[0] * side, at / counts[0] % counts[1] * side, at / counts[0] / counts[1] * side};
    };
    const auto sizeOf = [&](std::size_t tile) {
        const Cell corner = cornerOf(tile);
        return Cell{std::min(whole[0] - corner[0], side), std::min(whole[1] - corner[1], side),
                    std::min(whole[2] - corner[2], side)};
    };
    ByteWriter chunks;
    for (std::size_t frame = 0; frame < frames; ++frame) {
        std::vector<ByteWriter> models(tiles);
        for (const auto& [cell, slot] : voxelsAt(frame)) {
            const Cell turned{cell[0], size[2] - 1 - cell[2], cell[1]};
            const auto within = [&](std::size_t axis) { return static_cast<std::uint8_t>(turned[axis]); };
            put(models.at(runtime::indexIn(counts, {turned[0] / side, turned[1] / side, turned[2] / side})),
                std::array{within(0), within(1), within(2), slot});
        }
        for (std::size_t tile = 0; tile < tiles; ++tile) {
            addChunk(chunks, "SIZE", sizeOf(tile));
            addChunk(chunks, "XYZI", models[tile].bytes().size() / 4, models[tile]);
        }
    }
    ByteWriter children;
    for (std::size_t tile = 0; tile < tiles; ++tile) {
        put(children, 2 + 2 * tile);
    }
    addChunk(chunks, "nTRN", 0, Dictionary(), 1, -1, -1, 1, Dictionary());
    addChunk(chunks, "nGRP", 1, Dictionary(), tiles, children);
    for (std::size_t tile = 0; tile < tiles; ++tile) {
        const auto middle = [&](std::size_t axis) {
            return std::to_string(cornerOf(tile)[axis] + sizeOf(tile)[axis] / 2 - (axis < 2 ? whole[axis] / 2 : 0));
        };
        addChunk(chunks, "nTRN", 2 + 2 * tile, Dictionary(), 3 + 2 * tile, -1, 0, 1,
                 Dictionary{{"_t", middle(0) + " " + middle(1) + " " + middle(2)}});
        ByteWriter keys;
        for (std::size_t frame = 0; frame < frames; ++frame) {
            put(keys, frame * tiles + tile);
            put(keys, frames > 1 ? Dictionary{{"_f", std::to_string(frame)}} : Dictionary());
        }
        addChunk(chunks, "nSHP", 3 + 2 * tile, Dictionary(), frames, keys);
    }
    addPalette(chunks, palette);
    ByteWriter file;
    file.append(runtime::bytesOf("VOX "));
    put(file, 150);
    file.append(runtime::bytesOf("MAIN"));
    put(file, 0);
    put(file, chunks.bytes().size());
    put(file, chunks);
    return std::string(runtime::textOf(file.bytes()));
}

}  // namespace kiln::formats
