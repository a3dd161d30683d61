#include "obj/obj_survey.h"

#include <charconv>
#include <cmath>
#include <utility>

#include "common/format_error.h"
#include "obj/lines.h"

namespace kiln::formats {
namespace {

bool hasAnotherObjWord(std::string_view arguments) { return !arguments.empty() && !arguments.starts_with('#'); }

/// Quotes a word for a message, and cuts it short if it is long.
std::string quoteObjWord(std::string_view word) {
    constexpr std::size_t longestQuote = 40;
    return "`" + std::string(word.substr(0, longestQuote)) + "`";
}

/// Returns whether the whole word is a number.
template <class Number>
bool parseObjWord(std::string_view word, Number& number) {
    const std::from_chars_result parsed = std::from_chars(word.data(), word.data() + word.size(), number);
    return parsed.ptr == word.data() + word.size();
}

bool isFiniteObjNumber(std::string_view word) {
    // The limit is a little below the largest float.
    constexpr double magnitudeLimit = 3e38;
    if (word.starts_with('+')) {
        word.remove_prefix(1);
    }

    double value = 0;
    const bool isNumber = parseObjWord(word, value);
    return isNumber && std::abs(value) < magnitudeLimit;
}

/// Whether an index names one of `count` elements. Indices count from 1, or back from the latest if they are negative.
bool isObjIndexWithin(std::string_view word, std::int64_t count) {
    std::int64_t index = 0;
    const bool isNumber = parseObjWord(word, index);
    return isNumber && index != 0 && index >= -count && index <= count;
}

class ObjSurveyor {
public:
    explicit ObjSurveyor(const ObjMaterials& materials) : materials_(&materials) {
        survey_.leftOut = materials.leftOut;
    }

    ObjSurvey survey(std::string_view text) {
        while (!text.empty()) {
            ++lineNumber_;
            surveyLine(takeLine(text));
        }
        return std::move(survey_);
    }

private:
    void surveyLine(const ObjLine& line) {
        if (line.keyword == "v") {
            surveyPosition(line.arguments);
        } else if (line.keyword == "vt") {
            checkNumbers(line.arguments, /*fewest=*/1);
            ++uvCount_;
        } else if (line.keyword == "vn") {
            checkNumbers(line.arguments, /*fewest=*/3);
            ++normalCount_;
        } else if (line.keyword == "f") {
            surveyFace(line.arguments);
        } else if (line.keyword == "usemtl") {
            currentMaterial_ = materials_->indexByName.find(line.arguments)->second;
        } else if (line.keyword == "l") {
            survey_.leftOut.insert("lines");
        } else if (line.keyword == "p") {
            survey_.leftOut.insert("points");
        } else if (line.keyword == "curv" || line.keyword == "surf") {
            survey_.leftOut.insert("free-form curves and surfaces");
        }
    }

    [[noreturn]] void rejectLine(const std::string& problem) const {
        throw FormatError("line " + std::to_string(lineNumber_) + ": " + problem);
    }

    /// Returns how many numbers there are.
    std::size_t checkNumbers(std::string_view arguments, std::size_t fewest) const {
        std::size_t count = 0;
        while (hasAnotherObjWord(arguments)) {
            const std::string_view word = takeWord(arguments);
            if (!isFiniteObjNumber(word)) {
                rejectLine(quoteObjWord(word) + " is not a finite number");
            }
            ++count;
        }

        if (count < fewest) {
            rejectLine("a vertex has too few numbers; is the file truncated?");
        }
        return count;
    }

    void surveyPosition(std::string_view arguments) {
        constexpr std::size_t numbersWithColor = 6;
        const std::size_t count = checkNumbers(arguments, /*fewest=*/3);
        if (count >= numbersWithColor) {
            survey_.hasColors = true;
        }
        ++positionCount_;
    }

    /// A corner is `position/uv/normal`, and only the position is required.
    bool isValidCorner(std::string_view corner) const {
        const std::string_view position = takeUntil(corner, '/');
        const std::string_view uv = takeUntil(corner, '/');
        const std::string_view normal = takeUntil(corner, '/');

        const bool isValidUv = uv.empty() || isObjIndexWithin(uv, uvCount_);
        const bool isValidNormal = normal.empty() || isObjIndexWithin(normal, normalCount_);
        return isObjIndexWithin(position, positionCount_) && isValidUv && isValidNormal;
    }

    void surveyFace(std::string_view arguments) {
        std::uint32_t cornerCount = 0;
        while (hasAnotherObjWord(arguments)) {
            const std::string_view corner = takeWord(arguments);
            if (!isValidCorner(corner)) {
                rejectLine("the face's corner " + quoteObjWord(corner) + " names a vertex that does not exist");
            }
            ++cornerCount;
        }

        if (cornerCount < 3) {
            rejectLine("a face has fewer than three corners; is the file truncated?");
        }
        survey_.faces.push_back({cornerCount, currentMaterial_});
    }

    const ObjMaterials* materials_;
    ObjSurvey survey_;
    std::size_t lineNumber_ = 0;
    int currentMaterial_ = -1;
    std::int64_t positionCount_ = 0;
    std::int64_t uvCount_ = 0;
    std::int64_t normalCount_ = 0;
};

}  // namespace

ObjSurvey surveyObj(std::string_view text, const ObjMaterials& materials) {
    return ObjSurveyor(materials).survey(text);
}

}  // namespace kiln::formats
