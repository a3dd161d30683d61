#include "recipe/run.h"

#include <fmt/core.h>

#include <set>

#include "ops/mesh/tangents.h"
#include "recipe/machine.h"
#include "text/diagnostics.h"
#include "values/cook_error.h"

namespace kiln::recipe {
namespace {

void checkRecipeResult(const Parts& parts) {
    constexpr std::size_t mostElements = 1'000'000;
    if (!parts.runs.empty()) {
        throw CookError("`main` returns a path or points, not triangles",
                        "give them to `extrude` or `placeInstancesAtPoints`");
    }
    if (parts.triangles.empty()) {
        throw CookError("`main` returns an empty mesh: it has no triangles");
    }
    if (parts.vertices.size() > mostElements || parts.triangles.size() > mostElements) {
        throw CookError(fmt::format("`main` returns {} vertices and {} indices: the limits are 1,000,000 and 3,000,000",
                                    parts.vertices.size(), parts.triangles.size() * 3));
    }
}

/// `listed` holds the levels of the `.meta` file, from level 1 on.
void checkRecipeLevels(const Mesh& mesh, std::span<const graphs::recipe::Level> listed) {
    const std::set<std::size_t> used(mesh.triangleLevels.begin(), mesh.triangleLevels.end());
    const std::size_t lastUsed = *used.rbegin();
    if (lastUsed > listed.size()) {
        throw CookError(
            fmt::format("`main` returns triangles on level {}, but `lod_count` is {}", lastUsed, listed.size() + 1),
            fmt::format("write `lod_count = {}` in the recipe's .lpg.meta file", lastUsed + 1));
    }
    if (!used.contains(0)) {
        throw CookError("`main` returns no triangles on level 0", "merge in the most detailed mesh, without `withLod`");
    }

    for (std::size_t level = 1; level <= listed.size(); ++level) {
        const graphs::recipe::Level& entry = listed[level - 1];
        if (!used.contains(level) && !entry.share) {
            throw graphs::InputError(
                entry.location, fmt::format("level {0} has neither triangles nor `autolod{0}`", level),
                fmt::format("write `autolod{0} = 0.5`, or give it a mesh with `withLod(mesh, {0})`", level));
        }
    }
}

void copyTriangleLevels(const Parts& parts, Mesh& mesh) {
    mesh.triangleLevels = Array<std::uint8_t>(parts.triangles.size());
    std::uint8_t* levels = mesh.triangleLevels.edit();
    for (std::size_t triangle = 0; triangle < parts.triangles.size(); ++triangle) {
        levels[triangle] = parts.triangles[triangle].level;
    }
}

void copyTriangleMaterials(const Parts& parts, std::span<const std::string> strings, const std::string& graph,
                           Mesh& mesh) {
    mesh.triangleMaterials = Array<std::uint16_t>(parts.triangles.size());
    std::uint16_t* slots = mesh.triangleMaterials.edit();
    std::map<std::uint32_t, std::uint16_t> slotByNameIndex;
    for (std::size_t triangle = 0; triangle < parts.triangles.size(); ++triangle) {
        const std::uint32_t nameIndex = parts.triangles[triangle].material;
        if (!slotByNameIndex.contains(nameIndex)) {
            slotByNameIndex[nameIndex] = mesh.slotFor({.name = strings[nameIndex], .graph = graph});
        }
        slots[triangle] = slotByNameIndex.at(nameIndex);
    }
}

/// Uses the recipe's own tangents, made square to the normals, with the handedness that the UVs give. Where the
/// recipe's tangent is of no use, the one from the UVs stays.
Mesh withRecipeTangents(Mesh mesh) {
    constexpr float shortestTangent = 1e-3F;
    const auto givenNormals = edit<3>(mesh.vertices.columns.at("normal"));
    for (std::size_t row = 0; row < mesh.vertices.size; ++row) {
        givenNormals.set(row, normalizeOr(givenNormals[row], {0, 1, 0}));
    }

    // Deriving tangents may split vertices, so the normals are looked up again.
    mesh = withTangents(std::move(mesh));
    const auto tangents = edit<3>(mesh.vertices.columns.at("tangent"));
    const auto directions = mesh.vertices.view<3>("direction");
    const auto normals = mesh.vertices.view<3>("normal");
    for (std::size_t row = 0; row < mesh.vertices.size; ++row) {
        const vec3 alongSurface = directions[row] - normals[row] * glm::dot(directions[row], normals[row]);
        if (glm::length(alongSurface) > shortestTangent) {
            tangents.set(row, normalizeOr(alongSurface, tangents[row]));
        }
    }
    mesh.vertices.columns.erase("direction");
    return mesh;
}

}  // namespace

Mesh run(const Program& program, std::span<const graphs::Constant> inputs, const std::string& graph,
         const std::function<void()>& poll) {
    Machine machine(program, poll);
    const Model model = machine.run(inputs);
    try {
        const Parts& parts = model.read(machine.work);
        checkRecipeResult(parts);
        Mesh mesh = meshOf(parts);
        copyTriangleLevels(parts, mesh);
        copyTriangleMaterials(parts, machine.strings, graph, mesh);

        if (graph.empty()) {
            checkRecipeLevels(mesh, program.levels);
            return withRecipeTangents(std::move(mesh));
        }
        // In a graph the recipe's tangents are dropped, because later nodes may move the mesh without them.
        mesh.vertices.columns.erase("direction");
        return mesh;
    } catch (const CookError& error) {
        machine.fail(*machine.lastReturn, error.what(), error.suggestion);
    }
}

}  // namespace kiln::recipe
