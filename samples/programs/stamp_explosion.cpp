// Sets off `voxel_explosion` in a small voxel world: the blast and its debris move through the world's bricks, and a
// crater and the rubble stay. It prints a slice through the middle, during and after.
//
//   stamp_explosion CACHE
#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "kiln/runtime.h"

namespace {

namespace runtime = kiln::runtime;
using runtime::Cell;

constexpr Cell worldSize{96, 80, 96};
constexpr int groundHeight = 12;
constexpr Cell chargeCell{48, groundHeight, 48};

// These are the slots of the world's palette. The blast's own slots are moved up to start at `firstFireSlot`.
constexpr std::uint8_t airSlot = 0;
constexpr std::uint8_t soilSlot = 1;
constexpr std::uint8_t scorchedSlot = 2;
constexpr std::uint8_t rubbleSlot = 3;
constexpr std::uint8_t firstFireSlot = 16;

Cell offsetBy(const Cell& cell, const Cell& offset) {
    return {cell[0] + offset[0], cell[1] + offset[1], cell[2] + offset[2]};
}

/// The game's own world: flat ground, kept in bricks that are made when they are first needed.
class World {
public:
    std::span<std::uint8_t, runtime::brickCells> brick(const Cell& firstCell) {
        if (!bricks_.contains(firstCell)) {
            bricks_[firstCell] = untouchedBrick(firstCell);
        }
        return bricks_.at(firstCell);
    }

    /// The cell must be inside the world, where no coordinate is negative.
    std::uint8_t slotAt(const Cell& cell) {
        constexpr Cell brickSize{runtime::brickSide, runtime::brickSide, runtime::brickSide};
        Cell firstCell{};
        Cell withinBrick{};
        for (std::size_t axis = 0; axis < cell.size(); ++axis) {
            withinBrick[axis] = cell[axis] % runtime::brickSide;
            firstCell[axis] = cell[axis] - withinBrick[axis];
        }
        return brick(firstCell)[runtime::indexIn(brickSize, withinBrick)];
    }

private:
    using Brick = std::array<std::uint8_t, runtime::brickCells>;

    static Brick untouchedBrick(const Cell& firstCell) {
        Brick slots{};
        for (std::size_t index = 0; index < slots.size(); ++index) {
            const Cell cell = runtime::cellOfBrick(firstCell, index);
            slots[index] = cell[1] < groundHeight ? soilSlot : airSlot;
        }
        return slots;
    }

    std::map<Cell, Brick> bricks_;
};

char symbolForSlot(std::size_t slot) {
    constexpr std::string_view groundSymbols = " =#o";
    constexpr std::string_view fireSymbols = "@%*+-:.";
    if (slot < firstFireSlot) {
        return groundSymbols[slot];
    }
    return fireSymbols[slot - firstFireSlot];
}

/// Prints an upright slice through the charge. A character is twice as tall as wide, so every other row is skipped.
void printSlice(World& world, const char* title) {
    constexpr int topRow = 48;
    constexpr int sideMargin = 8;

    std::cout << title << "\n";
    for (int y = topRow; y >= 0; y -= 2) {
        for (int x = sideMargin; x < worldSize[0] - sideMargin; ++x) {
            std::cout << symbolForSlot(world.slotAt({x, y, chargeCell[2]}));
        }
        std::cout << "\n";
    }
}

/// The crater is a bowl below the charge, half as deep as its radius, with a scorched lining.
std::vector<runtime::Voxel> craterEdits() {
    constexpr int outerRadius = 16;
    constexpr int hollowRadius = 13;

    std::vector<runtime::Voxel> edits;
    for (int depth = 1; depth <= outerRadius / 2; ++depth) {
        const int stretchedDepth = 2 * depth;
        for (int z = -outerRadius; z <= outerRadius; ++z) {
            for (int x = -outerRadius; x <= outerRadius; ++x) {
                const int squaredDistance = x * x + stretchedDepth * stretchedDepth + z * z;
                const Cell cell = offsetBy(chargeCell, {x, -depth, z});
                if (squaredDistance < hollowRadius * hollowRadius) {
                    edits.push_back({cell, airSlot});
                } else if (squaredDistance < outerRadius * outerRadius) {
                    edits.push_back({cell, scorchedSlot});
                }
            }
        }
    }
    return edits;
}

/// Clods of soil fly out as movers, and become part of the world where they land.
class Debris {
public:
    Debris() {
        constexpr int clodCount = 12;
        constexpr Cell clodSize{2, 2, 2};
        const std::vector<std::uint8_t> solidCube(runtime::cellCount(clodSize), 1);
        sprite_ = runtime::toSprite(clodSize, solidCube);

        // The ids start at 1, because the blast has id 0. Each id gives its clod a speed and a direction of its own.
        for (int id = 1; id <= clodCount; ++id) {
            const int side = id % 2 == 0 ? 1 : -1;
            const Cell velocity{side * (30 + id), 60 + 3 * id, (id % 3 - 1) * 25};
            clods_.push_back({.id = id, .velocity = velocity});
        }
    }

