#include "export/movers.h"

#include "common/imported_model.h"
#include "ops/terrain/grid.h"
#include "ops/voxels/faces.h"
#include "runtime/checksum.h"
#include "values/loaded.h"

namespace kiln::exports {
namespace {

std::vector<MaterialRef> materialsOf(const runtime::Output& output) {
    std::vector<MaterialRef> materials;
    materials.reserve(output.materials.size());
    for (const runtime::Material& material : output.materials) {
        materials.push_back({material.name, "",
                             std::make_shared<const formats::ImportedMaterial>(
                                 formats::ImportedMaterial{material, {}, true, std::to_string(materials.size())})});
    }
    return materials;
}

Mesh meshIn(const runtime::Mesh& stored, const std::vector<MaterialRef>& materials) {
    Mesh mesh{attributesIn(stored.vertices), Indices(stored.indexCount()), materials,
              Array<std::uint16_t>(stored.indexCount() / 3)};
    std::generate_n(mesh.indices.edit(), mesh.indices.size(),
                    [&, at = std::size_t{0}]() mutable { return stored.index(at++); });
    for (const runtime::Part& part : stored.parts) {
        std::fill_n(mesh.triangleMaterials.edit() + part.firstIndex / 3, part.indexCount / 3,
                    static_cast<std::uint16_t>(part.material));
    }
    return mesh;
}

template <class T>
std::string hashOf(const Array<T>& array) {
    return runtime::fingerprint(std::as_bytes(array.span()));
}

std::string hashOf(const Attributes& vertices, std::initializer_list<const char*> names) {
    std::string hashes;
    for (const char* name : names) {
        for (std::size_t component = 0; vertices.has(name) && component < vertices.at(name).width(); ++component) {
            hashes += hashOf(vertices.at(name).components[component]);
        }
    }
    return hashes;
}

class MoverFinder {
public:
    void add(const Geometry& model, std::size_t frame) {
        constexpr double bytesForKey = 400;
        expectMemory(static_cast<double>(keys_) * bytesForKey + static_cast<double>(movers.size()) * 10 * bytesForKey);
        seen_.clear();
        visit(model, 0, Pose(), frame);
    }

    std::vector<Mover> movers{1};

private:
    void visit(const Geometry& shape, std::size_t mover, const Pose& pose, std::size_t frame) {
        ++keys_;
        movers[mover].poses[frame] = pose;
        if (shape.mesh && shape.mesh->triangleCount() > 0) {
            show(*shape.mesh, mover, frame);
        }
        if (!shape.instances) {
            return;
        }
        const Attributes& points = shape.instances->points;
        const Poses poses(points);
        const Column ids = points.get("id");
        const Column colors = points.get("color");
        for (std::size_t row = 0; row < points.size; ++row) {
            // A still may repeat an id.
            auto known = children_.emplace(std::pair(mover, ids.components[0][row]), movers.size()).first;
            if (known->second == movers.size() || movers[known->second].poses.contains(frame)) {
                movers[mover].children.push_back(known->second = movers.size());
                movers.push_back({mover, static_cast<std::int32_t>(ids.components[0][row]), view<4>(colors)[row]});
            }
            Pose inner = poses[row];
            inner.rotation = glm::length(inner.rotation) > 0 ? glm::normalize(inner.rotation) : noRotation;
            visit(*shape.instances->shapes[shape.instances->shapeIndices[row]], known->second, inner, frame);
        }
    }

    void show(const Mesh& mesh, std::size_t mover, std::size_t frame) {
        auto& [topology, shape, form] = seen_[&mesh];
        if (!form) {
            std::string fixed = hashOf(mesh.indices) + hashOf(mesh.triangleMaterials) +
                                hashOf(mesh.vertices, {"color"}) + std::to_string(mesh.vertices.size);
            std::ranges::for_each(mesh.materials, [&](const MaterialRef& material) { fixed += material.name; });
            topology = topologies_.emplace(fixed, topologies_.size()).first->second;
            shape = hashOf(mesh.vertices, {"position", "normal"});
            MeshPtr& shared = forms_[{topology, shape + hashOf(mesh.vertices, {"uv"})}];
            form = shared = shared ? shared : std::make_shared<const Mesh>(mesh);
        }
        std::vector<Piece>& pieces = movers[mover].pieces;
        const std::size_t place = pieces_.emplace(std::pair(mover, topology), pieces.size()).first->second;
        pieces.resize(std::max(pieces.size(), place + 1));
        Piece& piece = pieces[place];
        const std::size_t index =
            formsOfPieces_.emplace(std::tuple(mover, topology, shape), piece.forms.size()).first->second;
        piece.forms.insert(piece.forms.end(), index == piece.forms.size() ? 1 : 0, form);
        piece.shown[frame] = index;
    }

    std::map<std::pair<std::size_t, std::uint32_t>, std::size_t> children_;
    std::map<std::string, std::size_t> topologies_;
    std::map<std::pair<std::size_t, std::string>, MeshPtr> forms_;
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> pieces_;
    std::map<std::tuple<std::size_t, std::size_t, std::string>, std::size_t> formsOfPieces_;
    std::map<const Mesh*, std::tuple<std::size_t, std::string, MeshPtr>> seen_;  ///< In this frame.
    std::size_t keys_ = 0;
};

}  // namespace

Geometry modelAt(const Job& job, const runtime::Output& output, std::size_t frame, std::size_t level) {
    const runtime::FramePtr stored = job.frame(output, frame, level);
    if (output.kind == OutputKind::Voxels) {
        return meshOf(voxelsIn(output, *stored));
    }
    const std::vector<MaterialRef> materials = materialsOf(output);
    if (output.kind == OutputKind::Terrain) {
        Mesh mesh = meshOf(terrainIn(output, *stored));
        mesh.materials = materials;
        return mesh;
    }
    std::vector<GeometryPtr> shapes(stored->shapes.size());
    for (std::size_t index = shapes.size(); index-- > 0;) {
        const runtime::Shape& shape = stored->shapes[index];
        Geometry geometry = shape.mesh.indexCount() > 0 ? meshIn(shape.mesh, materials) : Geometry();
        if (shape.instances.rows > 0) {
            Instances& instances =
                geometry.instances.emplace(Instances{attributesIn(shape.instances), Indices(shape.instances.rows), {}});
            std::map<std::int32_t, std::uint32_t> used;
            std::ranges::transform(shape.instanceShapes, instances.shapeIndices.edit(), [&](std::int32_t inner) {
                const auto [known, isNew] = used.emplace(inner, instances.shapes.size());
                instances.shapes.insert(instances.shapes.end(), isNew ? 1 : 0, shapes[static_cast<std::size_t>(inner)]);
                return known->second;
            });
        }
        shapes[index] = std::make_shared<const Geometry>(std::move(geometry));
    }
    return shapes.empty() ? Geometry() : *shapes[0];
}

std::vector<Mover> moversOf(const Job& job, const runtime::Output& output, std::size_t level) {
    MoverFinder finder;
    for (std::size_t frame = 0; frame < output.frames; ++frame) {
        finder.add(modelAt(job, output, frame, level), frame);
    }
    return std::move(finder.movers);
}

Pose composed(const Pose& outer, const Pose& inner) {
    return {outer.affine().point(inner.translation),
            inner.rotation == noRotation ? outer.rotation
                                         : composeRotations(outer.rotation, reflected(inner.rotation, outer.scale)),
            outer.scale * inner.scale};
}

}  // namespace kiln::exports
