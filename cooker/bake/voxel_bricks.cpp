#include "bake/voxel_bricks.h"

#include <algorithm>

namespace kiln {
namespace {

/// Copies one row of a brick, which runs along X from the cell `start`, unless all of its cells are empty.
void addBrickRow(const Voxels& voxels, ivec3 start, BrickedVoxels& result) {
    constexpr int side = runtime::brickSide;
    const CellGrid& grid = voxels.grid;
    const std::uint8_t* slots = voxels.slots.data() + grid.indexOf(start);
    const int length = std::min(side, grid.counts.x - start.x);

    int firstFilled = 0;
    while (firstFilled < length && slots[firstFilled] == 0) {
        ++firstFilled;
    }
    if (firstFilled == length) {
        return;
    }
    int lastFilled = length - 1;
    while (slots[lastFilled] == 0) {
        --lastFilled;
    }

    const int yInBrick = start.y % side;
    const int zInBrick = start.z % side;
    const runtime::Cell brickStart{start.x, start.y - yInBrick, start.z - zInBrick};
    const int offsetInBrick = (zInBrick * side + yInBrick) * side;
    std::copy_n(slots, length, result.bricks[brickStart].data() + offsetInBrick);

    const ivec3 low = start + ivec3(firstFilled, 0, 0);
    const ivec3 high = start + ivec3(lastFilled + 1, 1, 1);
    result.bounds.add(Box{grid.corner + vec3(low) * grid.cell, grid.corner + vec3(high) * grid.cell});
}

}  // namespace

BrickedVoxels splitIntoBricks(const Voxels& voxels) {
    const ivec3 counts = voxels.grid.counts;
    BrickedVoxels result;
    for (int z = 0; z < counts.z; ++z) {
        for (int y = 0; y < counts.y; ++y) {
            for (int x = 0; x < counts.x; x += runtime::brickSide) {
                addBrickRow(voxels, {x, y, z}, result);
            }
        }
    }
    return result;
}

}  // namespace kiln
