#include "cache/stored_value.h"

namespace kiln {
namespace {

constexpr std::string_view header("KVAL\1\0\0\0", 8);

}  // namespace

runtime::ByteWriter encodeValue(const Value& value) {
    const Terrain& terrain = *value.terrain();
    runtime::ByteWriter writer;
    writer.append(runtime::bytesOf(header));
    for (const std::size_t count : {terrain.columns, terrain.rows, terrain.margin}) {
        writer.write<std::uint32_t>(static_cast<std::uint32_t>(count));
    }
    writer.write<double>(terrain.cell);
    writer.write<std::uint32_t>(static_cast<std::uint32_t>(terrain.layers.columns.size()));
    for (const auto& [name, column] : terrain.layers.columns) {
        writer.text(name);
        writer.write<Type>(column.type);
        std::for_each_n(column.components.begin(), column.width(),
                        [&](const Words& words) { writer.append(std::as_bytes(words.span())); });
    }
    return writer;
}

Value decodeValue(runtime::ByteSpan bytes) {
    runtime::ByteReader reader(bytes);
    runtime::expectIntact(runtime::textOf(reader.take(header.size())) == header,
                          "a stored value has an unknown format");
    Terrain terrain{.columns = reader.read<std::uint32_t>(), .rows = reader.read<std::uint32_t>()};
    terrain.margin = reader.read<std::uint32_t>();
    terrain.cell = reader.read<double>();
    const std::size_t size = terrain.layers.size = terrain.columns * terrain.rows;
    for (auto layers = reader.read<std::uint32_t>(); layers > 0; --layers) {
        Column& column = terrain.layers.columns[reader.text()];
        column = Column::make(reader.read<Type>(), size);
        for (std::size_t component = 0; component < column.width(); ++component) {
            std::memcpy(column.editFloats(component), reader.take(size * 4).data(), size * 4);
        }
    }
    return terrain;
}

}  // namespace kiln
