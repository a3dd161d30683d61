#include "gltf/cooked_glb.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "gltf/glb_writer.h"

namespace kiln::formats {
namespace {

using nlohmann::json;

bool exceedsUnitRange(const ColumnView& column, std::size_t rows) {
    for (std::size_t component = 0; component < componentCount(column.type); ++component) {
        const ComponentRange range = rangeOfComponent(column.floats(component), rows);
        if (range.low < 0 || range.high > 1) {
            return true;
        }
    }
    return false;
}

/// glTF's name for a column. The name is empty if glTF has no accessor for the column, and only the loader reads it.
std::string gltfAttributeName(const ColumnView& column, std::span<const std::string> texcoords) {
    const auto uvSet = std::ranges::find(texcoords, column.name);
    if (uvSet != texcoords.end()) {
        return "TEXCOORD_" + std::to_string(uvSet - texcoords.begin());
    }
    static const std::map<std::string, std::string> standardNames{
        {"position", "POSITION"}, {"normal", "NORMAL"}, {"color", "COLOR_0"}};
    if (standardNames.contains(column.name)) {
        return standardNames.at(column.name);
    }
    if (column.name == "tangent" && column.type == ColumnType::Vec4) {
        return "TANGENT";
    }
    if (holdsFloats(column.type)) {
        return customGltfAttributeName(column.name);
    }
    return "";
}

/// One instance's value in a column. The result is empty if there is no such column, which leaves glTF's default.
std::vector<double> instanceValue(const TableView& instances, std::string_view name, std::size_t row) {
    const ColumnView* column = instances.find(name);
    if (column == nullptr) {
        return {};
    }

    std::vector<double> value(componentCount(column->type));
    for (std::size_t component = 0; component < value.size(); ++component) {
        value[component] = column->floats(component)[row];
    }
    return value;
}

/// The result is empty if the quaternion has no length, which leaves glTF's default.
std::vector<double> normaliseGltfRotation(std::vector<double> quaternion) {
    double squaredLength = 0;
    for (const double component : quaternion) {
        squaredLength += component * component;
    }
    const bool hasLength = squaredLength > 0;
    if (!hasLength) {
        return {};
    }

    const double length = std::sqrt(squaredLength);
    for (double& component : quaternion) {
        component /= length;
    }
    return quaternion;
}

void setUnlessEmpty(json& node, const char* key, const std::vector<double>& values) {
    if (!values.empty()) {
        node[key] = values;
    }
}

/// Describes a model to the GLB writer, and notes where each column lands, so that the loader needs no glTF.
class CookedModelLayout {
public:
    CookedModelLayout(const GlbModel& source, GlbWriter& writer) : source_(&source), writer_(&writer) {
        for (const ShapeView& shape : source.shapes) {
            addShape(shape);
        }
        addScene();
    }

    const runtime::ModelLayout& layout() const { return layout_; }

private:
    /// Adds the accessor of a column that is already in the chunk at `stored`.
    std::size_t addAttribute(const ColumnView& column, std::size_t rows, BinaryChunk::Range stored) {
        GltfAccessor accessor;
        accessor.width = componentCount(column.type);
        accessor.count = rows;

        if (column.name == "position") {
            for (std::size_t component = 0; component < accessor.width; ++component) {
                const ComponentRange range = rangeOfComponent(column.floats(component), rows);
                accessor.min.push_back(range.low);
                accessor.max.push_back(range.high);
            }
        }

        // glTF allows no colour outside [0, 1], so it gets a clamped copy and the loader keeps the true one.
        BinaryChunk::Range viewed = stored;
        if (column.name == "color" && exceedsUnitRange(column, rows)) {
            viewed = writer_->chunk().addColumn(column, rows, BinaryChunk::Clamp::ToUnit);
        }
        accessor.view = writer_->addView(viewed, {.target = GltfViewTarget::Vertices});
        return writer_->addAccessor(accessor);
    }

