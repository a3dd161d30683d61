#pragma once

#include <array>
#include <map>
#include <string>

#include "expression/types.h"
#include "math/geometry.h"
#include "values/array.h"

namespace kiln {

using graphs::Type;
using Words = Array<std::uint32_t>;

/// One attribute of every element. Each component is its own array, so SIMD code reads it as it is and a write to
/// `position.y` leaves x and z shared.
struct Column {
    Type type = Type::Float;
    std::array<Words, 4> components;

    /// Not initialised.
    static Column make(Type type, std::size_t size);

    std::size_t width() const { return graphs::widthOf(type); }
    std::size_t size() const { return components[0].size(); }
    std::span<const float> floats(std::size_t component = 0) const {
        return {reinterpret_cast<const float*>(components[component].data()), size()};
    }
    float* editFloats(std::size_t component = 0) { return reinterpret_cast<float*>(components[component].edit()); }
};

/// Reads or writes a column as vectors. It does not keep the column alive.
template <int Width, class Float>
struct VectorView {
    using Vector = glm::vec<Width, float>;

    std::array<Float*, Width> components{};

    Vector operator[](std::size_t row) const {
        Vector value;
        for (int at = 0; at < Width; ++at) {
            value[at] = components[static_cast<std::size_t>(at)][row];
        }
        return value;
    }
    void set(std::size_t row, Vector value) const {
        for (int at = 0; at < Width; ++at) {
            components[static_cast<std::size_t>(at)][row] = value[at];
        }
    }
};

template <int Width>
VectorView<Width, const float> view(const Column& column) {
    VectorView<Width, const float> vectors;
    for (std::size_t at = 0; at < Width; ++at) {
        vectors.components[at] = column.floats(at).data();
    }
    return vectors;
}

template <int Width>
VectorView<Width, float> edit(Column& column) {
    VectorView<Width, float> vectors;
    for (std::size_t at = 0; at < Width; ++at) {
        vectors.components[at] = column.editFloats(at);
    }
    return vectors;
}

/// Named columns over a number of elements.
struct Attributes {
    std::size_t size = 0;
    std::map<std::string, Column, std::less<>> columns;

    bool has(std::string_view name) const { return columns.contains(name); }
    /// The column must exist.
    const Column& at(std::string_view name) const { return columns.find(name)->second; }
    /// The column, or else a standard attribute's default, or else zeros of `type`.
    Column get(std::string_view name, Type type = Type::Float) const;

    template <int Width>
    VectorView<Width, const float> view(std::string_view name) const {
        return kiln::view<Width>(at(name));
    }
    VectorView<3, const float> positions() const { return view<3>("position"); }
    /// Replaces the column with one that is not initialised.
    template <int Width>
    VectorView<Width, float> create(const std::string& name) {
        return edit<Width>(columns[name] = Column::make(graphs::floatsOfWidth(Width), size));
    }
    std::uint32_t* createInts(const std::string& name) {
        return (columns[name] = Column::make(Type::Int, size)).components[0].edit();
    }

    std::size_t bytes() const;
};

/// The given rows, in that order; a row may repeat.
Attributes gather(const Attributes& source, std::span<const std::uint32_t> rows);
/// One after another. Missing columns get their defaults. Throws CookError if one name has two types.
Attributes concatenate(std::span<const Attributes> parts);

/// A new element between up to three old ones.
struct Blend {
    std::array<std::uint32_t, 3> rows{};
    float second = 0;  ///< The weights; the first has the rest.
    float third = 0;

    /// Floats are blended. Ints and bools come from the heaviest row.
    std::uint32_t of(const Column& column, std::size_t component) const;
};

Attributes blend(const Attributes& source, std::span<const Blend> blends);

/// Throws CookError naming the first element that holds an infinity or a NaN.
void expectFinite(const Column& column, std::string_view name);

/// For each row, the first row that has the same words in all `keys`. -0 equals 0.
Indices firstEqualRows(std::span<const std::uint32_t* const> keys, std::size_t rows);

}  // namespace kiln
