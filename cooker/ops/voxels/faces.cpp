#include "ops/voxels/faces.h"

#include <algorithm>
#include <array>

#include "common/imported_model.h"
#include "math/parallel.h"

namespace kiln {
namespace {

/// The plane just before one layer of cells. Its own x and y run along the two axes that follow its axis.
struct VoxelPlane {
    int axis = 0;
    int layer = 0;

    int xAxis() const { return (axis + 1) % 3; }
    int yAxis() const { return (axis + 2) % 3; }

    ivec3 toGrid(int x, int y, int depth) const {
        ivec3 place;
        place[axis] = depth;
        place[xAxis()] = x;
        place[yAxis()] = y;
        return place;
    }
};

struct VoxelRectangle {
    std::array<ivec3, 4> corners;  ///< Counter-clockwise.
    vec3 normal;
    std::uint8_t slot = 0;
};

/// The visible sides of voxels in one plane. A side that faces along the plane's axis is held as its voxel's slot, and
/// one that faces the other way as the negative of that. 0 is no side.
class VoxelSides {
public:
    VoxelSides(const Voxels& voxels, const VoxelPlane& plane)
        : plane_(plane),
          width_(voxels.grid.counts[plane.xAxis()]),
          height_(voxels.grid.counts[plane.yAxis()]),
          sides_(static_cast<std::size_t>(width_) * static_cast<std::size_t>(height_)) {
        for (int y = 0; y < height_; ++y) {
            for (int x = 0; x < width_; ++x) {
                const int behind = slotAt(voxels, plane.toGrid(x, y, plane.layer - 1));
                const int ahead = slotAt(voxels, plane.toGrid(x, y, plane.layer));
                if (ahead == 0) {
                    sides_[indexOf(x, y)] = behind;
                } else if (behind == 0) {
                    sides_[indexOf(x, y)] = -ahead;
                }
            }
        }
    }

    /// Covers the sides greedily with rectangles, and clears them.
    std::vector<VoxelRectangle> takeRectangles() {
        std::vector<VoxelRectangle> rectangles;
        for (int y = 0; y < height_; ++y) {
            for (int x = 0; x < width_; ++x) {
                if (sides_[indexOf(x, y)] != 0) {
                    rectangles.push_back(takeRectangleAt(x, y));
                }
            }
        }
        return rectangles;
    }

private:
    static int slotAt(const Voxels& voxels, ivec3 place) {
        if (!voxels.grid.holds(place)) {
            return 0;
        }
        return voxels.slots[voxels.grid.indexOf(place)];
    }

    std::size_t indexOf(int x, int y) const {
        return static_cast<std::size_t>(y) * static_cast<std::size_t>(width_) + static_cast<std::size_t>(x);
    }

    /// The first x from `left` on at which a row does not hold `side`.
    int endOfRun(int side, int left, int y) const {
        int x = left;
        while (x < width_ && sides_[indexOf(x, y)] == side) {
            ++x;
        }
        return x;
    }

    /// Makes the rectangle as wide as its first row allows, and then as tall as it can be at that width.
    VoxelRectangle takeRectangleAt(int left, int bottom) {
        const int side = sides_[indexOf(left, bottom)];
        const int right = endOfRun(side, left, bottom);
        int top = bottom;
        while (top < height_ && endOfRun(side, left, top) >= right) {
            std::fill_n(&sides_[indexOf(left, top)], right - left, 0);
            ++top;
        }

        const int facing = side > 0 ? 1 : -1;
        VoxelRectangle rectangle{
            .corners = {plane_.toGrid(left, bottom, plane_.layer), plane_.toGrid(right, bottom, plane_.layer),
                        plane_.toGrid(right, top, plane_.layer), plane_.toGrid(left, top, plane_.layer)},
            .normal = plane_.toGrid(0, 0, facing),
            .slot = static_cast<std::uint8_t>(std::abs(side)),
        };
        if (facing < 0) {
            std::swap(rectangle.corners[1], rectangle.corners[3]);
        }
        return rectangle;
    }

