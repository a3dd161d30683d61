#include "math/random.h"
#include "support/project.h"

namespace kiln::test {
namespace {

using runtime::Cell;
using runtime::Voxel;

constexpr Cell size{21, 13, 18};

class Dice {
public:
    explicit Dice(int seed) : random_(seed, 0) {}

    int below(int count) { return static_cast<int>(random_.bits(rolls_++) % static_cast<unsigned>(count)); }
    std::uint8_t slot() { return static_cast<std::uint8_t>(below(8)); }
    /// Some are outside the world.
    Cell place() { return {below(size[0] + 6) - 4, below(size[1] + 6) - 4, below(size[2] + 6) - 4}; }
    std::vector<Voxel> voxels(int count, int spread = 0) {
        std::vector<Voxel> all(static_cast<std::size_t>(count));
        std::ranges::generate(all, [&] {
            return Voxel{spread > 0 ? Cell{below(spread), below(spread), below(spread)} : place(), slot()};
        });
        return all;
    }

private:
    Random random_;
    std::uint32_t rolls_ = 0;
};

/// The naive way. A `base` of 0 is an edit, which also writes empty slots.
void draw(std::vector<std::uint8_t>& world, const std::vector<Voxel>& voxels, int base, const Cell& origin = {}) {
    for (const auto& [own, slot] : voxels) {
        const Cell cell{own[0] + origin[0], own[1] + origin[1], own[2] + origin[2]};
        if (runtime::isWithin(cell, size) && (slot != 0 || base == 0)) {
            world[runtime::indexIn(size, cell)] = static_cast<std::uint8_t>(base == 0 ? slot : base + slot - 1);
        }
    }
}

Cell cellOf(std::size_t index) {
    const auto at = static_cast<int>(index);
    return {at % size[0], at / size[0] % size[1], at / size[0] / size[1]};
}

}  // namespace

TEST_CASE(
    "the grid stamper agrees with a naive world through random stamps and edits, and its boxes hold all that changed") {
    for (int seed = 0; seed < 10; ++seed) {
        Dice dice(seed);
        std::vector<std::uint8_t> base(runtime::cellCount(size));
        draw(base, dice.voxels(900), 0);
        runtime::GridStamper stamper(size, base);
        std::vector<std::uint8_t> shown = base;
        std::vector<Voxel> movers;
        int offset = 1;
        for (int turn = 0; turn < 60; ++turn) {
            const std::vector<Voxel> voxels = dice.voxels(dice.below(3) == 0 ? dice.below(3) : 600);
            const bool edits = dice.below(2) == 0;
            edits ? draw(base, voxels, 0) : void(std::tie(movers, offset) = std::pair(voxels, 1 + dice.below(200)));
            runtime::CellBox dirty =
                edits ? stamper.writeBase(voxels) : stamper.stamp(voxels, static_cast<std::uint8_t>(offset));
            const runtime::CellBox given = dirty;
            const std::vector<std::uint8_t> before = std::exchange(shown, base);
            draw(shown, movers, offset);
            for (std::size_t index = 0; index < shown.size(); ++index) {
                shown[index] != before[index] ? dirty.add(cellOf(index)) : void();
            }
            REQUIRE(std::ranges::equal(stamper.data(), shown));
            REQUIRE(dirty == given);
        }
    }
    runtime::GridStamper empty(size, {});
    empty.stamp(std::vector<Voxel>{{{1, 2, 3}, 1}});
    CHECK(empty.stamp(std::vector<Voxel>{{{5, 1, 3}, 1}}) == runtime::CellBox{{1, 1, 3}, {5, 2, 3}});
}

TEST_CASE("the brick stamper agrees with a naive world through random puts, moves, removals and edits") {
    for (int seed = 0; seed < 10; ++seed) {
        Dice dice(seed);
        std::map<Cell, std::array<std::uint8_t, runtime::brickCells>> bricks;
        const auto hostCell = [&](const Cell& cell) -> std::uint8_t& {
            return bricks[{cell[0] & ~7, cell[1] & ~7, cell[2] & ~7}]
                         [runtime::indexIn({8, 8, 8}, {cell[0] & 7, cell[1] & 7, cell[2] & 7})];
        };
        runtime::BrickStamper stamper(size, [&](const Cell& first) { return std::span(bricks[first]); });
        std::vector<std::uint8_t> base(runtime::cellCount(size));
        std::map<int, std::tuple<runtime::Sprite, Cell, int>> movers;
        for (int turn = 0; turn < 40; ++turn) {
            // The host also writes into its bricks itself, under movers too. That shows once they have left.
            const Cell own = cellOf(static_cast<std::size_t>(dice.below(static_cast<int>(base.size()))));
            stamper.writeBase(std::vector<Voxel>{
                {{own[0] ^ 1, own[1], own[2]},
                 base[runtime::indexIn(size, {std::min(own[0] ^ 1, size[0] - 1), own[1], own[2]})]}});
            stamper.writeBase(std::vector<Voxel>{
                {{own[0], own[1], own[2] ^ 1}, base[runtime::indexIn(size, {own[0], own[1], own[2] ^ 1})]}});
            base[runtime::indexIn(size, own)] = hostCell(own) = static_cast<std::uint8_t>(210 + turn);
            for (int change = dice.below(5); change > 0; --change) {
                const int id = dice.below(6) - 2;
                if (const int kind = dice.below(4); kind == 0) {
                    stamper.remove(id);
                    movers.erase(id);
                } else if (kind == 1) {
                    const std::vector<Voxel> edits = dice.voxels(200);
                    stamper.writeBase(edits);
                    draw(base, edits, 0);
                } else {
                    const runtime::Sprite sprite =
                        kind == 2 && movers.contains(id)
                            ? std::get<0>(movers[id])
                            : std::make_shared<const std::vector<Voxel>>(dice.voxels(700, 11));
                    const auto& [same, origin, offset] = movers[id] = {sprite, dice.place(), 1 + dice.below(200)};
                    stamper.put(id, same, origin, static_cast<std::uint8_t>(offset));
                }
            }
            stamper.commit();
            std::vector<std::uint8_t> shown = base;
            std::ranges::for_each(movers, [&](const auto& mover) {
                draw(shown, *std::get<0>(mover.second), std::get<2>(mover.second), std::get<1>(mover.second));
            });
            REQUIRE(std::ranges::all_of(shown, [&](const std::uint8_t& slot) {
                return hostCell(cellOf(static_cast<std::size_t>(&slot - shown.data()))) == slot;
            }));
        }
        std::ranges::for_each(movers, [&](const auto& mover) {
            stamper.put(mover.first, std::get<0>(mover.second), std::get<1>(mover.second),
                        static_cast<std::uint8_t>(std::get<2>(mover.second)));
        });
        CHECK(stamper.commit().empty());
    }
    CHECK(runtime::toSprite({4, 4, 4}, std::vector<std::uint8_t>(64, 1))->size() == 56);
}

}  // namespace kiln::test
