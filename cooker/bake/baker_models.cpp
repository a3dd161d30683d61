// Bakes models and their collision, as a GLB or a sequence for each level.
#include <fmt/core.h>

#include "bake/baker.h"
#include "bake/baker_shared.h"
#include "bake/content.h"
#include "bake/prepared_model.h"
#include "gltf/cooked_glb.h"
#include "math/parallel.h"
#include "ops/geo/instances.h"
#include "ops/geo/own_bakes.h"
#include "ops/mesh/faces.h"
#include "ops/mesh/import.h"
#include "ops/mesh/select.h"
#include "ops/uv/uv_quality.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

/// One shape of a model with only the attributes that are stored. Throws CookError if a model cannot hold the shape.
Geometry storedPartOfShape(Geometry shape, const BakeSettings& settings) {
    if (shape.points || shape.paths) {
        throw CookError("it mixes a model with points or paths", "give each its own output");
    }
    if (shape.mesh) {
        shape.mesh->vertices = keptVertexAttributes(shape.mesh->vertices, settings);
    }
    if (shape.instances) {
        Attributes& points = shape.instances->points;
        points = keptAttributes(points, settings, {"position", "rotation", "scale"});
        if (settings.timeline) {
            expectUniqueIds(points);
        }
    }
    return shape;
}

/// Throws CookError unless some mesh has each of the attributes, and all that have it have it as a vec2.
void expectUvSets(const Geometry& model, std::span<const std::string> texcoords) {
    for (const std::string& name : texcoords) {
        if (!geometryOffersAttribute(model, name)) {
            throw CookError(fmt::format("there is no attribute `{}` for `texcoords`", name),
                            "`uv.unwrap` writes the one that its `to` names");
        }
        for (const Geometry* shape : shapesIn(model)) {
            if (shape->mesh && shape->mesh->vertices.get(name, Type::Vec2).type != Type::Vec2) {
                throw CookError(fmt::format("`{}` is no vec2, so it cannot be one of the `texcoords`", name));
            }
        }
    }
}

void expectUvSetsOfTextures(std::span<const runtime::Material> materials, std::size_t setCount) {
    for (const runtime::Material& material : materials) {
        for (const runtime::TextureSampling& sampling : material.samplings) {
            if (sampling.uvSet >= setCount) {
                throw CookError(fmt::format("the material `{}` has a texture on TEXCOORD_{}, which the model lacks",
                                            material.name, sampling.uvSet),
                                fmt::format("list that set in the output's `texcoords`; an import calls it `{}`",
                                            importedUvSetName(sampling.uvSet)));
            }
        }
    }
}

void describeUvSets(const Geometry& model, const BakeSettings& settings, runtime::Output& output) {
    if (!settings.texcoords.empty()) {
        output.texcoords = settings.texcoords;
    }
    for (const auto& [attribute, size] : settings.atlasSizes) {
        if (std::optional<runtime::UvAtlas> atlas = measureUvAtlas(model, attribute, size)) {
            output.atlases.push_back(std::move(*atlas));
        }
    }
}

/// Leaves what physics needs: the finest triangles, their placements, and the sizes of shapes that `mesh.hull` fitted.
Geometry collisionShapesOf(const Value& value) {
    if ((value.contents() & graphs::holds::model) == 0) {
        throw CookError("its `collision` must be a model, not " + graphs::describeContents(value.contents()));
    }
    return mapShapes(withoutOwnCollisions(*value.geometry()), [](Geometry shape) {
        if (shape.mesh) {
            const Mesh finest = finestLevelOf(*shape.mesh);
            Mesh bare{.vertices = {.size = finest.vertices.size}, .indices = finest.topology()->pointOfCorner};
            bare.vertices.columns["position"] = finest.vertices.at("position");
            shape.mesh = withoutUnusedVertices(bare);
        }
        if (shape.instances) {
            const std::set<std::string> kept{"id", "position", "rotation", "scale", "primitive", "extents"};
            std::erase_if(shape.instances->points.columns,
                          [&](const auto& entry) { return !kept.contains(entry.first); });
        }
        return shape;
    });
}

/// Throws CookError if writing a level would not fit into memory. A GLB has a node for every copy of every shape.
void expectMemoryForLevel(const ModelLevel& level, const BakeSettings& settings) {
    constexpr double bytesPerGltfNode = 2000;
    double bytes = 0;
    if (!settings.timeline) {
        bytes = countPlaced(level.geometry, /*perNode=*/bytesPerGltfNode, /*perTriangle=*/0);
    }
    expectMemory(bytes);
}

}  // namespace

