// Sets off `voxel_explosion` in a small voxel world: the blast and its debris move through the world's bricks, and a
// crater and the rubble stay. It prints a slice through the middle, during and after.
//
//   stamp_explosion CACHE
#include <iostream>

#include "kiln/runtime.h"

namespace {

namespace runtime = kiln::runtime;
using runtime::Cell;

constexpr Cell worldSize{96, 80, 96};
constexpr Cell charge{48, 12, 48};
constexpr std::uint8_t soil = 1;
constexpr std::uint8_t scorched = 2;
constexpr std::uint8_t rubble = 3;
constexpr std::uint8_t firstFireSlot = 16;

class World {
public:
    std::span<std::uint8_t, runtime::brickCells> brick(const Cell& first) {
        const auto [found, isNew] = bricks_.try_emplace(first);
        for (std::size_t index = 0; isNew && index < runtime::brickCells; ++index) {
            found->second[index] = runtime::cellOfBrick(first, index)[1] < charge[1] ? soil : 0;
        }
        return found->second;
    }

    std::uint8_t at(const Cell& cell) {
        return brick({cell[0] & ~7, cell[1] & ~7,
                      cell[2] & ~7})[runtime::indexIn({8, 8, 8}, {cell[0] & 7, cell[1] & 7, cell[2] & 7})];
    }

    void print(const char* title) {
        std::cout << title << "\n";
        for (int y = 48; y >= 0; y -= 2) {
            for (int x = 8; x < 88; ++x) {
                const std::size_t slot = at({x, y, charge[2]});
                std::cout << (slot < firstFireSlot ? " =#o"[slot] : "@%*+-:."[slot - firstFireSlot]);
            }
            std::cout << "\n";
        }
    }

private:
    std::map<Cell, std::array<std::uint8_t, runtime::brickCells>> bricks_;
};

std::vector<runtime::Voxel> crater() {
    std::vector<runtime::Voxel> edits;
    for (int index = 0; index < 33 * 33 * 9; ++index) {
        const Cell away{index % 33 - 16, -1 - index / 33 / 33, index / 33 % 33 - 16};
        if (const int squared = away[0] * away[0] + 4 * away[1] * away[1] + away[2] * away[2]; squared < 16 * 16) {
            edits.push_back({{charge[0] + away[0], charge[1] + away[1], charge[2] + away[2]},
                             squared < 13 * 13 ? std::uint8_t{0} : scorched});
        }
    }
    return edits;
}

/// Clods fly out as movers, and become part of the world where they land.
void throwClods(double time, runtime::BrickStamper& stamper, std::vector<bool>& landed) {
    static const runtime::Sprite clod = runtime::toSprite({2, 2, 2}, std::vector<std::uint8_t>(8, 1));
    for (std::size_t index = 0; index < landed.size(); ++index) {
        const auto id = static_cast<int>(index) + 1;
        const double height = (60 + 3 * id) * time - 110 * time * time;
        const Cell place{charge[0] + static_cast<int>((id % 2 == 0 ? 1 : -1) * (30 + id) * time),
                         charge[1] + std::max(static_cast<int>(height), 0),
                         charge[2] + static_cast<int>((id % 3 - 1) * 25 * time)};
        if (height >= 0) {
            stamper.put(id, clod, place, rubble);
        } else if (!landed[index]) {
            landed[index] = true;
            stamper.remove(id);
            for (const runtime::Voxel& part : *clod) {
                stamper.writeBase(std::array{runtime::Voxel{
                    {place[0] + part.cell[0], place[1] + part.cell[1], place[2] + part.cell[2]}, rubble}});
            }
        }
    }
}

}  // namespace

int main(int count, char** arguments) {
    const auto library = runtime::Library::open(count > 1 ? arguments[1] : ".kiln");
    const auto asset = library ? library->find("voxel_explosion", {{"size", "small"}}) : library.error();
    auto blast = asset ? runtime::VoxelEffect::create(*asset, "blast") : asset.error();
    if (!blast) {
        std::cerr << "stamp_explosion: " << blast.error().message << "\n";
        return 1;
    }
    World world;
    runtime::BrickStamper stamper(worldSize, [&](const Cell& first) { return world.brick(first); });
    std::vector<bool> landed(12);
    std::size_t rewritten = 0;
    for (int tick = 0; tick < 29; ++tick) {
        stamper.put(0, runtime::toSprite(blast->size(), blast->data()),
                    {charge[0] - blast->size()[0] / 2, charge[1] - 2, charge[2] - blast->size()[2] / 2}, firstFireSlot);
        throwClods(tick / 30.0, stamper, landed);
        // The crater is dug under the fireball, and is there when that has gone.
        stamper.writeBase(tick == 3 ? crater() : std::vector<runtime::Voxel>());
        rewritten += stamper.commit().size();
        tick == 8 ? world.print("during") : void();
        if (const auto ticked = blast->tick(1.0 / 30); !ticked) {
            std::cerr << "stamp_explosion: " << ticked.error().message << "\n";
            return 1;
        }
    }
    stamper.remove(0);
    stamper.commit();
    world.print("after");
    std::cout << rewritten << " bricks were rewritten\n";
}