    void update(double time, runtime::BrickStamper& stamper) {
        constexpr double halfGravity = 110;
        for (Clod& clod : clods_) {
            const double height = clod.velocity[1] * time - halfGravity * time * time;
            const Cell offset{
                static_cast<int>(clod.velocity[0] * time),
                std::max(static_cast<int>(height), 0),
                static_cast<int>(clod.velocity[2] * time),
            };
            const Cell origin = offsetBy(chargeCell, offset);

            if (height >= 0) {
                stamper.put(clod.id, sprite_, origin, rubbleSlot);
            } else if (!clod.hasLanded) {
                land(clod, origin, stamper);
            }
        }
    }

private:
    struct Clod {
        int id = 0;
        Cell velocity{};  ///< The velocity at the start, in cells a second.
        bool hasLanded = false;
    };

    /// Replaces the clod's mover with a permanent edit.
    void land(Clod& clod, const Cell& origin, runtime::BrickStamper& stamper) const {
        clod.hasLanded = true;
        stamper.remove(clod.id);

        std::vector<runtime::Voxel> rubble;
        for (const runtime::Voxel& voxel : *sprite_) {
            rubble.push_back({offsetBy(origin, voxel.cell), rubbleSlot});
        }
        stamper.writeBase(rubble);
    }

    runtime::Sprite sprite_;
    std::vector<Clod> clods_;
};

runtime::Result<runtime::VoxelEffect> loadBlast(const char* cacheFolder) {
    const runtime::Result<runtime::Library> library = runtime::Library::open(cacheFolder);
    if (!library) {
        return library.error();
    }
    const runtime::Result<runtime::Asset> asset = library->find("voxel_explosion", {{"size", "small"}});
    if (!asset) {
        return asset.error();
    }
    return runtime::VoxelEffect::create(*asset, "blast");
}

/// The blast's grid is centred on the charge, and is sunk a little into the ground.
Cell originOfBlast(const runtime::VoxelEffect& blast) {
    constexpr int sunkCells = 2;
    const Cell& size = blast.size();
    return offsetBy(chargeCell, {-size[0] / 2, -sunkCells, -size[2] / 2});
}

void printError(const runtime::Error& error) { std::cerr << "stamp_explosion: " << error.message << "\n"; }

}  // namespace

int main(int argc, char** argv) {
    constexpr double ticksPerSecond = 30;
    constexpr int tickCount = 29;
    constexpr int craterTick = 3;
    constexpr int printedTick = 8;
    constexpr int blastId = 0;

    const char* cacheFolder = argc > 1 ? argv[1] : ".kiln";
    runtime::Result<runtime::VoxelEffect> blast = loadBlast(cacheFolder);
    if (!blast) {
        printError(blast.error());
        return 1;
    }

    World world;
    runtime::BrickStamper stamper(worldSize, [&](const Cell& firstCell) { return world.brick(firstCell); });
    Debris debris;

    std::size_t rewrittenBricks = 0;
    for (int tick = 0; tick < tickCount; ++tick) {
        const runtime::Sprite fireball = runtime::toSprite(blast->size(), blast->data());
        stamper.put(blastId, fireball, originOfBlast(*blast), firstFireSlot);
        debris.update(tick / ticksPerSecond, stamper);
        if (tick == craterTick) {
            // The crater is dug under the fireball, and shows once the fireball has gone.
            stamper.writeBase(craterEdits());
        }

        // The world's bricks change only at a commit, which returns the bricks that a game would mesh again.
        const std::vector<Cell> changedBricks = stamper.commit();
        rewrittenBricks += changedBricks.size();
        if (tick == printedTick) {
            printSlice(world, "during");
        }

        const runtime::Result<runtime::CellBox> advanced = blast->tick(1 / ticksPerSecond);
        if (!advanced) {
            printError(advanced.error());
            return 1;
        }
    }

    stamper.remove(blastId);
    stamper.commit();
    printSlice(world, "after");
    std::cout << rewrittenBricks << " bricks were rewritten\n";
    return 0;
}
