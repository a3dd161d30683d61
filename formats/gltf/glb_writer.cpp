#include "gltf/glb_writer.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "gltf/binary_chunk.h"
#include "gltf/writing.h"
#include "runtime/bytes.h"

namespace kiln::formats {
namespace {

std::pair<float, float> rangeOf(const float* values, std::size_t count) {
    // Eight running values, so that the loop vectorises.
    std::array<float, 8> low{};
    low.fill(values[0]);
    std::array<float, 8> high = low;
    std::size_t row = 0;
    for (; row + 8 <= count; row += 8) {
        for (std::size_t lane = 0; lane < 8; ++lane) {
            low[lane] = std::min(low[lane], values[row + lane]);
            high[lane] = std::max(high[lane], values[row + lane]);
        }
    }
    for (; row < count; ++row) {
        low[0] = std::min(low[0], values[row]);
        high[0] = std::max(high[0], values[row]);
    }
    return {std::ranges::min(low), std::ranges::max(high)};
}

/// glTF's name for a column, or nothing where glTF has no accessor for it and only the loader will read it.
std::string semanticOf(const ColumnView& column) {
    static const std::map<std::string, std::string> standard{
        {"position", "POSITION"}, {"normal", "NORMAL"}, {"uv", "TEXCOORD_0"}, {"color", "COLOR_0"}};
    if (standard.contains(column.name)) {
        return standard.at(column.name);
    }
    if (column.name == "tangent" && column.type == ColumnType::Vec4) {
        return "TANGENT";
    }
    std::string custom = "_" + column.name;
    std::ranges::transform(custom, custom.begin(), [](char letter) {
        return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 32) : letter;
    });
    return holdsFloats(column.type) ? custom : "";
}

std::vector<double> rowOf(const ColumnView* column, std::size_t row) {
    std::vector<double> values;
    for (std::size_t component = 0; column != nullptr && component < componentCount(column->type); ++component) {
        values.push_back(column->floats(component)[row]);
    }
    return values;
}

std::vector<double> unitQuaternion(std::vector<double> turn) {
    double squared = 0;
    for (const double component : turn) {
        squared += component * component;
    }
    for (double& component : turn) {
        component /= std::sqrt(squared);
    }
    return squared > 0 ? turn : std::vector<double>();
}

class GlbBuilder {
public:
    explicit GlbBuilder(const GlbModel& source) : source_(&source) {
        gltf_.asset.version = "2.0";
        gltf_.asset.generator = "Kiln";
        for (const ShapeView& shape : source.shapes) {
            addShape(shape);
        }
        tinygltf::Node root;
        root.name = source.name;
        if (source.origin != std::array<double, 3>{}) {
            root.translation.assign(source.origin.begin(), source.origin.end());
        }
        gltf_.scenes.emplace_back().nodes = {addNode(std::move(root), 0)};
        gltf_.defaultScene = 0;
    }

    runtime::ModelLayout write(const Sink& sink) {
        sink(runtime::bytesOf(glbFront(json(), chunk_.size())));
        chunk_.write(sink);
        return layout_;
    }

private:
    std::string json() {
        std::string text = jsonOf(gltf_);
        // tinygltf can only describe a buffer that it holds, and this one is streamed.
        if (chunk_.size() > 0) {
            text.insert(text.size() - 1, R"(,"buffers":[{"byteLength":)" + std::to_string(chunk_.size()) + "}]");
        }
        return text;
    }

    int addView(BinaryChunk::Range range, int target) {
        tinygltf::BufferView view;
        view.buffer = 0;
        view.byteOffset = range.offset;
        view.byteLength = range.size;
        view.target = target;
        return append(gltf_.bufferViews, std::move(view));
    }

    int addAttribute(const ColumnView& column, std::size_t rows, BinaryChunk::Range range) {
        const std::size_t width = componentCount(column.type);
        tinygltf::Accessor accessor;
        accessor.componentType = TINYGLTF_COMPONENT_TYPE_FLOAT;
        accessor.type = width == 1 ? TINYGLTF_TYPE_SCALAR : static_cast<int>(width);
        accessor.count = rows;
        bool needsClamp = false;
        for (std::size_t component = 0; component < width; ++component) {
            if (column.name == "position") {
                const auto [low, high] = rangeOf(column.floats(component), rows);
                accessor.minValues.push_back(low);
                accessor.maxValues.push_back(high);
            } else if (column.name == "color") {
                const auto [low, high] = rangeOf(column.floats(component), rows);
                needsClamp = needsClamp || low < 0 || high > 1;
            }
        }
        // glTF allows no colour above 1, so it gets a clamped copy and the loader keeps the true one.
        accessor.bufferView =
            addView(needsClamp ? chunk_.addColumn(column, rows, true) : range, TINYGLTF_TARGET_ARRAY_BUFFER);
        return append(gltf_.accessors, std::move(accessor));
    }

