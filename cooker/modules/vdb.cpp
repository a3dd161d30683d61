#include "modules/vdb.h"

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/LevelSetFilter.h>
#include <openvdb/tools/MeshToVolume.h>
#include <openvdb/tools/VolumeToMesh.h>

#include <sstream>
#include <stdexcept>

#include "system/module.h"

#if defined(KILN_SANITIZED) && !defined(KILN_THREAD_SANITIZED)
#include <sanitizer/lsan_interface.h>
#endif

namespace kiln {
namespace {

namespace vdb = openvdb;

constexpr int brickSide = 8;
constexpr std::size_t brickCells = 512;

/// Which cells of a converted grid are marked as active.
enum class ActiveCells : std::uint8_t { NotBackground, All };

vdb::Coord coordInBrick(std::size_t cellIndex) {
    const auto index = static_cast<int>(cellIndex);
    const int x = index % brickSide;
    const int y = index / brickSide % brickSide;
    const int z = index / (brickSide * brickSide);
    return {x, y, z};
}

float& componentOf(float& value, std::size_t /*component*/) { return value; }
float& componentOf(vdb::Vec3s& value, std::size_t component) { return value[static_cast<int>(component)]; }

template <class Grid>
VdbGrid fromVdb(const Grid& grid) {
    const vdb::Vec3d origin = grid.indexToWorld(vdb::Coord(0));
    VdbGrid plain;
    plain.name = grid.getName();
    plain.cell = static_cast<float>(grid.voxelSize().x());
    plain.origin = vec3(origin.x(), origin.y(), origin.z());
    plain.components.resize(vdb::VecTraits<typename Grid::ValueType>::Size);
    if constexpr (std::is_same_v<Grid, vdb::FloatGrid>) {
        if (grid.getGridClass() == vdb::GRID_LEVEL_SET) {
            plain.band = grid.background();
        }
    }

    for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
        plain.bricks.emplace_back(leaf->origin().x(), leaf->origin().y(), leaf->origin().z());
        for (std::size_t index = 0; index < brickCells; ++index) {
            auto value = leaf->getValue(coordInBrick(index));
            for (std::size_t component = 0; component < plain.components.size(); ++component) {
                plain.components[component].push_back(componentOf(value, component));
            }
        }
    }
    return plain;
}

/// The background of a level set is everything outside its band, and that of any other grid is 0.
template <class CellValue>
bool differsFromBackground(CellValue value, float band) {
    if (band > 0) {
        return std::abs(componentOf(value, 0)) < band;
    }
    return value != CellValue(0);
}

template <class Grid>
void copyBrickToVdb(const VdbGrid& plain, std::size_t brick, ActiveCells activeCells, Grid& grid) {
    const glm::ivec3 firstCell = plain.bricks[brick];
    auto* leaf = grid.tree().touchLeaf({firstCell.x, firstCell.y, firstCell.z});
    for (std::size_t index = 0; index < brickCells; ++index) {
        typename Grid::ValueType value(0);
        for (std::size_t component = 0; component < plain.components.size(); ++component) {
            componentOf(value, component) = plain.components[component][brick * brickCells + index];
        }

        const vdb::Coord coord = coordInBrick(index);
        const bool isActive = activeCells == ActiveCells::All || differsFromBackground(value, plain.band);
        leaf->setValueOnly(coord, value);
        leaf->setActiveState(coord, isActive);
    }
}

template <class Grid>
typename Grid::Ptr toVdb(const VdbGrid& plain, ActiveCells activeCells = ActiveCells::NotBackground) {
    const typename Grid::ValueType background(plain.band);
    const auto grid = Grid::create(background);
    grid->setName(plain.name);
    grid->setTransform(vdb::math::Transform::createLinearTransform(plain.cell));
    if (plain.origin != vec3(0)) {
        grid->transform().postTranslate({plain.origin.x, plain.origin.y, plain.origin.z});
    }

    for (std::size_t brick = 0; brick < plain.bricks.size(); ++brick) {
        copyBrickToVdb(plain, brick, activeCells, *grid);
    }

    if constexpr (std::is_same_v<Grid, vdb::FloatGrid>) {
        if (plain.band > 0) {
            grid->setGridClass(vdb::GRID_LEVEL_SET);
            vdb::tools::signedFloodFill(grid->tree());
        } else {
            grid->setGridClass(vdb::GRID_FOG_VOLUME);
        }
    }
    return grid;
}

VdbGrid levelSetFromMesh(const VdbSurface& mesh, float cell, float band) {
    std::vector<vdb::Vec3s> points;
    points.reserve(mesh.points.size());
    for (const vec3 point : mesh.points) {
        points.emplace_back(point.x, point.y, point.z);
    }

    std::vector<vdb::Vec4I> quads;
    quads.reserve(mesh.quads.size());
    for (const auto& quad : mesh.quads) {
        quads.emplace_back(quad[0], quad[1], quad[2], quad[3]);
    }

    std::vector<vdb::Vec3I> triangles;
    for (std::size_t first = 0; first < mesh.triangles.size(); first += 3) {
        triangles.emplace_back(mesh.triangles[first], mesh.triangles[first + 1], mesh.triangles[first + 2]);
    }

    const auto transform = vdb::math::Transform::createLinearTransform(cell);
    const float bandInCells = band / cell;
    const auto grid = vdb::tools::meshToLevelSet<vdb::FloatGrid>(*transform, points, triangles, quads, bandInCells);
    return fromVdb(*grid);
}

VdbSurface meshFromLevelSet(const VdbGrid& levelSet) {
    std::vector<vdb::Vec3s> points;
    std::vector<vdb::Vec3I> triangles;
    std::vector<vdb::Vec4I> quads;
    vdb::tools::volumeToMesh(*toVdb<vdb::FloatGrid>(levelSet, ActiveCells::All), points, triangles, quads,
                             /*isovalue=*/0, /*adaptivity=*/0, /*relaxDisorientedTriangles=*/true);

    VdbSurface mesh;
    mesh.points.reserve(points.size());
    for (const vdb::Vec3s& point : points) {
        mesh.points.emplace_back(point.x(), point.y(), point.z());
    }

    // OpenVDB winds its faces clockwise, so their corners are reversed.
    mesh.quads.reserve(quads.size());
    for (const vdb::Vec4I& quad : quads) {
        mesh.quads.push_back({quad[3], quad[2], quad[1], quad[0]});
    }
    for (const vdb::Vec3I& triangle : triangles) {
        mesh.triangles.insert(mesh.triangles.end(), {triangle[2], triangle[1], triangle[0]});
    }
    return mesh;
}

VdbGrid smoothLevelSet(const VdbGrid& levelSet, int steps) {
    const auto grid = toVdb<vdb::FloatGrid>(levelSet);
    vdb::tools::LevelSetFilter<vdb::FloatGrid> filter(*grid);
    filter.setSpatialScheme(vdb::math::FIRST_BIAS);
    for (int step = 0; step < steps && !grid->empty(); ++step) {
        filter.mean(/*width=*/1);
    }
    return fromVdb(*grid);
}

/// Returns the factor by which lengths are multiplied while OpenVDB works on them. It refuses cells below about 1.4e-5,
/// and moves surfaces by a fixed 1e-5. The factor is a power of two, so that it rounds nothing.
float magnificationFor(float cell) {
    constexpr float smallestAccurateCell = 1e-4F;
    float factor = 1;
    if (cell < smallestAccurateCell) {
        constexpr float largestFactor = 0x1p100F;
        while (cell * factor < 1 && factor < largestFactor) {
            factor *= 2;
        }
    }
    return factor;
}

VdbGrid scaledLevelSet(VdbGrid levelSet, float factor) {
    levelSet.cell *= factor;
    levelSet.origin *= factor;
    levelSet.band *= factor;
    for (float& distance : levelSet.components.front()) {
        distance *= factor;
    }
    return levelSet;
}

VdbSurface scaledSurface(VdbSurface surface, float factor) {
    for (vec3& point : surface.points) {
        point *= factor;
    }
    return surface;
}

VdbGrid levelSetFromMeshOfAnySize(const VdbSurface& mesh, float cell, float band) {
    const float factor = magnificationFor(cell);
    if (factor == 1) {
        return levelSetFromMesh(mesh, cell, band);
    }
    return scaledLevelSet(levelSetFromMesh(scaledSurface(mesh, factor), cell * factor, band * factor), 1 / factor);
}

VdbSurface meshFromLevelSetOfAnySize(const VdbGrid& levelSet) {
    const float factor = magnificationFor(levelSet.cell);
    if (factor == 1) {
        return meshFromLevelSet(levelSet);
    }
    return scaledSurface(meshFromLevelSet(scaledLevelSet(levelSet, factor)), 1 / factor);
}

VdbGrid smoothLevelSetOfAnySize(const VdbGrid& levelSet, int steps) {
    const float factor = magnificationFor(levelSet.cell);
    if (factor == 1) {
        return smoothLevelSet(levelSet, steps);
    }
    return scaledLevelSet(smoothLevelSet(scaledLevelSet(levelSet, factor), steps), 1 / factor);
}

/// A step of a different length along each axis keeps its direction only if the cells are axis-aligned cubes.
bool hasAlignedCubicCells(const vdb::GridBase& grid) {
    const double cell = grid.voxelSize().x();
    const double tolerance = 1e-4 * cell;
    const vdb::Vec3d step = grid.indexToWorld(vdb::Coord(1, 2, 3)) - grid.indexToWorld(vdb::Coord(0));
    const vdb::Vec3d expectedStep = vdb::Vec3d(1, 2, 3) * cell;
    return step.eq(expectedStep, tolerance) && grid.transform().isLinear();
}

template <class Grid>
void addIfOfType(const vdb::GridBase::Ptr& anyGrid, std::size_t maxBricks, std::vector<VdbGrid>& grids) {
    const auto grid = vdb::gridPtrCast<Grid>(anyGrid);
    if (!grid) {
        return;
    }
    if (!hasAlignedCubicCells(*grid)) {
        throw std::invalid_argument("its grid `" + grid->getName() + "` is turned, stretched or tapered");
    }

    // Active tiles are about to become bricks too, so the estimate counts their cells.
    const auto estimatedBricks = grid->tree().leafCount() + grid->activeVoxelCount() / brickCells;
    if (estimatedBricks > maxBricks) {
        throw std::invalid_argument("its grid `" + grid->getName() + "` would not fit --max-memory");
    }
    grid->tree().voxelizeActiveTiles();
    grids.push_back(fromVdb(*grid));
}

vdb::GridPtrVecPtr readStoredGrids(std::istream& bytes) {
#if defined(KILN_SANITIZED) && !defined(KILN_THREAD_SANITIZED)
    // If a file ends within a tree, OpenVDB 10 loses the one node that it was reading, and gives no way to free it.
    const __lsan::ScopedDisabler ignoresLeaks;
#endif
    return vdb::io::Stream(bytes, /*delayLoad=*/false).getGrids();
}

std::vector<VdbGrid> readVdbFile(const std::string& file, std::size_t maxBricks) {
    // A failed read must throw, or a truncated file would give OpenVDB stale numbers to size its buffers by.
    std::istringstream bytes(file, std::ios::binary);
    bytes.exceptions(std::ios::failbit);

    std::vector<VdbGrid> grids;
    try {
        const auto storedGrids = readStoredGrids(bytes);
        for (const vdb::GridBase::Ptr& grid : *storedGrids) {
            addIfOfType<vdb::FloatGrid>(grid, maxBricks, grids);
            addIfOfType<vdb::Vec3SGrid>(grid, maxBricks, grids);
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
        write(stream, grids, /*seekable=*/true, metadata);
    }
};

/// OpenVDB puts a random UUID into each file's header. This overwrites it with one made from `identity`.
void replaceUuid(std::string& file, const std::string& identity) {
    std::string uuid = identity;
    for (const std::size_t dashPosition : {8U, 13U, 18U, 23U}) {
        uuid.insert(dashPosition, "-");
    }
    constexpr std::size_t uuidOffset = 21;
    file.replace(uuidOffset, uuid.size(), uuid);
}

std::string writeVdbFile(std::span<const VdbGrid> grids, const std::string& identity, double fps) {
    vdb::GridCPtrVec converted;
    for (const VdbGrid& grid : grids) {
        if (grid.components.size() == 1) {
            converted.push_back(toVdb<vdb::FloatGrid>(grid));
        } else {
            converted.push_back(toVdb<vdb::Vec3SGrid>(grid));
        }
    }
    vdb::MetaMap metadata;
    metadata.insertMeta("fps", vdb::DoubleMetadata(fps));

    std::ostringstream stream(std::ios::binary);
    SeekableArchive archive;
    archive.setCompression(vdb::io::COMPRESS_ZIP | vdb::io::COMPRESS_ACTIVE_MASK);
    archive.writeTo(stream, converted, metadata);

    std::string file = stream.str();
    replaceUuid(file, identity);
    return file;
}

}  // namespace
}  // namespace kiln

KILN_MODULE_TABLE {
    openvdb::initialize();
    static const kiln::VdbModule table{.fromMesh = kiln::levelSetFromMeshOfAnySize,
                                       .toMesh = kiln::meshFromLevelSetOfAnySize,
                                       .smoothed = kiln::smoothLevelSetOfAnySize,
                                       .read = kiln::readVdbFile,
                                       .write = kiln::writeVdbFile};
    return &table;
}
