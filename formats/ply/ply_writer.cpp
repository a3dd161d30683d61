#include "ply/ply_writer.h"

#include <algorithm>
#include <set>
#include <vector>

#include "runtime/bytes.h"

namespace kiln::formats {
namespace {

std::string plyPropertyName(const runtime::Column& column, std::size_t component) {
    if (componentCount(column.type) == 1) {
        return column.name;
    }

    constexpr std::string_view axisNames = "xyzw";
    std::string axis(axisNames.substr(component, 1));
    if (column.name == "position") {
        return axis;
    }
    if (column.name == "normal") {
        return "n" + axis;
    }
    return column.name + "_" + axis;
}

std::string plyHeader(const runtime::Table& points) {
    std::string header = "ply\nformat binary_little_endian 1.0\n";
    header += "element vertex " + std::to_string(points.rows) + "\n";

    std::set<std::string> takenNames{"red", "green", "blue", "alpha"};
    for (const runtime::Column& column : points.columns) {
        const std::string declaration = holdsFloats(column.type) ? "property float " : "property int ";
        for (std::size_t component = 0; component < componentCount(column.type); ++component) {
            std::string name = plyPropertyName(column, component);
            while (takenNames.contains(name)) {
                name += '_';
            }
            takenNames.insert(name);
            header += declaration + name + "\n";
        }
    }

    if (points.find("color") != nullptr) {
        header += "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n";
    }
    return header + "end_header\n";
}

}  // namespace

std::string writePly(const runtime::Table& points, std::span<const std::uint8_t> srgb) {
    constexpr std::size_t colorBytes = 4;

    // The position comes first in each row.
    runtime::Table ordered = points;
    std::stable_partition(ordered.columns.begin(), ordered.columns.end(),
                          [](const runtime::Column& column) { return column.name == "position"; });

    std::string file = plyHeader(ordered);
    for (std::size_t row = 0; row < ordered.rows; ++row) {
        for (const runtime::Column& column : ordered.columns) {
            const std::size_t rowBytes = componentCount(column.type) * runtime::componentBytes;
            file += runtime::textOf(column.bytes.subspan(row * rowBytes, rowBytes));
        }
        if (!srgb.empty()) {
            const std::span<const std::uint8_t> color = srgb.subspan(row * colorBytes, colorBytes);
            file += runtime::textOf(std::as_bytes(color));
        }
    }
    return file;
}

}  // namespace kiln::formats