    /// Returns an object that gives the accessor of each glTF attribute.
    json addVertices(const TableView& vertices, runtime::StoredTable& stored) {
        json attributes;
        stored.rows = static_cast<std::uint32_t>(vertices.rows);
        for (const ColumnView& column : vertices.columns) {
            const BinaryChunk::Range range = writer_->chunk().addColumn(column, vertices.rows);
            stored.columns.push_back({column.name, column.type, range.offset});

            const std::string attributeName = gltfAttributeName(column, source_->texcoords);
            if (!attributeName.empty()) {
                attributes[attributeName] = addAttribute(column, vertices.rows, range);
            }
        }
        return attributes;
    }

    /// Returns an accessor for the indices that still lacks the offset and count of a part.
    GltfAccessor addIndices(const ShapeView& shape, runtime::StoredShape& stored) {
        GltfAccessor accessor;
        BinaryChunk::Range range;
        if (allowsShortIndices(shape.vertices.rows)) {
            range = writer_->chunk().addShortIndices(shape.indices);
            stored.indexSize = sizeof(std::uint16_t);
            accessor.component = GltfComponent::UnsignedShort;
        } else {
            range = writer_->chunk().addBytes(std::as_bytes(shape.indices));
            stored.indexSize = sizeof(std::uint32_t);
            accessor.component = GltfComponent::UnsignedInt;
        }

        stored.indexOffset = range.offset;
        accessor.view = writer_->addView(range, {.target = GltfViewTarget::Indices});
        return accessor;
    }

    std::size_t addMesh(const ShapeView& shape, runtime::StoredShape& stored) {
        json primitive;
        primitive["mode"] = gltfTrianglesMode;
        primitive["attributes"] = addVertices(shape.vertices, stored.vertices);
        GltfAccessor indices = addIndices(shape, stored);
        stored.parts = shape.parts;

        json mesh;
        for (const runtime::Part& part : shape.parts) {
            indices.byteOffset = std::size_t{part.firstIndex} * stored.indexSize;
            indices.count = part.indexCount;
            primitive["indices"] = writer_->addAccessor(indices);
            primitive["material"] = writer_->findOrAddMaterial(part.material);
            mesh["primitives"].push_back(primitive);
        }
        return writer_->add("meshes", std::move(mesh));
    }

    /// The columns of instances are stored for the loader alone. glTF readers get a node for each instance.
    void addInstances(const ShapeView& shape, runtime::StoredShape& stored) {
        stored.instances.rows = static_cast<std::uint32_t>(shape.instances.rows);
        for (const ColumnView& column : shape.instances.columns) {
            const BinaryChunk::Range range = writer_->chunk().addColumn(column, shape.instances.rows);
            stored.instances.columns.push_back({column.name, column.type, range.offset});
            if (layout_.empty()) {
                rootInstanceRanges_[column.name] = range;
            }
        }

        const BinaryChunk::Range shapeIndices = writer_->chunk().addBytes(std::as_bytes(shape.instanceShapes));
        stored.instanceShapesOffset = shapeIndices.offset;
    }

    void addShape(const ShapeView& shape) {
        runtime::StoredShape stored;
        std::optional<std::size_t> mesh;
        if (!shape.indices.empty()) {
            mesh = addMesh(shape, stored);
        }
        addInstances(shape, stored);

        meshOfShape_.push_back(mesh);
        layout_.push_back(std::move(stored));
    }

    /// How many instances from `firstRow` on go into one batch. It is 0 if that instance needs a node of its own.
    std::size_t rowsOfBatch(std::size_t shapeIndex, std::size_t firstRow) const {
        const std::span<const std::uint32_t> shapes = source_->shapes[shapeIndex].instanceShapes;
        const std::uint32_t inner = shapes[firstRow];
        const bool isOneMesh = meshOfShape_[inner] && source_->shapes[inner].instances.rows == 0;
        if (!source_->batchesInstances || shapeIndex != 0 || !isOneMesh) {
            return 0;
        }
        std::size_t end = firstRow;
        while (end < shapes.size() && shapes[end] == inner) {
            ++end;
        }
        return end - firstRow;
    }

