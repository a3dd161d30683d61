#include "bake/levels.h"

#include <fmt/core.h>

#include "bake/content.h"
#include "math/parallel.h"
#include "ops/geo/instances.h"
#include "ops/mesh/measure.h"
#include "ops/mesh/select.h"
#include "ops/mesh/simplify.h"
#include "runtime/bytes.h"
#include "text/diagnostics.h"

namespace kiln {
namespace {

using graphs::InputError;

std::uint64_t trianglesIn(const Geometry& model) {
    std::uint64_t triangles = 0;
    for (const Geometry* shape : shapesIn(model)) {
        triangles += shape->mesh ? shape->mesh->triangleCount() : 0;
    }
    return triangles;
}

/// Drops instances that show nothing, and shapes that no instance uses.
Geometry pruned(const Geometry& model) {
    return mapShapes(model, [](Geometry shape) {
        if (!shape.instances) {
            return shape;
        }
        const Instances& all = *shape.instances;
        const Indices shown = rowsWhere(all.points.size, [&](std::uint32_t row) {
            const Geometry& inner = *all.shapes[all.shapeIndices[row]];
            return (inner.mesh && inner.mesh->triangleCount() > 0) ||
                   (inner.instances && inner.instances->points.size > 0);
        });
        Instances kept{
            shown.size() == all.points.size ? all.points : gather(all.points, shown.span()), Indices(shown.size()), {}};
        std::vector<std::uint32_t> numbers(all.shapes.size(), UINT32_MAX);
        std::ranges::transform(shown, kept.shapeIndices.edit(), [&](std::uint32_t row) {
            std::uint32_t& number = numbers[all.shapeIndices[row]];
            if (number == UINT32_MAX) {
                number = static_cast<std::uint32_t>(kept.shapes.size());
                kept.shapes.push_back(all.shapes[all.shapeIndices[row]]);
            }
            return number;
        });
        shape.instances = std::move(kept);
        return shape;
    });
}

ModelLevel authoredLevel(const Geometry& model, std::size_t level) {
    Geometry geometry = pruned(mapMeshes(model, [level](const Mesh& mesh) {
        if (mesh.triangleLevels.empty() && level == 0) {
            return mesh;
        }
        const Indices triangles =
            rowsWhere(mesh.triangleCount(), [&](std::uint32_t triangle) { return mesh.levelOf(triangle) == level; });
        return onLevel(withoutUnusedVertices(withTriangles(mesh, triangles.span())), 0);
    }));
    const std::uint64_t triangles = trianglesIn(geometry);
    return {std::move(geometry), triangles, 0};
}

std::set<std::size_t> levelsUsedIn(const Geometry& model) {
    std::set<std::size_t> levels;
    for (const Geometry* shape : shapesIn(model)) {
        if (shape->mesh) {
            levels.insert(shape->mesh->triangleLevels.begin(), shape->mesh->triangleLevels.end());
        }
    }
    return levels;
}

/// The most that any copy of each mesh is enlarged.
std::map<const Mesh*, float> largestScales(const Geometry& model) {
    std::map<const Geometry*, float> scales{{&model, 1}};
    std::map<const Mesh*, float> ofMeshes;
    for (const Geometry* shape : shapesIn(model)) {
        if (shape->mesh) {
            ofMeshes[&*shape->mesh] = scales.at(shape);
        }
        if (shape->instances) {
            const Poses poses(shape->instances->points);
            for (std::size_t row = 0; row < shape->instances->points.size; ++row) {
                const vec3 scale = glm::abs(poses[row].scale) * scales.at(shape);
                float& largest = scales[shape->instances->shapes[shape->instances->shapeIndices[row]].get()];
                largest = std::max({largest, scale.x, scale.y, scale.z});
            }
        }
    }
    return ofMeshes;
}

template <class T>
Array<T> readArray(runtime::ByteReader& reader) {
    const std::string bytes = reader.text();
    Array<T> array(bytes.size() / sizeof(T));
    std::memcpy(array.edit(), bytes.data(), array.size() * sizeof(T));
    return array;
}

/// Stored as "KLOD", u32 version, and for each level: f32 error, f32 crease angle, and its indices and materials as
/// texts.
std::vector<Reduction> reduce(const Mesh& mesh, const std::vector<float>& shares, const LevelOptions& options) {
    constexpr std::size_t worthKeeping = 4096;
    constexpr std::string_view header("KLOD\1\0\0\0", 8);
    const bool textured = std::ranges::any_of(mesh.materials, options.isTextured);
    if (options.store == nullptr || mesh.triangleCount() < worthKeeping) {
        return simplify(mesh, shares, textured);
    }
    const std::string key = Transcript{{{std::string(header), simplifierVersion()},
                                        {"mesh", contentOf(mesh)},
                                        {"textured", textured ? "yes" : "no"},
                                        {"shares", std::string(runtime::textOf(std::as_bytes(std::span(shares))))}}}
                                .key();
    if (const auto stored = options.reuse ? findStep(*options.store, key) : std::nullopt) {
        runtime::ByteReader reader(stored->file.bytes);
        reader.take(header.size());
        std::vector<Reduction> reductions(shares.size());
        for (Reduction& reduction : reductions) {
            reduction.error = reader.read<float>();
            reduction.creaseDegrees = reader.read<float>();
            reduction.indices = readArray<std::uint32_t>(reader);
            reduction.materials = readArray<std::uint16_t>(reader);
        }
        return reductions;
    }
    std::vector<Reduction> reductions = simplify(mesh, shares, textured);
    runtime::ByteWriter writer;
    writer.append(runtime::bytesOf(header));
    for (const Reduction& reduction : reductions) {
        writer.write<float>(reduction.error);
        writer.write<float>(reduction.creaseDegrees);
        writer.text(runtime::textOf(std::as_bytes(reduction.indices.span())));
        writer.text(runtime::textOf(std::as_bytes(reduction.materials.span())));
    }
    recordStep(*options.store, key, options.store->put(writer.bytes()));
    return reductions;
}

/// Each mesh is reduced once, however often it is instanced.
std::vector<ModelLevel> reducedLevels(const Geometry& model, const std::vector<float>& shares,
                                      const LevelOptions& options) {
    const std::map<const Mesh*, float> scales = largestScales(model);
    std::map<const Mesh*, std::vector<Reduction>> reductions;
    std::vector<const Mesh*> meshes;
    for (const auto& [mesh, scale] : scales) {
        reductions[meshes.emplace_back(mesh)] = {};
    }
    parallelEach(meshes.size(),
                 [&](std::size_t at) { reductions.at(meshes[at]) = reduce(*meshes[at], shares, options); });
    std::vector<ModelLevel> levels(shares.size());
    parallelEach(levels.size(), [&](std::size_t index) {
        ModelLevel& level = levels[index];
        level.geometry = mapMeshes(model, [&](const Mesh& mesh) {
            const Reduction& reduction = reductions.at(&mesh)[index];
            level.error = std::max(level.error, reduction.error * scales.at(&mesh));
            return applyReduction(mesh, reduction);
        });
        level.triangles = trianglesIn(level.geometry);
    });
    return levels;
}

std::string whyStuck(const Geometry& level, std::uint64_t triangles) {
    std::size_t openEdges = 0;
    const std::vector<const Geometry*> shapes = shapesIn(level);
    for (const Geometry* shape : shapes) {
        openEdges += shape->mesh ? countOpenEdges(*shape->mesh) : 0;
    }
    if (openEdges * 3 >= triangles) {
        return fmt::format("its {} open border edges never move", openEdges);
    }
    return "what is left is held by borders between materials, by UV seams under textures, or by separate parts that "
           "are too simple to reduce";
}

float distanceBetween(const Geometry& full, const Geometry& authored) {
    constexpr double mostTriangles = 2e6;
    if (countPlaced(full, 0, 1) + countPlaced(authored, 0, 1) <= mostTriangles) {
        return surfaceDistance(realize(full), realize(authored));
    }
    const Box one = boundsOf(full);
    const Box other = boundsOf(authored);
    return std::max(glm::distance(one.min, other.min), glm::distance(one.max, other.max));
}

}  // namespace

double countPlaced(const Geometry& model, double perNode, double perTriangle) {
    std::map<const Geometry*, double> counts;
    const std::vector<const Geometry*> shapes = shapesIn(model);
    std::for_each(shapes.rbegin(), shapes.rend(), [&](const Geometry* shape) {
        double& count = counts[shape] =
            perNode + (shape->mesh ? perTriangle * static_cast<double>(shape->mesh->triangleCount()) : 0);
        for (const std::uint32_t inner : shape->instances ? shape->instances->shapeIndices : Indices()) {
            count += counts.at(shape->instances->shapes[inner].get());
        }
    });
    return counts.at(&model);
}

std::vector<ModelLevel> buildLevels(const Geometry& model, const BakeSettings& settings, const LevelOptions& options,
                                    std::vector<Warning>& warnings) {
    const std::set<std::size_t> authored = levelsUsedIn(model);
    if (!authored.empty() && *authored.rbegin() > settings.lods.size()) {
        throw InputError(settings.location,
                         fmt::format("output `{}` has triangles on level {}, which `lods` does not list", settings.name,
                                     *authored.rbegin()),
                         "`lods` lists levels 1 and up, each with a `distance`");
    }
    std::vector<ModelLevel> levels{authoredLevel(model, 0)};
    std::vector<std::size_t> automatic;
    std::vector<float> shares;
    for (const LodSetting& lod : settings.lods) {
        const std::size_t index = levels.size();
        levels.push_back(authored.contains(index) ? authoredLevel(model, index) : ModelLevel());
        if (levels[index].triangles > 0 && levels[0].triangles == 0) {
            throw InputError(
                settings.location,
                fmt::format("output `{}` has triangles on level {} and none on level 0", settings.name, index),
                "merge in the most detailed mesh, without a `mesh.lod`");
        }
        if (authored.contains(index)) {
            levels[index].error = distanceBetween(levels[0].geometry, levels[index].geometry);
        } else if (levels[0].triangles == 0) {
            levels[index] = levels[0];
        } else if (lod.share) {
            automatic.push_back(index);
            shares.push_back(*lod.share);
        } else {
            throw InputError(lod.location,
                             fmt::format("level {} of `{}` has no triangles and no `auto`", index, settings.name),
                             "give it a share, as in `\"auto\": 0.5`, or put triangles on it with `mesh.lod`");
        }
    }
    std::vector<ModelLevel> reduced =
        shares.empty() ? std::vector<ModelLevel>() : reducedLevels(levels[0].geometry, shares, options);
    for (std::size_t at = 0; at < reduced.size(); ++at) {
        const ModelLevel& level = levels[automatic[at]] = std::move(reduced[at]);
        const auto full = static_cast<double>(levels[0].triangles);
        if (static_cast<double>(level.triangles) > full * shares[at] * 1.1 + 1) {
            warnings.push_back(
                {"", static_cast<int>(automatic[at]),
                 fmt::format("level {} of `{}` reaches a ratio of {:.3f}, not {}: {}", automatic[at], settings.name,
                             static_cast<double>(level.triangles) / full, shares[at],
                             whyStuck(level.geometry, level.triangles)),
                 "raise `auto`, or author the level with `mesh.lod`; a recipe has `autolodN` and `withLod`"});
        }
    }
    return levels;
}

}  // namespace kiln
