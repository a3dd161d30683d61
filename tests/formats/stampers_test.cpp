// Tests the loader's voxel stampers against a naive world that is drawn anew after each change.
#include <map>

#include "math/random.h"
#include "support/project.h"

namespace kiln::test {
namespace {

using runtime::Cell;
using runtime::Voxel;

constexpr Cell stampedWorldSize{21, 13, 18};

/// The slot of each cell of the world.
using DenseWorld = std::vector<std::uint8_t>;

/// Draws seeded random parts of a test.
class StampDice {
public:
    explicit StampDice(int seed) : random_(seed, 0) {}

    int below(int limit) {
        const std::uint32_t bits = random_.bits(rollCount_);
        ++rollCount_;
        return static_cast<int>(bits % static_cast<std::uint32_t>(limit));
    }

    /// The world's slot for a mover's slot 1.
    std::uint8_t paletteBase() { return static_cast<std::uint8_t>(1 + below(200)); }

    /// A cell in the world or a little outside it.
    Cell place() {
        Cell cell{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            cell[axis] = below(stampedWorldSize[axis] + 6) - 4;
        }
        return cell;
    }

    std::vector<Voxel> voxelsAroundWorld(int count) {
        std::vector<Voxel> voxels(static_cast<std::size_t>(count));
        for (Voxel& voxel : voxels) {
            voxel.cell = place();
            voxel.slot = slot();
        }
        return voxels;
    }

    runtime::Sprite sprite() {
        constexpr int side = 11;
        std::vector<Voxel> voxels(700);
        for (Voxel& voxel : voxels) {
            for (std::int32_t& coordinate : voxel.cell) {
                coordinate = below(side);
            }
            voxel.slot = slot();
        }
        return std::make_shared<const std::vector<Voxel>>(std::move(voxels));
    }

private:
    std::uint8_t slot() { return static_cast<std::uint8_t>(below(8)); }

    Random random_;
    std::uint32_t rollCount_ = 0;
};

std::size_t worldIndexOf(const Cell& cell) { return runtime::indexIn(stampedWorldSize, cell); }

Cell worldCellAt(int index) {
    const int row = index / stampedWorldSize[0];
    return {index % stampedWorldSize[0], row % stampedWorldSize[1], row / stampedWorldSize[1]};
}

/// An edit writes empty slots too.
void drawEdit(DenseWorld& world, const std::vector<Voxel>& voxels) {
    for (const Voxel& voxel : voxels) {
        if (runtime::isWithin(voxel.cell, stampedWorldSize)) {
            world[worldIndexOf(voxel.cell)] = voxel.slot;
        }
    }
}

void drawMover(DenseWorld& world, const std::vector<Voxel>& voxels, std::uint8_t paletteBase, const Cell& origin = {}) {
    for (const Voxel& voxel : voxels) {
        const Cell cell{voxel.cell[0] + origin[0], voxel.cell[1] + origin[1], voxel.cell[2] + origin[2]};
        if (voxel.slot != 0 && runtime::isWithin(cell, stampedWorldSize)) {
            world[worldIndexOf(cell)] = static_cast<std::uint8_t>(paletteBase + voxel.slot - 1);
        }
    }
}

bool boxHoldsAllChanges(const runtime::CellBox& box, const DenseWorld& before, const DenseWorld& after) {
    runtime::CellBox grown = box;
    for (std::size_t index = 0; index < after.size(); ++index) {
        if (after[index] != before[index]) {
            grown.add(worldCellAt(static_cast<int>(index)));
        }
    }
    return grown == box;
}

void checkGridStamper(int seed) {
    StampDice dice(seed);
    DenseWorld base(runtime::cellCount(stampedWorldSize));
    drawEdit(base, dice.voxelsAroundWorld(900));
    runtime::GridStamper stamper(stampedWorldSize, base);

    DenseWorld shown = base;
    std::vector<Voxel> mover;
    std::uint8_t paletteBase = 1;
    for (int turn = 0; turn < 60; ++turn) {
        int voxelCount = 600;
        const bool isTiny = dice.below(3) == 0;
        if (isTiny) {
            voxelCount = dice.below(3);
        }
        const std::vector<Voxel> voxels = dice.voxelsAroundWorld(voxelCount);

        runtime::CellBox dirty;
        const bool isEdit = dice.below(2) == 0;
        if (isEdit) {
            drawEdit(base, voxels);
            dirty = stamper.writeBase(voxels);
        } else {
            mover = voxels;
            paletteBase = dice.paletteBase();
            dirty = stamper.stamp(voxels, paletteBase);
        }

        const DenseWorld before = shown;
        shown = base;
        drawMover(shown, mover, paletteBase);
        REQUIRE(std::ranges::equal(stamper.data(), shown));
        REQUIRE(boxHoldsAllChanges(dirty, before, shown));
    }
}

/// Plays a host that keeps its world in bricks, and makes each random change to a naive world too.
class BrickHost {
public:
    explicit BrickHost(int seed)
        : dice_(seed), stamper_(stampedWorldSize, [this](const Cell& first) { return std::span(bricks_[first]); }) {}