void Baker::takeImportedUvSets(const Geometry& model) {
    std::vector<std::string> sets{"uv"};
    while (geometryOffersAttribute(model, importedUvSetName(sets.size()))) {
        sets.push_back(importedUvSetName(sets.size()));
    }
    if (sets.size() > 1) {
        withImportedUvSets_ = *settings_;
        withImportedUvSets_->texcoords = std::move(sets);
        settings_ = &*withImportedUvSets_;
    }
}

void Baker::addCollision(const Value& value) { addModel(collisionShapesOf(value)); }

void Baker::addModel(const Geometry& withFaces) {
    const Geometry model = mapMeshes(withFaces, withoutFaces);
    if (frames_ == 0 && settings_->takesImportedUvSets) {
        takeImportedUvSets(model);
    }

    // A sequence has a stream for each level. A still has none, because its levels are GLB files.
    const std::size_t levelCount = 1 + settings_->lods.size();
    const std::size_t streamCount = settings_->timeline ? levelCount : 0;
    beginFrame(runtime::OutputKind::Model, streamCount);
    expectKeptAttributes(model);
    expectUvSets(model, settings_->texcoords);
    expectFinite(model);

    const Geometry stored = mapShapes(withoutLockAttributes(model, *settings_),
                                      [&](Geometry shape) { return storedPartOfShape(std::move(shape), *settings_); });
    extendContentHash(baked_.stored.output, contentOf(stored));

    // Only the first frame that has warnings reports them.
    std::vector<Warning> warnings;
    const Geometry rest = placedModels_.separate(model, warnings);
    std::vector<ModelLevel> levels = buildLevels(rest, *settings_, materials_, reductions_, warnings);
    if (baked_.warnings.empty()) {
        baked_.warnings = warnings;
    }

    for (ModelLevel& level : levels) {
        placedModels_.addTo(level);
        if (!placedModels_.areBatched()) {
            expectMemoryForLevel(level, *settings_);
        }
        PreparedModel::listMaterials(level.geometry, materials_);
        if (!level.impostor) {
            bounds_.add(boundsOf(level.geometry));
        }
    }

    if (frames_ == 0) {
        describeUvSets(levels[0].geometry, *settings_, baked_.stored.output);
    }
    expectUvSetsOfTextures(materials_.all(), baked_.stored.output.texcoords.size());
    if (!settings_->timeline) {
        baked_.stored.layouts.resize(levels.size());
    }
    baked_.stored.drawnTriangles.resize(levels.size());
    parallelEach(levels.size(), [&](std::size_t index) { writeLevel(levels[index], index); });
}

void Baker::writeLevel(const ModelLevel& level, std::size_t index) {
    runtime::Level& stored = baked_.stored.output.levels[index];
    stored.impostor = level.impostor;
    stored.triangles = std::max(stored.triangles, level.triangles);
    stored.error = std::max(stored.error, level.error);
    constexpr double mostDrawn = 1e19;
    const double drawn = std::min(countPlaced(level.geometry, /*perNode=*/0, /*perTriangle=*/1), mostDrawn);
    std::uint64_t& mostSoFar = baked_.stored.drawnTriangles[index];
    mostSoFar = std::max(mostSoFar, static_cast<std::uint64_t>(drawn));

    const PreparedModel prepared(level.geometry, placedModels_.shapes(), *settings_, materials_);
    if (settings_->timeline) {
        streams_[index].sequence.addModel(prepared.shapes());
    } else {
        writeStill(prepared.shapes(), index);
    }
}

void Baker::writeStill(std::span<const formats::ShapeView> shapes, std::size_t level) {
    // The bytes of each texture must stay valid until the GLB is written.
    std::vector<runtime::FileBytes> openTextures;
    const auto readTexture = [&](const Blob& blob) {
        openTextures.push_back(store_->require(blob));
        return openTextures.back().bytes;
    };
    const formats::GlbModel model{.name = settings_->name,
                                  .origin = settings_->origin,
                                  .shapes = shapes,
                                  .materials = materials_.all(),
                                  .texcoords = baked_.stored.output.texcoords,
                                  .sharesTextures = settings_->sharesTextures,
                                  .batchesInstances = placedModels_.areBatched(),
                                  .texture = readTexture,
                                  .forEach = parallelSteps};

    ObjectWriter object(*store_);
    baked_.stored.layouts[level] =
        formats::writeGlb(model, [&](std::span<const std::byte> bytes) { object.write(bytes); });
    baked_.stored.output.levels[level].file = object.finish();
}

}  // namespace kiln
