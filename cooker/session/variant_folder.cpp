#include "session/variant_folder.h"

#include <fmt/core.h>

#include <algorithm>

#include "cache/key.h"
#include "text/characters.h"

namespace kiln::session {
namespace {

std::string percentEscape(char letter) { return fmt::format("%{:02X}", static_cast<int>(letter)); }

/// Beside what file names cannot hold, this includes the `%`, `,` and `=` to which a variant's name gives a meaning.
bool needsEscapeInFolderName(char letter) {
    constexpr std::string_view reserved = "/\\:*?\"<>|%,=";
    const bool isControl = static_cast<unsigned char>(letter) < ' ';
    return isControl || reserved.find(letter) != std::string_view::npos;
}

/// Text is escaped so that a value can never lead out of its folder, or into the folder of another value.
std::string valueForFolderName(const graphs::Constant& value) {
    const bool isNumeric = value.type.has_value();
    if (isNumeric) {
        std::string numbers = value.print();
        std::erase(numbers, ' ');
        return numbers;
    }

    std::string name;
    for (const char letter : value.print()) {
        if (needsEscapeInFolderName(letter)) {
            name += percentEscape(letter);
        } else {
            name += letter;
        }
    }

    // Windows drops a dot or a space from the end of a name.
    if (name.ends_with('.') || name.ends_with(' ')) {
        const char last = name.back();
        name.pop_back();
        name += percentEscape(last);
    }
    return name;
}

/// A long name is cut between two characters, and ends in a hash of the whole name so that it stays unique.
std::string shortenFolderName(const std::string& name) {
    constexpr std::size_t longestName = 200;
    constexpr std::size_t hashDigits = 16;
    if (name.size() <= longestName) {
        return name;
    }

    const std::string suffix = "~" + sha256(name).substr(0, hashDigits);
    std::size_t keptBytes = longestName - suffix.size();
    while (keptBytes > 0 && !graphs::startsCharacter(name[keptBytes])) {
        --keptBytes;
    }
    return name.substr(0, keptBytes) + suffix;
}

}  // namespace

std::filesystem::path variantFolderOf(const CookedAsset& asset) {
    std::string variantName;
    for (const auto& [input, value] : asset.params) {
        const bool isVaried = std::find(asset.varied.begin(), asset.varied.end(), input) != asset.varied.end();
        if (!isVaried) {
            continue;
        }
        if (!variantName.empty()) {
            variantName += ",";
        }
        variantName += input + "=" + valueForFolderName(value);
    }

    std::filesystem::path folder = asset.name;
    if (!variantName.empty()) {
        folder /= shortenFolderName(variantName);
    }
    return folder;
}

}  // namespace kiln::session
