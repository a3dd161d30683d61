#include "recipe/meta.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "expression/lexer.h"
#include "text/characters.h"
#include "text/number.h"
#include "text/suggest.h"

namespace kiln::graphs::recipe {
namespace {

struct MetaSetting {
    std::string key;
    Location keyLocation;
    std::string_view value;
    Location valueLocation;
};

using MetaSettings = std::map<std::string, MetaSetting>;

std::string_view trimMetaText(std::string_view text, std::string_view blanks = " \t") {
    text.remove_prefix(skipWhile(text, 0, blanks));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Drops a comment in any of three styles, and the blanks, commas and semicolons around the rest.
std::string_view contentOfMetaLine(std::string_view line) {
    const std::size_t comment = std::min({line.find("//"), line.find("--"), line.find('#')});
    return trimMetaText(line.substr(0, comment), " \t,;");
}

/// `part` is a view into the file's text.
Location locationInMeta(const SourcePtr& source, std::string_view part) {
    return {source, static_cast<std::size_t>(part.data() - source->text.data())};
}

void readMetaLine(std::string_view line, const SourcePtr& source, MetaSettings& settings, Diagnostics& diagnostics) {
    const Location location = locationInMeta(source, line);
    const std::size_t equals = line.find('=');
    const std::string key(trimMetaText(line.substr(0, equals)));
    if (equals == std::string_view::npos || !isIdentifier(key)) {
        diagnostics.error(location, "expected `key = value`", "as in `lod_count = 2`");
        return;
    }
    if (settings.contains(key)) {
        diagnostics.error(location, fmt::format("`{}` is set twice", key));
        return;
    }

    const std::string_view value = trimMetaText(line.substr(equals + 1));
    settings[key] = {
        .key = key, .keyLocation = location, .value = value, .valueLocation = locationInMeta(source, value)};
}

/// A value in braces may run over several lines, of which only the first is read.
MetaSettings readMetaSettings(const SourcePtr& source, Diagnostics& diagnostics) {
    const std::string_view text = source->text;
    MetaSettings settings;
    std::ptrdiff_t openBraces = 0;
    std::size_t start = 0;
    while (start < text.size()) {
        const std::size_t end = skipUntil(text, start, "\n");
        const std::string_view line = contentOfMetaLine(text.substr(start, end - start));
        if (openBraces <= 0 && !line.empty()) {
            readMetaLine(line, source, settings, diagnostics);
        }
        openBraces += std::count(line.begin(), line.end(), '{');
        openBraces -= std::count(line.begin(), line.end(), '}');
        start = end + 1;
    }
    return settings;
}

/// Text that is no number gives NaN, which lies in no range.
double numberOfSetting(const MetaSetting& setting) {
    return parseDecimal(setting.value).value_or(std::numeric_limits<double>::quiet_NaN());
}

class MetaReader {
public:
    MetaReader(MetaSettings settings, Diagnostics& diagnostics)
        : settings_(std::move(settings)), diagnostics_(&diagnostics) {}

    std::vector<Level> readLevels() {
        const MetaSetting* countSetting = lookUp("lod_count");
        if (countSetting == nullptr) {
            return {};
        }

        // Level 0 is the mesh itself, and has no settings.
        const std::size_t count = readLevelCount(*countSetting);
        std::vector<Level> levels;
        double distance = 0;
        for (std::size_t level = 1; level < count; ++level) {
            distance = readDistance(level, distance);
            levels.push_back(
                {.location = countSetting->valueLocation, .distance = distance, .share = readShare(level)});
        }
        return levels;
    }

    Collision readCollision() {
        const MetaSetting* setting = lookUp("collision");
        if (setting == nullptr) {
            return Collision::None;
        }
        if (setting->value == "triangles") {
            return Collision::Triangles;
        }
        if (setting->value == "hull") {
            return Collision::Hull;
        }
        // An engine may have its own values for this key, and a file that has one must still cook.
        diagnostics_->warning(setting->valueLocation, fmt::format("Kiln does not use `collision = {}`", setting->value),
                              "it knows `triangles` and `hull`");
        return Collision::None;
    }

    void warnOfUnusedKeys() const {
        for (const auto& [key, setting] : settings_) {
            if (containsName(usedKeys_, key)) {
                continue;
            }
            const bool isDistanceKey = key.starts_with("lod") && key.ends_with("_distance");
            const bool isLevelKey = isDistanceKey || key.starts_with("autolod");
            const std::string hint =
                isLevelKey ? "only levels from 1 and below `lod_count` are set" : didYouMean(key, usedKeys_);
            diagnostics_->warning(setting.keyLocation, fmt::format("Kiln does not use `{}`", key), hint);
        }
    }

private:
    /// Notes that the key is used, and gives null if the file does not set it.
    const MetaSetting* lookUp(const std::string& key) {
        usedKeys_.push_back(key);
        const auto found = settings_.find(key);
        return found != settings_.end() ? &found->second : nullptr;
    }

    void reportOutOfRange(const MetaSetting& setting, const std::string& range) {
        const char* hint = hasAnyOf(setting.value, ",") ? "write decimals with a point" : "";
        diagnostics_->error(setting.valueLocation,
                            fmt::format("`{}` is `{}`, and must be {}", setting.key, setting.value, range), hint);
    }

    std::size_t readLevelCount(const MetaSetting& setting) {
        const double count = numberOfSetting(setting);
        if (count >= 1 && count <= 4 && count == std::floor(count)) {
            return static_cast<std::size_t>(count);
        }
        reportOutOfRange(setting, "1, 2, 3 or 4");
        return 1;
    }

    /// By default a level starts ten times as far away as the one before it, and no nearer than 10.
    double readDistance(std::size_t level, double previous) {
        constexpr double distanceLimit = 1e30;
        if (const MetaSetting* setting = lookUp(fmt::format("lod{}_distance", level))) {
            const double distance = numberOfSetting(*setting);
            if (distance > previous && distance < distanceLimit) {
                return distance;
            }
            reportOutOfRange(*setting, fmt::format("a number above {}", previous));
        }
        return std::max(10.0, 10 * previous);
    }

    std::optional<double> readShare(std::size_t level) {
        if (const MetaSetting* setting = lookUp(fmt::format("autolod{}", level))) {
            const double share = numberOfSetting(*setting);
            if (share >= 0 && share <= 1) {
                return share;
            }
            reportOutOfRange(*setting, "a number from 0 to 1");
        }
        return std::nullopt;
    }

    MetaSettings settings_;
    Diagnostics* diagnostics_;
    std::vector<std::string> usedKeys_;
};

}  // namespace

Meta readMeta(const SourcePtr& source, Diagnostics& diagnostics) {
    MetaReader reader(readMetaSettings(source, diagnostics), diagnostics);
    Meta meta{.levels = reader.readLevels(), .collision = reader.readCollision()};
    reader.warnOfUnusedKeys();
    return meta;
}

}  // namespace kiln::graphs::recipe
