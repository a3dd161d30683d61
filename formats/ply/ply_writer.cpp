#include "ply/ply_writer.h"

#include <algorithm>
#include <set>

#include "runtime/bytes.h"

namespace kiln::formats {

std::string writePly(const runtime::Table& points, std::span<const std::uint8_t> srgb) {
    std::vector<runtime::Column> columns = points.columns;
    std::ranges::stable_partition(columns, [](const runtime::Column& column) { return column.name == "position"; });
    std::string file = "ply\nformat binary_little_endian 1.0\nelement vertex " + std::to_string(points.rows) + "\n";
    std::set<std::string> taken{"red", "green", "blue", "alpha"};
    for (const runtime::Column& column : columns) {
        const std::size_t width = componentCount(column.type);
        const std::string prefix = column.name == "position" ? "" : column.name == "normal" ? "n" : column.name + "_";
        for (std::size_t component = 0; component < width; ++component) {
            file += holdsFloats(column.type) ? "property float " : "property int ";
            std::string name = width == 1 ? column.name : prefix + std::string_view("xyzw")[component];
            while (!taken.insert(name).second) {
                name += '_';
            }
            file += name + "\n";
        }
    }
    file += points.find("color") == nullptr
                ? ""
                : "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n";
    file += "end_header\n";
    for (std::size_t row = 0; row < points.rows; ++row) {
        for (const runtime::Column& column : columns) {
            const std::size_t size = componentCount(column.type) * 4;
            file += runtime::textOf(column.bytes.subspan(row * size, size));
        }
        file += srgb.empty() ? "" : runtime::textOf(std::as_bytes(srgb.subspan(row * 4, 4)));
    }
    return file;
}

}  // namespace kiln::formats
