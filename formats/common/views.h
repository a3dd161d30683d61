// What the writers take: plain spans with one array for each component.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/runtime/frame.h"

namespace kiln::formats {

using runtime::ColumnType;

/// Receives a file's bytes in order.
using Sink = std::function<void(std::span<const std::byte>)>;
/// Calls its second argument once with each number below the first, in any order and on any threads.
using ForEach = std::function<void(std::size_t, const std::function<void(std::size_t)>&)>;

struct ColumnView {
    std::string name;
    ColumnType type = ColumnType::Float;
    std::array<const std::uint32_t*, 4> components{};
    float precision = 0;  ///< The largest error that a sequence may make; 0 is lossless.

    const float* floats(std::size_t component) const { return reinterpret_cast<const float*>(components[component]); }
};

struct TableView {
    std::size_t rows = 0;
    std::vector<ColumnView> columns;

    /// Returns null if there is no such column.
    const ColumnView* find(std::string_view name) const {
        for (const ColumnView& column : columns) {
            if (column.name == name) {
                return &column;
            }
        }
        return nullptr;
    }
};

/// The writers' counterpart of `runtime::Shape`.
struct ShapeView {
    TableView vertices;
    std::span<const std::uint32_t> indices;
    std::vector<runtime::Part> parts;
    TableView instances;
    std::span<const std::uint32_t> instanceShapes;
};

}  // namespace kiln::formats
