#include "procgraph/variations.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "text/characters.h"
#include "text/number.h"

namespace kiln::graphs {
namespace {

/// Splits at commas, except at those within brackets, which belong to a vector. Spaces before an item are dropped.
std::vector<std::string> splitVariationItems(const std::string& text) {
    std::vector<std::string> items(1);
    int openBrackets = 0;
    for (const char letter : text) {
        if (letter == '[') {
            ++openBrackets;
        } else if (letter == ']') {
            --openBrackets;
        }

        const bool isLeadingSpace = letter == ' ' && items.back().empty();
        if (letter == ',' && openBrackets == 0) {
            items.emplace_back();
        } else if (!isLeadingSpace) {
            items.back() += letter;
        }
    }
    return items;
}

struct SweepRange {
    double first = 0;
    double last = 0;
    double step = 1;
};

[[noreturn]] void failSweepRange(std::string_view item, const PortSpec& input, std::string_view problem) {
    throw InputError({}, fmt::format("the range `{}={}` {}", input.name, item, problem),
                     "write FIRST..LAST or FIRST..LAST:STEP, as in 0..120:10");
}

/// Gives nothing unless all of the text is one finite number.
std::optional<double> parseSweepNumber(std::string_view text) {
    const std::optional<double> number = parseDecimal(text);
    if (number && !std::isfinite(*number)) {
        return std::nullopt;
    }
    return number;
}

SweepRange parseSweepRange(std::string_view item, const PortSpec& input) {
    const std::size_t dots = item.find("..");
    const std::size_t lastStart = dots + 2;
    const std::size_t colon = skipUntil(item, lastStart, ":");

    const std::optional<double> first = parseSweepNumber(item.substr(0, dots));
    const std::optional<double> last = parseSweepNumber(item.substr(lastStart, colon - lastStart));
    std::optional<double> step = 1;
    if (colon < item.size()) {
        step = parseSweepNumber(item.substr(colon + 1));
    }
    if (!first || !last || !step) {
        failSweepRange(item, input, "is not made of numbers");
    }
    return {*first, *last, *step};
}

void appendSweepRange(const std::string& item, const PortSpec& input, std::vector<Constant>& values) {
    // Rounding may leave a value this share of a step short of the end, or beside zero.
    constexpr double tolerance = 1e-9;

    const auto [first, last, step] = parseSweepRange(item, input);
    const double stepCount = std::floor((last - first) / step + tolerance);
    if (step == 0 || stepCount < 0) {
        failSweepRange(item, input, "never reaches its end");
    }
    const bool isWhole = first == std::floor(first) && step == std::floor(step);
    if (input.numberType == Type::Int && !isWhole) {
        failSweepRange(item, input, "needs whole numbers");
    }
    if (stepCount + static_cast<double>(values.size()) >= mostVariants) {
        failSweepRange(item, input, "is too long: the limit for a sweep is 1,000,000 variants");
    }

    for (std::size_t index = 0; index <= static_cast<std::size_t>(stepCount); ++index) {
        double number = first + step * static_cast<double>(index);
        if (std::abs(number) < std::abs(step) * tolerance) {
            number = 0;
        }
        values.push_back(Constant::of(input.numberType, std::array{number}));
        input.check(values.back(), {});
    }
}

}  // namespace

std::vector<Constant> parseVariation(const std::string& text, const PortSpec& input) {
    const bool takesRanges = !input.takesText() && input.numberType != Type::Bool;
    std::vector<Constant> values;
    for (const std::string& item : splitVariationItems(text)) {
        if (takesRanges && item.find("..") != std::string::npos) {
            appendSweepRange(item, input, values);
        } else {
            values.push_back(parseLiteral(item, input));
        }
    }
    return values;
}

ParamSets setsOf(const std::string& input, std::span<const Constant> values) {
    ParamSets sets(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
        sets[index].emplace(input, values[index]);
    }
    return sets;
}

void expectVariants(double count, const Location& location) {
    if (count > mostVariants) {
        throw InputError(location, fmt::format("the sweep has {} variants, and the limit is 1,000,000", count));
    }
}

ParamSets combine(std::span<const ParamSets> axes, const Location& location) {
    double count = 1;
    for (const ParamSets& axis : axes) {
        count *= static_cast<double>(axis.size());
    }
    expectVariants(count, location);

    // The index of a combination is a number with one digit for each axis, and the last axis has the lowest digit.
    ParamSets sets(static_cast<std::size_t>(count));
    for (std::size_t index = 0; index < sets.size(); ++index) {
        std::size_t digits = index;
        for (std::size_t axesLeft = axes.size(); axesLeft > 0; --axesLeft) {
            const ParamSets& axis = axes[axesLeft - 1];
            const Literals& chosen = axis[digits % axis.size()];
            sets[index].insert(chosen.begin(), chosen.end());
            digits /= axis.size();
        }
    }
    return sets;
}

}  // namespace kiln::graphs
