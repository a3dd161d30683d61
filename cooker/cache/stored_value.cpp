#include "cache/stored_value.h"

namespace kiln {
namespace {

void writeLayers(runtime::ByteWriter& writer, const Attributes& layers) {
    writer.write<std::uint32_t>(static_cast<std::uint32_t>(layers.columns.size()));
    for (const auto& [name, column] : layers.columns) {
        writer.text(name);
        writer.write<Type>(column.type);
        std::for_each_n(column.components.begin(), column.width(),
                        [&](const Words& words) { writer.append(std::as_bytes(words.span())); });
    }
}

Attributes readLayers(runtime::ByteReader& reader, std::size_t size) {
    Attributes layers{size, {}};
    for (auto count = reader.read<std::uint32_t>(); count > 0; --count) {
        Column& column = layers.columns[reader.text()];
        const auto type = reader.read<Type>();
        runtime::expectIntact(type <= Type::Bool, "a stored value has an unknown type");
        column = Column::make(type, size);
        for (std::size_t component = 0; component < column.width(); ++component) {
            std::memcpy(column.editFloats(component), reader.take(size * 4).data(), size * 4);
        }
    }
    return layers;
}

}  // namespace

runtime::ByteWriter encodeValue(const Value& value) {
    runtime::ByteWriter writer;
    writer.append(runtime::bytesOf(storedValueHeader));
    writer.write<std::uint8_t>(value.volume() ? 1 : 0);
    if (const VolumePtr volume = value.volume()) {
        writer.write<float>(volume->cell);
        writer.write<vec3>(volume->origin);
        writer.write<std::uint32_t>(static_cast<std::uint32_t>(volume->bricks.size()));
        writer.append(std::as_bytes(std::span(volume->bricks)));
        writeLayers(writer, volume->layers);
        return writer;
    }
    const Terrain& terrain = *value.terrain();
    for (const std::size_t count : {terrain.columns, terrain.rows, terrain.margin}) {
        writer.write<std::uint32_t>(static_cast<std::uint32_t>(count));
    }
    writer.write<double>(terrain.cell);
    writeLayers(writer, terrain.layers);
    return writer;
}

Value decodeValue(runtime::ByteSpan bytes) {
    runtime::ByteReader reader(bytes);
    runtime::expectIntact(runtime::textOf(reader.take(storedValueHeader.size())) == storedValueHeader,
                          "a stored value has an unknown format");
    if (reader.read<std::uint8_t>() == 1) {
        const auto cell = reader.read<float>();
        const auto origin = reader.read<vec3>();
        std::vector<ivec3> bricks;
        for (auto count = reader.read<std::uint32_t>(); count > 0; --count) {
            bricks.push_back(reader.read<ivec3>());
        }
        return Volume(cell, origin, bricks, readLayers(reader, bricks.size() * brickCells));
    }
    Terrain terrain{.columns = reader.read<std::uint32_t>(), .rows = reader.read<std::uint32_t>()};
    terrain.margin = reader.read<std::uint32_t>();
    terrain.cell = reader.read<double>();
    terrain.layers = readLayers(reader, terrain.columns * terrain.rows);
    return terrain;
}

void recordFrame(ObjectWriter& recording, const Value& value) {
    const runtime::ByteWriter encoded = encodeValue(value);
    const std::uint64_t size = encoded.bytes().size();
    recording.write(std::as_bytes(std::span(&size, 1)));
    recording.write(encoded.bytes());
}

std::vector<runtime::ByteSpan> framesIn(runtime::ByteSpan recording) {
    std::vector<runtime::ByteSpan> frames;
    for (runtime::ByteReader reader(recording); !reader.isDone();) {
        frames.push_back(reader.take(reader.read<std::uint64_t>()));
    }
    return frames;
}

}  // namespace kiln
