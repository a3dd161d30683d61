#include "ops/voxels/faces.h"

#include "common/imported_model.h"
#include "math/parallel.h"

namespace kiln {
namespace {

struct Rectangle {
    std::array<ivec3, 4> corners;
    vec3 normal;
    std::uint8_t slot = 0;
};

/// Those in the plane before a layer of cells. A side that looks toward the layer is its slot, and one that looks away
/// the negative.
std::vector<Rectangle> rectanglesIn(const Voxels& voxels, int axis, int layer) {
    const CellGrid& grid = voxels.grid;
    const int across = (axis + 1) % 3;
    const int up = (axis + 2) % 3;
    const auto placeAt = [&](int x, int y, int depth) {
        ivec3 place;
        place[axis] = depth;
        place[across] = x;
        place[up] = y;
        return place;
    };
    const auto slotAt = [&](ivec3 place) -> int { return grid.holds(place) ? voxels.slots[grid.indexOf(place)] : 0; };
    const CellGrid plane{.counts = {grid.counts[across], grid.counts[up], 1}};
    std::vector<int> sides(plane.size());
    forEachPlace(ivec3(0), plane.counts - 1, [&](ivec3 at) {
        const int behind = slotAt(placeAt(at.x, at.y, layer - 1));
        const int ahead = slotAt(placeAt(at.x, at.y, layer));
        sides[plane.indexOf(at)] = behind == 0 || ahead == 0 ? behind - ahead : 0;
    });
    std::vector<Rectangle> rectangles;
    forEachPlace(ivec3(0), plane.counts - 1, [&](ivec3 at) {
        const int side = sides[plane.indexOf(at)];
        if (side == 0) {
            return;
        }
        const auto rowAt = [&](int y) {
            return std::span(sides).subspan(plane.indexOf({at.x, y, 0}),
                                            static_cast<std::size_t>(plane.counts.x - at.x));
        };
        const auto runOf = [&](int y) {
            return static_cast<int>(std::ranges::find_if(rowAt(y), [&](int other) { return other != side; }) -
                                    rowAt(y).begin());
        };
        const int width = runOf(at.y);
        int top = at.y;
        for (; top < plane.counts.y && runOf(top) >= width; ++top) {
            std::fill_n(rowAt(top).begin(), width, 0);
        }
        Rectangle& rectangle =
            rectangles.emplace_back(Rectangle{{placeAt(at.x, at.y, layer), placeAt(at.x + width, at.y, layer),
                                               placeAt(at.x + width, top, layer), placeAt(at.x, top, layer)},
                                              placeAt(0, 0, side > 0 ? 1 : -1),
                                              static_cast<std::uint8_t>(std::abs(side))});
        side > 0 ? void() : std::swap(rectangle.corners[1], rectangle.corners[3]);
    });
    return rectangles;
}

MaterialRef materialOf(std::size_t slot, const runtime::PaletteEntry& entry) {
    formats::ImportedMaterial material{
        {.roughness = 0.9F,
         .emission = {entry.color[0] * entry.glow, entry.color[1] * entry.glow, entry.color[2] * entry.glow}},
        {}};
    material.identify();
    return {entry.glow > 0 ? "glow" + std::to_string(slot) : "voxels", "",
            std::make_shared<const formats::ImportedMaterial>(std::move(material))};
}

}  // namespace

Mesh meshOf(const Voxels& voxels) {
    std::vector<std::pair<int, int>> planes;
    for (int axis = 0; axis < 3; ++axis) {
        for (int layer = 0; layer <= voxels.grid.counts[axis]; ++layer) {
            planes.emplace_back(axis, layer);
        }
    }
    std::vector<std::vector<Rectangle>> found(planes.size());
    parallelEach(planes.size(),
                 [&](std::size_t at) { found[at] = rectanglesIn(voxels, planes[at].first, planes[at].second); });
    std::size_t count = 0;
    std::ranges::for_each(found, [&](const auto& part) { count += part.size(); });

    Mesh mesh{{count * 4, {}}, Indices(count * 6), {materialOf(0, {})}, Array<std::uint16_t>(count * 2), {}};
    const auto positions = mesh.vertices.create<3>("position");
    const auto normals = mesh.vertices.create<3>("normal");
    const auto uvs = mesh.vertices.create<2>("uv");
    const auto colors = mesh.vertices.create<4>("color");
    std::array<std::optional<std::uint16_t>, 256> materials;
    std::uint32_t row = 0;
    for (std::size_t plane = 0; plane < planes.size(); ++plane) {
        const int axis = planes[plane].first;
        for (const Rectangle& rectangle : found[plane]) {
            const runtime::PaletteEntry entry =
                rectangle.slot < voxels.palette.size() ? voxels.palette[rectangle.slot] : runtime::PaletteEntry();
            auto& material = materials[rectangle.slot];
            material = material ? *material : mesh.slotFor(materialOf(rectangle.slot, entry));
            std::fill_n(mesh.triangleMaterials.edit() + row / 2, 2, *material);
            std::ranges::copy(std::array{row, row + 1, row + 2, row, row + 2, row + 3},
                              mesh.indices.edit() + std::size_t{row} / 4 * 6);
            for (const ivec3 corner : rectangle.corners) {
                positions.set(row, voxels.grid.corner + vec3(corner) * voxels.grid.cell);
                normals.set(row, rectangle.normal);
                uvs.set(row, {corner[(axis + 1) % 3], corner[(axis + 2) % 3]});
                colors.set(row++, {entry.color[0], entry.color[1], entry.color[2], 1});
            }
        }
    }
    return mesh;
}

}  // namespace kiln