    int addMesh(const ShapeView& shape, runtime::StoredShape& stored) {
        const std::size_t rows = shape.vertices.rows;
        tinygltf::Primitive primitive;
        primitive.mode = TINYGLTF_MODE_TRIANGLES;
        stored.vertices.rows = static_cast<std::uint32_t>(rows);
        for (const ColumnView& column : shape.vertices.columns) {
            const auto range = chunk_.addColumn(column, rows);
            stored.vertices.columns.push_back({column.name, column.type, range.offset});
            if (const std::string semantic = semanticOf(column); !semantic.empty()) {
                primitive.attributes[semantic] = addAttribute(column, rows, range);
            }
        }
        const bool narrow = rows <= 0xFFFF;  // Index 65535 would restart the primitive.
        const auto indices =
            narrow ? chunk_.addShortIndices(shape.indices) : chunk_.addBytes(std::as_bytes(shape.indices));
        stored.indexOffset = indices.offset;
        stored.indexSize = narrow ? 2 : 4;
        stored.parts = shape.parts;

        tinygltf::Accessor accessor;
        accessor.bufferView = addView(indices, TINYGLTF_TARGET_ELEMENT_ARRAY_BUFFER);
        accessor.componentType = narrow ? TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT : TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
        accessor.type = TINYGLTF_TYPE_SCALAR;
        tinygltf::Mesh mesh;
        for (const runtime::Part& part : shape.parts) {
            accessor.byteOffset = std::size_t{part.firstIndex} * stored.indexSize;
            accessor.count = part.indexCount;
            primitive.indices = append(gltf_.accessors, accessor);
            primitive.material = materials_.indexOf(part.material);
            mesh.primitives.push_back(primitive);
        }
        return append(gltf_.meshes, std::move(mesh));
    }

    void addShape(const ShapeView& shape) {
        runtime::StoredShape& stored = layout_.emplace_back();
        meshes_.push_back(shape.indices.empty() ? -1 : addMesh(shape, stored));
        stored.instances.rows = static_cast<std::uint32_t>(shape.instances.rows);
        for (const ColumnView& column : shape.instances.columns) {
            const auto range = chunk_.addColumn(column, shape.instances.rows);
            stored.instances.columns.push_back({column.name, column.type, range.offset});
        }
        stored.instanceShapesOffset = chunk_.addBytes(std::as_bytes(shape.instanceShapes)).offset;
    }

    int addNode(tinygltf::Node node, std::size_t shapeIndex) {
        const ShapeView& shape = source_->shapes[shapeIndex];
        node.mesh = meshes_[shapeIndex];
        const int index = append(gltf_.nodes, std::move(node));
        for (std::size_t row = 0; row < shape.instances.rows; ++row) {
            tinygltf::Node child;
            child.translation = rowOf(shape.instances.find("position"), row);
            child.rotation = unitQuaternion(rowOf(shape.instances.find("rotation"), row));
            child.scale = rowOf(shape.instances.find("scale"), row);
            const int childIndex = addNode(std::move(child), shape.instanceShapes[row]);
            gltf_.nodes[static_cast<std::size_t>(index)].children.push_back(childIndex);
        }
        return index;
    }

    const GlbModel* source_;
    tinygltf::Model gltf_;
    BinaryChunk chunk_;
    runtime::ModelLayout layout_;
    std::vector<int> meshes_;
    GltfMaterials materials_{gltf_, source_->materials, source_->texture,
                             [this](std::span<const std::byte> image) { return addView(chunk_.addBytes(image), 0); }};
};

}  // namespace

runtime::ModelLayout writeGlb(const GlbModel& model, const Sink& sink) { return GlbBuilder(model).write(sink); }

std::string glbCodec() { return "glb 1 tinygltf " KILN_TINYGLTF_VERSION; }

}  // namespace kiln::formats