    /// The batch reads the very columns that the loader does.
    std::size_t addBatch(std::size_t firstRow, std::size_t rows) {
        static const std::map<std::string, std::string> attributeOfColumn{
            {"position", "TRANSLATION"}, {"rotation", "ROTATION"}, {"scale", "SCALE"}, {"color", "_COLOR_0"}};
        const ShapeView& root = source_->shapes[0];
        json node;
        node["mesh"] = meshOfShape_[root.instanceShapes[firstRow]].value();
        json& attributes = writer_->requiredExtension(node, "EXT_mesh_gpu_instancing")["attributes"];
        for (const ColumnView& column : root.instances.columns) {
            if (attributeOfColumn.contains(column.name)) {
                GltfAccessor accessor{.width = componentCount(column.type), .count = rows};
                accessor.byteOffset = firstRow * accessor.width * sizeof(float);
                accessor.view = writer_->addView(rootInstanceRanges_.at(column.name), {});
                attributes[attributeOfColumn.at(column.name)] = writer_->addAccessor(accessor);
            }
        }
        return writer_->add("nodes", std::move(node));
    }

    /// Adds a node that shows a shape, with a child for each of the shape's instances.
    std::size_t addNode(json node, std::size_t shapeIndex) {
        const ShapeView& shape = source_->shapes[shapeIndex];
        if (const std::optional<std::size_t> mesh = meshOfShape_[shapeIndex]) {
            node["mesh"] = *mesh;
        }
        const std::size_t nodeIndex = writer_->add("nodes", std::move(node));

        json children;
        for (std::size_t row = 0; row < shape.instances.rows; ++row) {
            if (const std::size_t batchRows = rowsOfBatch(shapeIndex, row); batchRows > 0) {
                children.push_back(addBatch(row, batchRows));
                row += batchRows - 1;
                continue;
            }
            json child = json::object();
            setUnlessEmpty(child, "translation", instanceValue(shape.instances, "position", row));
            setUnlessEmpty(child, "rotation", normaliseGltfRotation(instanceValue(shape.instances, "rotation", row)));
            setUnlessEmpty(child, "scale", instanceValue(shape.instances, "scale", row));
            children.push_back(addNode(std::move(child), shape.instanceShapes[row]));
        }
        if (!children.empty()) {
            writer_->document()["nodes"][nodeIndex]["children"] = std::move(children);
        }
        return nodeIndex;
    }

    void addScene() {
        json root = json::object();
        if (!source_->name.empty()) {
            root["name"] = source_->name;
        }
        if (source_->origin != std::array<double, 3>{}) {
            root["translation"] = source_->origin;
        }

        json scene;
        scene["nodes"].push_back(addNode(std::move(root), /*shapeIndex=*/0));
        writer_->document()["scene"] = writer_->add("scenes", std::move(scene));
    }

    const GlbModel* source_;
    GlbWriter* writer_;
    runtime::ModelLayout layout_;
    std::vector<std::optional<std::size_t>> meshOfShape_;
    std::map<std::string, BinaryChunk::Range> rootInstanceRanges_;
};

}  // namespace

std::string customGltfAttributeName(const std::string& columnName) {
    std::string name = "_" + columnName;
    for (char& letter : name) {
        if (letter >= 'a' && letter <= 'z') {
            letter = static_cast<char>(letter - 'a' + 'A');
        }
    }
    return name;
}

runtime::ModelLayout writeGlb(const GlbModel& model, const Sink& sink) {
    GlbWriter writer(model.materials, model.texture);
    if (model.sharesTextures) {
        writer.nameImagesIn(sharedTextureFolder);
    }
    writer.chunk().useThreads(model.forEach);
    const CookedModelLayout described(model, writer);
    writer.write(sink);
    return described.layout();
}

std::string glbCodec() { return "glb 1 tinygltf " KILN_TINYGLTF_VERSION; }

}  // namespace kiln::formats
