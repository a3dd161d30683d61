#include "procgraph/variations.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace kiln::graphs {
namespace {

/// Commas within brackets belong to a vector.
std::vector<std::string> itemsOf(const std::string& text) {
    std::vector<std::string> items(1);
    int depth = 0;
    for (const char letter : text) {
        depth += letter == '[' ? 1 : letter == ']' ? -1 : 0;
        if (letter == ',' && depth == 0) {
            items.emplace_back();
        } else if (letter != ' ' || !items.back().empty()) {
            items.back() += letter;
        }
    }
    return items;
}

void addRange(const std::string& item, const PortSpec& input, std::vector<Constant>& values) {
    const auto fail = [&](const std::string& problem) {
        throw InputError({}, fmt::format("the range `{}={}` {}", input.name, item, problem),
                         "write FIRST..LAST or FIRST..LAST:STEP, as in 0..120:10");
    };
    const auto number = [&](std::size_t first, std::size_t last) {
        double value = std::numeric_limits<double>::infinity();  // It stays if the text is out of range.
        if (first == last || std::from_chars(&item[first], item.data() + last, value).ptr != item.data() + last ||
            !std::isfinite(value)) {
            fail("is not made of numbers");
        }
        return value;
    };
    const std::size_t dots = item.find("..");
    const std::size_t colon = std::min(item.find(':', dots), item.size());
    const double first = number(0, dots);
    const double last = number(dots + 2, colon);
    const double step = colon < item.size() ? number(colon + 1, item.size()) : 1;
    const double steps = std::floor((last - first) / step + 1e-9);
    if (step == 0 || steps < 0) {
        fail("never reaches its end");
    }
    if (input.number == Type::Int && (first != std::floor(first) || step != std::floor(step))) {
        fail("needs whole numbers");
    }
    if (steps + static_cast<double>(values.size()) >= mostVariants) {
        fail("is too long: the limit for a sweep is 1,000,000 variants");
    }
    for (std::size_t at = 0; at <= static_cast<std::size_t>(steps); ++at) {
        const double value = first + step * static_cast<double>(at);
        input.check(values.emplace_back(
                        Constant::of(input.number, std::array{std::abs(value) < std::abs(step) * 1e-9 ? 0 : value})),
                    {});
    }
}

}  // namespace

std::vector<Constant> parseVariation(const std::string& text, const PortSpec& input) {
    std::vector<Constant> values;
    for (const std::string& item : itemsOf(text)) {
        if (!input.takesText() && input.number != Type::Bool && item.find("..") != std::string::npos) {
            addRange(item, input, values);
        } else {
            values.push_back(parseLiteral(item, input));
        }
    }
    return values;
}

ParamSets setsOf(const std::string& input, std::span<const Constant> values) {
    ParamSets sets(values.size());
    std::ranges::transform(values, sets.begin(), [&](const Constant& value) { return Literals{{input, value}}; });
    return sets;
}

void expectVariants(double count, const Location& location) {
    if (count > mostVariants) {
        throw InputError(location, fmt::format("the sweep has {} variants, and the limit is 1,000,000", count));
    }
}

ParamSets combine(std::span<const ParamSets> axes, const Location& location) {
    double count = 1;
    std::ranges::for_each(axes, [&](const ParamSets& axis) { count *= static_cast<double>(axis.size()); });
    expectVariants(count, location);
    ParamSets sets(static_cast<std::size_t>(count));
    for (std::size_t index = 0; index < sets.size(); ++index) {
        std::size_t rest = index;
        std::for_each(axes.rbegin(), axes.rend(), [&](const ParamSets& axis) {
            sets[index].insert(axis[rest % axis.size()].begin(), axis[rest % axis.size()].end());
            rest /= axis.size();
        });
    }
    return sets;
}

}  // namespace kiln::graphs
