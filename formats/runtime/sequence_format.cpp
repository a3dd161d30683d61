#include "sequence_format.h"

#include <algorithm>
#include <numeric>

namespace kiln::runtime::sequence {
namespace {

std::vector<std::uint32_t> rowsInIdOrder(std::span<const std::uint32_t> ids) {
    std::vector<std::uint32_t> rows(ids.size());
    std::iota(rows.begin(), rows.end(), 0U);
    if (!std::ranges::is_sorted(ids)) {
        std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) { return ids[row]; });
    }
    return rows;
}

void reorder(std::vector<std::uint32_t>& words, const std::vector<std::int32_t>& previous) {
    std::vector<std::uint32_t> moved(previous.size());
    for (std::size_t row = 0; row < previous.size(); ++row) {
        const auto source = static_cast<std::size_t>(previous[row]);
        moved[row] = source < words.size() ? words[source] : 0;
    }
    words = std::move(moved);
}

}  // namespace

RowMatch matchRows(std::span<const std::uint32_t> previousIds, std::span<const std::uint32_t> ids) {
    if (std::ranges::equal(previousIds, ids)) {
        return {};
    }
    RowMatch match{false, std::vector<std::int32_t>(ids.size(), -1), {}};
    const std::vector<std::uint32_t> before = rowsInIdOrder(previousIds);
    auto candidate = before.begin();
    for (const std::uint32_t row : rowsInIdOrder(ids)) {
        while (candidate != before.end() && previousIds[*candidate] < ids[row]) {
            ++candidate;
        }
        if (candidate != before.end() && previousIds[*candidate] == ids[row]) {
            match.previous[row] = static_cast<std::int32_t>(*candidate);
        } else {
            match.born.push_back(row);
        }
    }
    return match;
}

void Track::begin(std::uint32_t newFrame, bool startsGroup, std::int8_t newExponent, std::size_t rows,
                  const RowMatch& match) {
    fresh = startsGroup || value.empty() || newFrame != frame + 1 || newExponent != exponent ||
            (match.unchanged && rows != value.size());
    frame = newFrame;
    exponent = newExponent;
    if (fresh) {
        value.assign(rows, 0);
        change.assign(rows, 0);
    } else if (!match.unchanged) {
        reorder(value, match.previous);
        reorder(change, match.previous);
    }
}

void Track::finish(std::vector<std::uint32_t>& words, const RowMatch& match) {
    if (!fresh) {
        std::ranges::transform(words, value, change.begin(), std::minus());
        for (const std::uint32_t row : match.born) {
            change[row] = 0;
        }
    }
    value.swap(words);
}

}  // namespace kiln::runtime::sequence
