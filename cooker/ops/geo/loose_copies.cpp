#include "ops/geo/loose_copies.h"

#include <algorithm>

#include "ops/geo/ids.h"
#include "ops/geo/zeros.h"

namespace kiln {
namespace {

void placeLooseCopies(Attributes& copies, const Attributes& places, std::size_t rowsPerCopy) {
    const Poses poses(places);
    const auto each = [&](const char* name, const auto& change) {
        if (!copies.has(name) || copies.at(name).type != Type::Vec3) {
            return;
        }
        const auto vectors = edit<3>(copies.writable(name));
        for (std::size_t copy = 0; copy < places.size; ++copy) {
            const Affine affine = poses[copy].affine();
            for (std::size_t row = copy * rowsPerCopy; row < (copy + 1) * rowsPerCopy; ++row) {
                vectors.set(row, withoutNegativeZeros(change(affine, vectors[row])));
            }
        }
    };
    const auto carry = [](const Affine& affine, vec3 vector) { return affine.linear * vector; };
    each("position", [](const Affine& affine, vec3 position) { return affine.point(position); });
    each("normal", [](const Affine& affine, vec3 normal) { return normalizeOr(affine.forNormals() * normal, normal); });
    each("direction", [](const Affine& affine, vec3 way) { return normalizeOr(affine.linear * way, way); });
    each("velocity", carry);
    each("tail", carry);

    // What is later put on the copies turns and grows with them.
    if (places.has("rotation") || places.has("scale")) {
        const Poses own(copies);
        const auto rotations = copies.create<4>("rotation");
        const auto scales = copies.create<3>("scale");
        for (std::size_t row = 0; row < copies.size; ++row) {
            const Pose place = poses[row / rowsPerCopy];
            rotations.set(row, composeRotations(place.rotation, reflected(own[row].rotation, place.scale)));
            scales.set(row, place.scale * own[row].scale);
        }
    }
}

/// Gives each copy a range of the numbers, by the id of its place, so that they hold from frame to frame.
Column numbersApart(const Column& copied, std::span<const std::uint32_t> placeRows, const Attributes& places,
                    bool isSourceAnimated) {
    const Words& numbers = copied.components[0];
    std::uint32_t stride = strideForAnyIds;
    if (!isSourceAnimated && !numbers.empty() && std::ranges::max(numbers) <= INT32_MAX) {
        stride = std::ranges::max(numbers) + 1;
    }
    const Column placeIds = places.get("id");
    return idsInRanges(copied, placeRows, placeIds.components[0].span(), stride);
}

Attributes looseCopiesOfPoints(Attributes source, const Attributes& places, bool isSourceAnimated) {
    constexpr double bytesPerPoint = 64;
    expectMemory(static_cast<double>(source.size) * static_cast<double>(places.size) * bytesPerPoint);
    std::vector<std::uint32_t> sourceRows(source.size * places.size);
    std::vector<std::uint32_t> placeRows(sourceRows.size());
    for (std::size_t row = 0; row < sourceRows.size(); ++row) {
        sourceRows[row] = static_cast<std::uint32_t>(row % source.size);
        placeRows[row] = static_cast<std::uint32_t>(row / source.size);
    }

    source.columns["id"] = source.get("id");
    Attributes copies = gather(source, sourceRows);
    placeLooseCopies(copies, places, source.size);

    Attributes inherited = gather(places, placeRows);
    if (copies.has("color") && inherited.has("color")) {
        const auto tints = inherited.view<4>("color");
        const auto colors = edit<4>(copies.writable("color"));
        for (std::size_t row = 0; row < copies.size; ++row) {
            colors.set(row, colors[row] * tints[row]);
        }
    }
    inherited.columns.erase("strand");
    copies.columns.merge(inherited.columns);

    copies.columns["id"] = numbersApart(copies.at("id"), placeRows, places, isSourceAnimated);
    if (source.has("strand")) {
        copies.columns["strand"] = numbersApart(copies.at("strand"), placeRows, places, isSourceAnimated);
    }
    return copies;
}

}  // namespace

Geometry looseCopiesOn(const Geometry& source, const Attributes& places, bool isSourceAnimated) {
    Geometry copies;
    if (source.points) {
        copies.points = looseCopiesOfPoints(*source.points, places, isSourceAnimated);
    }
    if (source.paths) {
        Paths paths{.points = looseCopiesOfPoints(source.paths->points, places, isSourceAnimated)};
        for (std::size_t copy = 0; copy < places.size; ++copy) {
            for (Path run : source.paths->runs) {
                run.first += static_cast<std::uint32_t>(copy * source.paths->points.size);
                paths.runs.push_back(run);
            }
        }
        copies.paths = std::move(paths);
    }
    return copies;
}

}  // namespace kiln
