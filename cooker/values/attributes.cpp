#include "values/attributes.h"

#include <fmt/core.h>

#include <bit>
#include <numeric>

#include "math/parallel.h"
#include "math/portable.h"
#include "math/random.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

/// Makes every column of `source` anew, with `size` rows that `word(column, component, row)` gives.
template <class Word>
Attributes derive(const Attributes& source, std::size_t size, const Word& word) {
    Attributes result{size, {}};
    for (const auto& [name, from] : source.columns) {
        Column& column = result.columns[name] = Column::make(from.type, size);
        for (std::size_t component = 0; component < column.width(); ++component) {
            parallelFor(size, [&word, component, old = &from, out = column.components[component].edit()](
                                  std::size_t row) { out[row] = word(*old, component, row); });
        }
    }
    return result;
}

}  // namespace

Column Column::make(Type type, std::size_t size) {
    Column column{type, {}};
    std::generate_n(column.components.begin(), column.width(), [size] { return Words(size); });
    return column;
}

Column Attributes::get(std::string_view name, Type type) const {
    if (has(name)) {
        return at(name);
    }
    const graphs::StandardAttribute* standard = graphs::findStandardAttribute(name);
    Column column = Column::make(standard != nullptr ? standard->type : type, size);
    for (std::size_t component = 0; component < column.width(); ++component) {
        float* out = column.editFloats(component);
        if (name == "id") {
            std::iota(column.components[0].edit(), column.components[0].edit() + size, 0U);
        } else if (name == "tail" && has("velocity")) {
            std::ranges::transform(at("velocity").floats(component), out, [](float speed) { return speed / -60; });
        } else {
            std::fill_n(out, size, standard != nullptr ? standard->defaults.at(component) : 0.0F);
        }
    }
    return column;
}

std::size_t Attributes::bytes() const {
    std::size_t words = 0;
    for (const auto& [name, column] : columns) {
        words += column.width() * size;
    }
    return words * 4;
}

Attributes gather(const Attributes& source, std::span<const std::uint32_t> rows) {
    return derive(source, rows.size(), [rows](const Column& column, std::size_t component, std::size_t row) {
        return column.components[component][rows[row]];
    });
}

Attributes concatenate(std::span<const Attributes> parts) {
    if (parts.size() == 1) {
        return parts.front();
    }
    Attributes result;
    std::vector<std::size_t> starts;
    for (const Attributes& part : parts) {
        starts.push_back(result.size);
        result.size += part.size;
        for (const auto& [name, column] : part.columns) {
            const Type type = result.columns.try_emplace(name, Column{column.type, {}}).first->second.type;
            if (type != column.type) {
                throw CookError(fmt::format("attribute `{}` is of type {} in one input and {} in another", name,
                                            nameOf(type), nameOf(column.type)),
                                "give it one type, or rename one of them");
            }
        }
    }
    for (auto& entry : result.columns) {
        Column& column = entry.second = Column::make(entry.second.type, result.size);
        parallelRanges(parts.size(), result.size > 65536 ? 1 : parts.size() + 1,
                       [&](std::size_t first, std::size_t last) {
                           for (std::size_t part = first; part < last; ++part) {
                               const Column from = parts[part].get(entry.first, column.type);
                               for (std::size_t component = 0; component < column.width(); ++component) {
                                   std::ranges::copy(from.components[component],
                                                     column.components[component].edit() + starts[part]);
                               }
                           }
                       });
    }
    return result;
}

std::uint32_t Blend::of(const Column& column, std::size_t component) const {
    if (!isFloating(column.type)) {
        const float first = 1 - second - third;
        return column.components[0][rows[first >= std::max(second, third) ? 0 : second >= third ? 1 : 2]];
    }
    const auto values = column.floats(component);
    // Symmetric in the rows, so that both sides of a seam get the same midpoint.
    return std::bit_cast<std::uint32_t>(
        values[rows[0]] == values[rows[1]] && (third == 0 || values[rows[0]] == values[rows[2]])
            ? values[rows[0]]
            : values[rows[0]] * (1 - second - third) + values[rows[1]] * second + values[rows[2]] * third);
}

Attributes blend(const Attributes& source, std::span<const Blend> blends) {
    Attributes result =
        derive(source, blends.size(), [blends](const Column& column, std::size_t component, std::size_t row) {
            return blends[row].of(column, component);
        });
    if (result.has("rotation")) {
        // A quaternion and its negation are one rotation, so each is first turned to the side of the first.
        parallelFor(result.size, [&, old = source.view<4>("rotation"),
                                  rotations = edit<4>(result.columns.at("rotation"))](std::size_t row) {
            const Blend& place = blends[row];
            const vec4 first = old[place.rows[0]];
            const auto toward = [&](std::uint32_t other) {
                return (glm::dot(first, old[other]) < 0 ? -old[other] : old[other]) - first;
            };
            const vec4 sum = first + toward(place.rows[1]) * place.second + toward(place.rows[2]) * place.third;
            rotations.set(row, sum == first || glm::dot(sum, sum) == 0 ? first : glm::normalize(sum));
        });
    }
    if (result.has("normal")) {
        const auto normals = edit<3>(result.columns.at("normal"));
        parallelFor(result.size, [&](std::size_t row) {
            if (blends[row].second != 0 || blends[row].third != 0) {
                normals.set(row, normalizeOr(normals[row], {0, 1, 0}));
            }
        });
    }
    return result;
}

void expectFinite(const Column& column, std::string_view name) {
    for (std::size_t component = 0; isFloating(column.type) && component < column.width(); ++component) {
        const auto values = column.floats(component);
        if (!rangeOf(values).finite) {
            const auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
            throw CookError(fmt::format("`{}{}` of element {} is {}, which is not a finite number", name,
                                        column.width() > 1 ? std::string{'.', "xyzw"[component]} : "",
                                        bad - values.begin(), std::isnan(*bad) ? "NaN" : "infinite"),
                            "floats overflow past 3.4e38: look at `exp`, `pow` and long products; in a recipe also at "
                            "`/ 0`, at `sqrt` below 0, and at `normalize` in place of `normalizeSafe`");
        }
    }
}

Indices firstEqualRows(std::span<const std::uint32_t* const> keys, std::size_t rows) {
    const auto word = [](const std::uint32_t* key, std::size_t row) { return key[row] == 0x80000000U ? 0U : key[row]; };
    Indices first(rows);
    std::uint32_t* out = first.edit();
    parallelFor(rows, [&](std::size_t row) {
        std::uint32_t hash = 0;
        for (const std::uint32_t* key : keys) {
            hash = (std::rotl(hash, 13) ^ word(key, row)) * hashSpread;
        }
        out[row] = mixHash(hash, 0);
    });
    constexpr std::uint32_t vacant = UINT32_MAX;
    const std::size_t mask = std::bit_ceil(rows * 2) - 1;
    Indices slots(mask + 1, vacant);
    std::uint32_t* table = slots.edit();
    for (std::uint32_t row = 0; row < rows; ++row) {
        std::size_t slot = out[row] & mask;
        while (table[slot] != vacant && !std::ranges::all_of(keys, [&](const std::uint32_t* key) {
                   return word(key, table[slot]) == word(key, row);
               })) {
            slot = (slot + 1) & mask;
        }
        out[row] = table[slot] = std::min(table[slot], row);
    }
    return first;
}

}  // namespace kiln