    /// The host writes into one of its bricks itself. Under a mover, the write shows once the mover has left.
    void writeDirectly(std::uint8_t slot) {
        const Cell cell = worldCellAt(dice_.below(static_cast<int>(base_.size())));

        // Edits to neighbours in the same brick make the stamper rewrite that brick at the next commit.
        rewriteWithSameSlot({cell[0] ^ 1, cell[1], cell[2]});
        rewriteWithSameSlot({cell[0], cell[1], cell[2] ^ 1});

        slotInBricks(cell) = slot;
        base_[worldIndexOf(cell)] = slot;
    }

    void makeRandomChanges() {
        const int changeCount = dice_.below(5);
        for (int change = 0; change < changeCount; ++change) {
            makeRandomChange();
        }
    }

    void putAllMoversAgain() {
        for (const auto& [id, mover] : movers_) {
            stamper_.put(id, mover.sprite, mover.origin, mover.paletteBase);
        }
    }

    std::vector<Cell> commit() { return stamper_.commit(); }

    bool bricksMatchNaiveWorld() {
        DenseWorld expected = base_;
        for (const auto& [id, mover] : movers_) {
            drawMover(expected, *mover.sprite, mover.paletteBase, mover.origin);
        }

        for (std::size_t index = 0; index < expected.size(); ++index) {
            const Cell cell = worldCellAt(static_cast<int>(index));
            if (slotInBricks(cell) != expected[index]) {
                return false;
            }
        }
        return true;
    }

private:
    enum class Change : std::uint8_t { Remove, Edit, Move, Replace };

    struct Mover {
        runtime::Sprite sprite;
        Cell origin{};
        std::uint8_t paletteBase = 1;
    };

    std::uint8_t& slotInBricks(const Cell& cell) {
        constexpr int side = runtime::brickSide;
        const Cell within{cell[0] % side, cell[1] % side, cell[2] % side};
        const Cell first{cell[0] - within[0], cell[1] - within[1], cell[2] - within[2]};
        return bricks_[first][runtime::indexIn({side, side, side}, within)];
    }

    /// The cell may lie one past the world along X, where the stamper must ignore the edit.
    void rewriteWithSameSlot(const Cell& cell) {
        const Cell inWorld{std::min(cell[0], stampedWorldSize[0] - 1), cell[1], cell[2]};
        const std::vector<Voxel> edit{{.cell = cell, .slot = base_[worldIndexOf(inWorld)]}};
        stamper_.writeBase(edit);
    }

    void makeRandomChange() {
        const int id = dice_.below(6) - 2;
        const auto change = static_cast<Change>(dice_.below(4));
        if (change == Change::Remove) {
            stamper_.remove(id);
            movers_.erase(id);
            return;
        }
        if (change == Change::Edit) {
            const std::vector<Voxel> edit = dice_.voxelsAroundWorld(200);
            stamper_.writeBase(edit);
            drawEdit(base_, edit);
            return;
        }

        Mover& mover = movers_[id];
        if (change == Change::Replace || mover.sprite == nullptr) {
            mover.sprite = dice_.sprite();
        }
        mover.origin = dice_.place();
        mover.paletteBase = dice_.paletteBase();
        stamper_.put(id, mover.sprite, mover.origin, mover.paletteBase);
    }

    StampDice dice_;
    std::map<Cell, std::array<std::uint8_t, runtime::brickCells>> bricks_;
    runtime::BrickStamper stamper_;
    DenseWorld base_ = DenseWorld(runtime::cellCount(stampedWorldSize));
    std::map<int, Mover> movers_;
};

}  // namespace

TEST_CASE(
    "the grid stamper agrees with a naive world through random stamps and edits, and its boxes hold all that changed") {
    for (int seed = 0; seed < 10; ++seed) {
        checkGridStamper(seed);
    }

    runtime::GridStamper empty(stampedWorldSize, {});
    const std::vector<Voxel> firstStamp{{.cell = {1, 2, 3}, .slot = 1}};
    const std::vector<Voxel> secondStamp{{.cell = {5, 1, 3}, .slot = 1}};
    empty.stamp(firstStamp);
    CHECK(empty.stamp(secondStamp) == runtime::CellBox{.min = {1, 1, 3}, .max = {5, 2, 3}});
}

TEST_CASE("the brick stamper agrees with a naive world through random puts, moves, removals and edits") {
    for (int seed = 0; seed < 10; ++seed) {
        BrickHost host(seed);
        for (int turn = 0; turn < 40; ++turn) {
            // No mover shows a slot as high as this one, so the stamper can tell that the host wrote it.
            const auto hostSlot = static_cast<std::uint8_t>(210 + turn);
            host.writeDirectly(hostSlot);
            host.makeRandomChanges();
            host.commit();
            REQUIRE(host.bricksMatchNaiveWorld());
        }

        host.putAllMoversAgain();
        CHECK(host.commit().empty());
    }

    // The sprite of a solid cube leaves out the eight voxels inside it.
    const std::vector<std::uint8_t> solidCube(64, 1);
    CHECK(runtime::toSprite({4, 4, 4}, solidCube)->size() == 56);
}

}  // namespace kiln::test
