#include "recipe/meta.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "expression/lexer.h"
#include "text/suggest.h"

namespace kiln::graphs::recipe {
namespace {

struct Setting {
    Location key;
    Location value;
    std::string_view text;
};

std::string_view trimmed(std::string_view text, std::string_view blanks = " \t") {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// A value in braces may run over several lines.
std::map<std::string, Setting> readSettings(const SourcePtr& source, Diagnostics& diagnostics) {
    std::map<std::string, Setting> settings;
    const auto placeOf = [&](std::string_view part) {
        return Location{source, static_cast<std::size_t>(part.data() - source->text.data())};
    };
    std::ptrdiff_t openBraces = 0;
    for (std::string_view rest = source->text; !rest.empty();) {
        std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        line = trimmed(line.substr(0, std::min({line.find("//"), line.find("--"), line.find('#')})), " \t,;");
        const bool isWithinValue = openBraces > 0;
        openBraces += std::ranges::count(line, '{') - std::ranges::count(line, '}');
        const std::size_t equals = line.find('=');
        const std::string key(trimmed(line.substr(0, equals)));
        if (isWithinValue || line.empty()) {
            continue;
        }
        if (equals == std::string_view::npos || !isIdentifier(key)) {
            diagnostics.error(placeOf(line), "expected `key = value`", "as in `lod_count = 2`");
        } else if (const std::string_view value = trimmed(line.substr(equals + 1));
                   !settings.emplace(key, Setting{placeOf(line), placeOf(value), value}).second) {
            diagnostics.error(placeOf(line), fmt::format("`{}` is set twice", key));
        }
    }
    return settings;
}

}  // namespace

std::vector<Level> readMeta(const SourcePtr& source, Diagnostics& diagnostics) {
    std::map<std::string, Setting> settings = readSettings(source, diagnostics);
    std::vector<std::string> known;
    Location last{source, 0};
    const auto take = [&](const std::string& key, const std::string& range,
                          const auto& isInRange) -> std::optional<double> {
        const auto setting = settings.extract(known.emplace_back(key));
        if (!setting) {
            return std::nullopt;
        }
        const std::string_view text = setting.mapped().text;
        last = setting.mapped().value;
        double number = 0;
        const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (problem != std::errc() || end != text.data() + text.size() || !isInRange(number)) {
            diagnostics.error(last, fmt::format("`{}` is `{}`, and must be {}", key, text, range),
                              text.find(',') != std::string_view::npos ? "write decimals with a point" : "");
            return std::nullopt;
        }
        return number;
    };
    const double count = take("lod_count", "1, 2, 3 or 4", [](double number) {
                             return number >= 1 && number <= 4 && number == std::floor(number);
                         }).value_or(1);
    std::vector<Level> levels(static_cast<std::size_t>(count) - 1, Level{last});
    for (std::size_t at = 0; at < levels.size(); ++at) {
        const double before = at > 0 ? levels[at - 1].distance : 0;
        levels[at].distance =
            take(fmt::format("lod{}_distance", at + 1), fmt::format("a number above {}", before), [&](double number) {
                return number > before && number < 1e30;
            }).value_or(std::max(10.0, 10 * before));
        levels[at].share = take(fmt::format("autolod{}", at + 1), "a number from 0 to 1",
                                [](double number) { return number >= 0 && number <= 1; });
    }
    for (const auto& [key, setting] : settings) {
        const bool isOfLevel = key.starts_with("autolod") || (key.starts_with("lod") && key.ends_with("_distance"));
        diagnostics.warning(setting.key, fmt::format("Kiln does not use `{}`", key),
                            isOfLevel ? "only levels from 1 and below `lod_count` are set" : didYouMean(key, known));
    }
    return levels;
}

}  // namespace kiln::graphs::recipe
