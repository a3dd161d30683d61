#include "modules/vdb.h"

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/LevelSetFilter.h>
#include <openvdb/tools/MeshToVolume.h>
#include <openvdb/tools/VolumeToMesh.h>

#include <sstream>

#include "system/module.h"

namespace kiln {
namespace {

namespace vdb = openvdb;

constexpr std::size_t brickCells = 512;

vdb::Coord placeOf(std::size_t index) {
    const auto within = static_cast<int>(index);
    return {within % 8, within / 8 % 8, within / 64};
}

float& componentOf(float& value, std::size_t /*only*/) { return value; }
float& componentOf(vdb::Vec3s& value, std::size_t component) { return value[static_cast<int>(component)]; }

template <class Grid>
VdbGrid fromVdb(const Grid& grid) {
    const vdb::Vec3d origin = grid.indexToWorld(vdb::Coord(0));
    VdbGrid plain{grid.getName(), static_cast<float>(grid.voxelSize().x()), {origin.x(), origin.y(), origin.z()}};
    plain.components.resize(vdb::VecTraits<typename Grid::ValueType>::Size);
    if constexpr (std::is_same_v<Grid, vdb::FloatGrid>) {
        plain.band = grid.getGridClass() == vdb::GRID_LEVEL_SET ? grid.background() : 0;
    }
    for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
        plain.bricks.emplace_back(leaf->origin().x(), leaf->origin().y(), leaf->origin().z());
        for (std::size_t index = 0; index < brickCells; ++index) {
            auto value = leaf->getValue(placeOf(index));
            for (std::size_t component = 0; component < plain.components.size(); ++component) {
                plain.components[component].push_back(componentOf(value, component));
            }
        }
    }
    return plain;
}

template <class Grid>
typename Grid::Ptr toVdb(const VdbGrid& plain, bool allActive = false) {
    using Number = typename Grid::ValueType;
    const auto grid = Grid::create(Number(plain.band));
    grid->setName(plain.name);
    grid->setTransform(vdb::math::Transform::createLinearTransform(plain.cell));
    if (plain.origin != vec3(0)) {
        grid->transform().postTranslate({plain.origin.x, plain.origin.y, plain.origin.z});
    }
    for (std::size_t brick = 0; brick < plain.bricks.size(); ++brick) {
        auto* leaf = grid->tree().touchLeaf({plain.bricks[brick].x, plain.bricks[brick].y, plain.bricks[brick].z});
        for (std::size_t index = 0; index < brickCells; ++index) {
            Number value(0);
            for (std::size_t component = 0; component < plain.components.size(); ++component) {
                componentOf(value, component) = plain.components[component][brick * brickCells + index];
            }
            leaf->setValueOnly(placeOf(index), value);
            leaf->setActiveState(
                placeOf(index),
                allActive || (plain.band > 0 ? std::abs(componentOf(value, 0)) < plain.band : value != Number(0)));
        }
    }
    if constexpr (std::is_same_v<Grid, vdb::FloatGrid>) {
        grid->setGridClass(plain.band > 0 ? vdb::GRID_LEVEL_SET : vdb::GRID_FOG_VOLUME);
        plain.band > 0 ? vdb::tools::signedFloodFill(grid->tree()) : void();
    }
    return grid;
}

VdbGrid fromMesh(const VdbSurface& mesh, float cell, float band) {
    std::vector<vdb::Vec3s> points;
    std::vector<vdb::Vec3I> triangles;
    std::vector<vdb::Vec4I> quads;
    std::ranges::transform(mesh.points, std::back_inserter(points),
                           [](vec3 point) { return vdb::Vec3s(point.x, point.y, point.z); });
    std::ranges::transform(mesh.quads, std::back_inserter(quads),
                           [](const auto& quad) { return vdb::Vec4I(quad[0], quad[1], quad[2], quad[3]); });
    for (std::size_t at = 0; at < mesh.triangles.size(); at += 3) {
        triangles.emplace_back(mesh.triangles[at], mesh.triangles[at + 1], mesh.triangles[at + 2]);
    }
    return fromVdb(*vdb::tools::meshToLevelSet<vdb::FloatGrid>(*vdb::math::Transform::createLinearTransform(cell),
                                                               points, triangles, quads, band / cell));
}

VdbSurface toMesh(const VdbGrid& levelSet) {
    std::vector<vdb::Vec3s> points;
    std::vector<vdb::Vec3I> triangles;
    std::vector<vdb::Vec4I> quads;
    vdb::tools::volumeToMesh(*toVdb<vdb::FloatGrid>(levelSet, true), points, triangles, quads, 0, 0, true);
    // OpenVDB winds clockwise.
    VdbSurface mesh;
    std::ranges::transform(points, std::back_inserter(mesh.points),
                           [](const vdb::Vec3s& point) { return vec3(point.x(), point.y(), point.z()); });
    std::ranges::transform(quads, std::back_inserter(mesh.quads),
                           [](const vdb::Vec4I& quad) { return std::array{quad[3], quad[2], quad[1], quad[0]}; });
    for (const vdb::Vec3I& triangle : triangles) {
        mesh.triangles.insert(mesh.triangles.end(), {triangle[2], triangle[1], triangle[0]});
    }
    return mesh;
}

VdbGrid smoothed(const VdbGrid& levelSet, int steps) {
    const auto grid = toVdb<vdb::FloatGrid>(levelSet);
    vdb::tools::LevelSetFilter<vdb::FloatGrid> filter(*grid);
    filter.setSpatialScheme(vdb::math::FIRST_BIAS);
    for (int step = 0; step < steps && !grid->empty(); ++step) {
        filter.mean(1);
    }
    return fromVdb(*grid);
}

template <class Grid>
void addIfOfType(const vdb::GridBase::Ptr& any, std::size_t mostBricks, std::vector<VdbGrid>& grids) {
    const auto grid = vdb::gridPtrCast<Grid>(any);
    if (!grid) {
        return;
    }
    const vdb::Vec3d step = grid->indexToWorld(vdb::Coord(1, 2, 3)) - grid->indexToWorld(vdb::Coord(0));
    if (!step.eq(vdb::Vec3d(1, 2, 3) * grid->voxelSize().x(), 1e-4 * grid->voxelSize().x()) ||
        !grid->transform().isLinear()) {
        throw std::invalid_argument("its grid `" + grid->getName() + "` is turned, stretched or tapered");
    }
    if (grid->tree().leafCount() + grid->activeVoxelCount() / brickCells > mostBricks) {
        throw std::invalid_argument("its grid `" + grid->getName() + "` would not fit --max-memory");
    }
    grid->tree().voxelizeActiveTiles();
    grids.push_back(fromVdb(*grid));
}

std::vector<VdbGrid> read(const std::string& file, std::size_t mostBricks) {
    std::istringstream bytes(file, std::ios::binary);
    // Else a file that ends early would give OpenVDB stale numbers to size its buffers by.
    bytes.exceptions(std::ios::failbit);
    std::vector<VdbGrid> grids;
    try {
        const auto all = vdb::io::Stream(bytes, false).getGrids();
        for (const vdb::GridBase::Ptr& grid : *all) {
            addIfOfType<vdb::FloatGrid>(grid, mostBricks, grids);
            addIfOfType<vdb::Vec3SGrid>(grid, mostBricks, grids);
        }
    } catch (const vdb::Exception& error) {
        throw std::invalid_argument(error.what());
    } catch (const std::ios::failure&) {
        throw std::invalid_argument("it ends too early");
    }
    return grids;
}

/// Writes the offsets of the grids too, which readers of files need and `io::Stream` leaves out.
class SeekableArchive : public vdb::io::Archive {
public:
    void writeTo(std::ostream& stream, const vdb::GridCPtrVec& grids, const vdb::MetaMap& metadata) const {
        write(stream, grids, true, metadata);
    }
};

std::string write(std::span<const VdbGrid> grids, const std::string& identity, double fps) {
    vdb::GridCPtrVec converted;
    for (const VdbGrid& grid : grids) {
        converted.push_back(grid.components.size() == 1 ? vdb::GridBase::ConstPtr(toVdb<vdb::FloatGrid>(grid))
                                                        : toVdb<vdb::Vec3SGrid>(grid));
    }
    vdb::MetaMap metadata;
    metadata.insertMeta("fps", vdb::DoubleMetadata(fps));
    std::ostringstream stream(std::ios::binary);
    SeekableArchive archive;
    archive.setCompression(vdb::io::COMPRESS_ZIP | vdb::io::COMPRESS_ACTIVE_MASK);
    archive.writeTo(stream, converted, metadata);
    // In place of the random UUID.
    constexpr std::size_t uuidAt = 21;
    std::string uuid = identity;
    for (const std::size_t dash : {8U, 13U, 18U, 23U}) {
        uuid.insert(dash, "-");
    }
    return stream.str().replace(uuidAt, uuid.size(), uuid);
}

}  // namespace
}  // namespace kiln

KILN_MODULE_TABLE {
    openvdb::initialize();
    static const kiln::VdbModule table{kiln::fromMesh, kiln::toMesh, kiln::smoothed, kiln::read, kiln::write};
    return &table;
}
