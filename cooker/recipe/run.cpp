#include "recipe/run.h"

#include <fmt/core.h>

#include "ops/mesh/tangents.h"
#include "recipe/machine.h"
#include "text/diagnostics.h"
#include "values/cook_error.h"

namespace kiln::recipe {
namespace {

void checkSize(const Parts& parts) {
    constexpr std::size_t most = 1'000'000;
    if (!parts.runs.empty()) {
        throw CookError("`main` returns a path or points, not triangles",
                        "give them to `extrude` or `placeInstancesAtPoints`");
    }
    if (parts.triangles.empty()) {
        throw CookError("`main` returns an empty mesh: it has no triangles");
    }
    if (parts.vertices.size() > most || parts.triangles.size() > most) {
        throw CookError(fmt::format("`main` returns {} vertices and {} indices: the limits are 1,000,000 and 3,000,000",
                                    parts.vertices.size(), parts.triangles.size() * 3));
    }
}

void checkLevels(const Mesh& mesh, std::span<const Level> listed) {
    const std::set<std::size_t> used(mesh.triangleLevels.begin(), mesh.triangleLevels.end());
    if (*used.rbegin() > listed.size()) {
        throw CookError(fmt::format("`main` returns triangles on level {}, but `lod_count` is {}", *used.rbegin(),
                                    listed.size() + 1),
                        fmt::format("write `lod_count = {}` in the recipe's .lpg.meta file", *used.rbegin() + 1));
    }
    if (!used.contains(0)) {
        throw CookError("`main` returns no triangles on level 0", "merge in the most detailed mesh, without `withLod`");
    }
    for (std::size_t level = 1; level <= listed.size(); ++level) {
        if (!used.contains(level) && !listed[level - 1].share) {
            throw graphs::InputError(
                listed[level - 1].location, fmt::format("level {0} has neither triangles nor `autolod{0}`", level),
                fmt::format("write `autolod{0} = 0.5`, or give it a mesh with `withLod(mesh, {0})`", level));
        }
    }
}

/// The recipe's own tangents, made square to the normals, with the handedness that the UVs give.
Mesh withOwnTangents(Mesh mesh) {
    const auto normals = edit<3>(mesh.vertices.columns.at("normal"));
    for (std::size_t row = 0; row < mesh.vertices.size; ++row) {
        normals.set(row, normalizeOr(normals[row], {0, 1, 0}));
    }
    mesh = withTangents(std::move(mesh));
    const auto tangents = edit<3>(mesh.vertices.columns.at("tangent"));
    const auto own = mesh.vertices.view<3>("direction");
    const auto split = mesh.vertices.view<3>("normal");
    for (std::size_t row = 0; row < mesh.vertices.size; ++row) {
        const vec3 flat = own[row] - split[row] * glm::dot(own[row], split[row]);
        tangents.set(row, glm::length(flat) > 1e-3F ? normalizeOr(flat, tangents[row]) : tangents[row]);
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
        checkSize(parts);
        Mesh mesh = meshOf(parts);
        mesh.triangleLevels = Array<std::uint8_t>(parts.triangles.size());
        std::ranges::transform(parts.triangles, mesh.triangleLevels.edit(), &Triangle::level);
        std::map<std::uint32_t, std::uint16_t> slots;
        mesh.triangleMaterials = Array<std::uint16_t>(parts.triangles.size());
        std::ranges::transform(parts.triangles, mesh.triangleMaterials.edit(), [&](const Triangle& triangle) {
            return slots.contains(triangle.material)
                       ? slots.at(triangle.material)
                       : slots[triangle.material] = mesh.slotFor({machine.strings[triangle.material], graph, {}});
        });
        graph.empty() ? checkLevels(mesh, program.levels) : void();
        // In a graph, later nodes would move the mesh from under its tangents.
        if (!graph.empty()) {
            mesh.vertices.columns.erase("direction");
        }
        return graph.empty() ? withOwnTangents(std::move(mesh)) : mesh;
    } catch (const CookError& error) {
        machine.fail(*machine.lastReturn, error.what(), error.suggestion);
    }
}

}  // namespace kiln::recipe
