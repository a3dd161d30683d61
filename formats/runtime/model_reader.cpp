#include "model_reader.h"

#include <algorithm>

#include "bytes.h"

namespace kiln::runtime {
namespace {

ByteSpan binaryChunk(ByteSpan glb) {
    ByteReader reader(glb);
    expectIntact(textOf(reader.take(4)) == "glTF", "it is not a GLB file");
    reader.take(8);
    const std::size_t jsonSize = reader.read<std::uint32_t>();
    expectIntact(jsonSize % 4 == 0, "its chunks are not aligned");
    const std::size_t start = 12 + 8 + jsonSize + 8;
    return start < glb.size() ? glb.subspan(start) : ByteSpan();
}

ByteSpan alignedSlice(ByteSpan chunk, std::uint64_t offset, std::uint64_t size) {
    expectIntact(offset % 4 == 0, "a stream is not aligned");
    return slice(chunk, offset, size);
}

Table readTable(ByteSpan chunk, const StoredTable& stored) {
    Table table{stored.rows, {}};
    for (const StoredColumn& column : stored.columns) {
        const std::size_t size = table.rows * componentCount(column.type) * 4;
        table.columns.push_back({column.name, column.type, alignedSlice(chunk, column.offset, size)});
    }
    return table;
}

}  // namespace

Frame readModel(const FileBytes& glb, const ModelLayout& layout) {
    const ByteSpan chunk = binaryChunk(glb.bytes);
    Frame frame{{}, {}, glb.storage};
    for (const StoredShape& stored : layout) {
        expectIntact(stored.indexSize == 2 || stored.indexSize == 4, "its indices have an unknown size");
        std::size_t indexCount = 0;
        for (const Part& part : stored.parts) {
            indexCount += part.indexCount;
        }
        Shape& shape = frame.shapes.emplace_back();
        shape.mesh = {readTable(chunk, stored.vertices),
                      alignedSlice(chunk, stored.indexOffset, indexCount * stored.indexSize), stored.indexSize,
                      stored.parts};
        shape.instances = readTable(chunk, stored.instances);
        shape.instanceShapes =
            Column{{}, ColumnType::Int, alignedSlice(chunk, stored.instanceShapesOffset, shape.instances.rows * 4)}
                .ints();
    }
    return frame;
}

void checkReferences(const Frame& frame, std::size_t materialCount) {
    for (std::size_t index = 0; index < frame.shapes.size(); ++index) {
        const Shape& shape = frame.shapes[index];
        const Mesh& mesh = shape.mesh;
        std::uint32_t largest = 0;
        for (std::size_t at = 0; at < mesh.indexCount(); ++at) {
            largest = std::max(largest, mesh.index(at));
        }
        expectIntact(mesh.indexCount() == 0 || largest < mesh.vertices.floats("position").size() / 3,
                     "an index is out of range");
        for (const Part& part : mesh.parts) {
            expectIntact(
                part.material < materialCount && std::size_t{part.firstIndex} + part.indexCount <= mesh.indexCount(),
                "a part is out of range");
        }
        const auto isLaterShape = [&](std::size_t other) { return other > index && other < frame.shapes.size(); };
        expectIntact(shape.instanceShapes.size() == shape.instances.rows &&
                         std::ranges::all_of(shape.instanceShapes, isLaterShape),
                     "an instance is of no shape");
    }
}

}  // namespace kiln::runtime