    VoxelPlane plane_;
    int width_;
    int height_;
    std::vector<int> sides_;
};

/// Slots that do not glow all get an equal material, because their colours are on the vertices.
MaterialRef materialOfVoxelSlot(std::size_t slot, const runtime::PaletteEntry& entry) {
    formats::ImportedMaterial material;
    material.values.roughness = 0.9F;
    material.values.emission = {entry.color[0] * entry.glow, entry.color[1] * entry.glow, entry.color[2] * entry.glow};
    material.identify();

    std::string name = "voxels";
    if (entry.glow > 0) {
        name = "glow" + std::to_string(slot);
    }
    return {.name = name, .imported = std::make_shared<const formats::ImportedMaterial>(std::move(material))};
}

/// Writes a known number of rectangles into a mesh.
class VoxelMeshWriter {
public:
    VoxelMeshWriter(const Voxels& voxels, std::size_t rectangleCount) : voxels_(&voxels) {
        mesh_.vertices.size = rectangleCount * 4;
        mesh_.indices = Indices(rectangleCount * 6);
        mesh_.materials = {materialOfVoxelSlot(0, runtime::PaletteEntry())};
        mesh_.triangleMaterials = Array<std::uint16_t>(rectangleCount * 2);
        positions_ = mesh_.vertices.create<3>("position");
        normals_ = mesh_.vertices.create<3>("normal");
        uvs_ = mesh_.vertices.create<2>("uv");
        colors_ = mesh_.vertices.create<4>("color");
    }

    void add(const VoxelPlane& plane, const VoxelRectangle& rectangle) {
        runtime::PaletteEntry entry;
        if (rectangle.slot < voxels_->palette.size()) {
            entry = voxels_->palette[rectangle.slot];
        }

        std::optional<std::uint16_t>& material = materialOfSlot_[rectangle.slot];
        if (!material) {
            material = mesh_.slotFor(materialOfVoxelSlot(rectangle.slot, entry));
        }
        std::fill_n(mesh_.triangleMaterials.edit() + writtenCount_ * 2, 2, *material);

        const auto first = static_cast<std::uint32_t>(writtenCount_ * 4);
        const std::array indices{first, first + 1, first + 2, first, first + 2, first + 3};
        std::copy(indices.begin(), indices.end(), mesh_.indices.edit() + writtenCount_ * 6);

        const vec4 color(entry.color[0], entry.color[1], entry.color[2], 1);
        std::uint32_t vertex = first;
        for (const ivec3 corner : rectangle.corners) {
            positions_.set(vertex, voxels_->grid.corner + vec3(corner) * voxels_->grid.cell);
            normals_.set(vertex, rectangle.normal);
            uvs_.set(vertex, vec2(corner[plane.xAxis()], corner[plane.yAxis()]));
            colors_.set(vertex, color);
            ++vertex;
        }
        ++writtenCount_;
    }

    Mesh finish() { return std::move(mesh_); }

private:
    const Voxels* voxels_;
    Mesh mesh_;
    VectorView<3, float> positions_;
    VectorView<3, float> normals_;
    VectorView<2, float> uvs_;
    VectorView<4, float> colors_;
    std::array<std::optional<std::uint16_t>, 256> materialOfSlot_;
    std::size_t writtenCount_ = 0;
};

}  // namespace

Mesh meshOf(const Voxels& voxels) {
    std::vector<VoxelPlane> planes;
    for (int axis = 0; axis < 3; ++axis) {
        for (int layer = 0; layer <= voxels.grid.counts[axis]; ++layer) {
            planes.push_back({.axis = axis, .layer = layer});
        }
    }

    std::vector<std::vector<VoxelRectangle>> rectanglesOfPlane(planes.size());
    parallelEach(planes.size(), [&](std::size_t plane) {
        VoxelSides sides(voxels, planes[plane]);
        rectanglesOfPlane[plane] = sides.takeRectangles();
    });

    std::size_t rectangleCount = 0;
    for (const std::vector<VoxelRectangle>& rectangles : rectanglesOfPlane) {
        rectangleCount += rectangles.size();
    }

    VoxelMeshWriter writer(voxels, rectangleCount);
    for (std::size_t plane = 0; plane < planes.size(); ++plane) {
        for (const VoxelRectangle& rectangle : rectanglesOfPlane[plane]) {
            writer.add(planes[plane], rectangle);
        }
    }
    return writer.finish();
}

}  // namespace kiln
