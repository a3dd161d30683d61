#include "cache/stored_value.h"

#include <cstring>

namespace kiln {
namespace {

enum class StoredValueKind : std::uint8_t { Terrain = 0, Volume = 1 };

void writeStoredLayers(runtime::ByteWriter& writer, const Attributes& layers) {
    writer.write<std::uint32_t>(static_cast<std::uint32_t>(layers.columns.size()));
    for (const auto& [name, column] : layers.columns) {
        writer.text(name);
        writer.write<Type>(column.type);
        for (std::size_t component = 0; component < column.width(); ++component) {
            writer.append(std::as_bytes(column.components[component].span()));
        }
    }
}

Attributes readStoredLayers(runtime::ByteReader& reader, std::size_t rowCount) {
    const std::size_t componentBytes = rowCount * sizeof(std::uint32_t);
    const auto layerCount = reader.read<std::uint32_t>();

    Attributes layers{.size = rowCount};
    for (std::uint32_t layer = 0; layer < layerCount; ++layer) {
        const std::string name = reader.text();
        const auto type = reader.read<Type>();
        runtime::expectIntact(type <= Type::Bool, "a stored value has an unknown type");

        Column& column = layers.columns[name];
        column = Column::make(type, rowCount);
        for (std::size_t component = 0; component < column.width(); ++component) {
            const runtime::ByteSpan words = reader.take(componentBytes);
            std::memcpy(column.editFloats(component), words.data(), componentBytes);
        }
    }
    return layers;
}

void writeStoredVolume(runtime::ByteWriter& writer, const Volume& volume) {
    writer.write<float>(volume.cell);
    writer.write<vec3>(volume.origin);
    writer.write<std::uint32_t>(static_cast<std::uint32_t>(volume.bricks.size()));
    writer.append(std::as_bytes(std::span(volume.bricks)));
    writeStoredLayers(writer, volume.layers);
}

Volume readStoredVolume(runtime::ByteReader& reader) {
    const auto cell = reader.read<float>();
    const auto origin = reader.read<vec3>();

    // The count may be damaged, so no memory is reserved for it in advance.
    const auto brickCount = reader.read<std::uint32_t>();
    std::vector<ivec3> bricks;
    while (bricks.size() < brickCount) {
        bricks.push_back(reader.read<ivec3>());
    }

    Attributes layers = readStoredLayers(reader, bricks.size() * brickCells);
    return Volume(cell, origin, std::move(bricks), std::move(layers));
}

void writeStoredTerrain(runtime::ByteWriter& writer, const Terrain& terrain) {
    writer.write<std::uint32_t>(static_cast<std::uint32_t>(terrain.columns));
    writer.write<std::uint32_t>(static_cast<std::uint32_t>(terrain.rows));
    writer.write<std::uint32_t>(static_cast<std::uint32_t>(terrain.margin));
    writer.write<double>(terrain.cell);
    writeStoredLayers(writer, terrain.layers);
}

Terrain readStoredTerrain(runtime::ByteReader& reader) {
    Terrain terrain;
    terrain.columns = reader.read<std::uint32_t>();
    terrain.rows = reader.read<std::uint32_t>();
    terrain.margin = reader.read<std::uint32_t>();
    terrain.cell = reader.read<double>();
    terrain.layers = readStoredLayers(reader, terrain.columns * terrain.rows);
    return terrain;
}

}  // namespace

runtime::ByteWriter encodeValue(const Value& value) {
    runtime::ByteWriter writer;
    writer.append(runtime::bytesOf(storedValueHeader));
    if (const VolumePtr volume = value.volume()) {
        writer.write<StoredValueKind>(StoredValueKind::Volume);
        writeStoredVolume(writer, *volume);
    } else {
        writer.write<StoredValueKind>(StoredValueKind::Terrain);
        writeStoredTerrain(writer, *value.terrain());
    }
    return writer;
}

Value decodeValue(runtime::ByteSpan bytes) {
    runtime::ByteReader reader(bytes);
    const std::string_view header = runtime::textOf(reader.take(storedValueHeader.size()));
    runtime::expectIntact(header == storedValueHeader, "a stored value has an unknown format");

    const auto kind = reader.read<StoredValueKind>();
    if (kind == StoredValueKind::Volume) {
        return readStoredVolume(reader);
    }
    return readStoredTerrain(reader);
}

void recordFrame(ObjectWriter& recording, const Value& value) {
    const runtime::ByteWriter encoded = encodeValue(value);
    const std::uint64_t size = encoded.bytes().size();
    recording.write(std::as_bytes(std::span(&size, 1)));
    recording.write(encoded.bytes());
}

std::vector<runtime::ByteSpan> framesIn(runtime::ByteSpan recording) {
    std::vector<runtime::ByteSpan> frames;
    runtime::ByteReader reader(recording);
    while (!reader.isDone()) {
        const auto size = reader.read<std::uint64_t>();
        frames.push_back(reader.take(size));
    }
    return frames;
}

}  // namespace kiln
