#include "obj/obj_survey.h"

#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "common/format_error.h"
#include "obj/lines.h"

namespace kiln::formats {
namespace {

bool hasAnotherObjWord(std::string_view arguments) { return !arguments.empty() && !arguments.starts_with('#'); }

/// Quotes a word for a message, and cuts it short if it is long.
std::string quoteObjWord(std::string_view word) {
    constexpr std::size_t longestQuote = 40;
    return "`" + importedNameAsUtf8(std::string(word.substr(0, longestQuote))) + "`";
}

/// Returns nothing unless the whole word is a number that a float can hold.
std::optional<double> parseFiniteObjNumber(std::string_view word) {
    // The limit is a little below the largest float.
    constexpr double magnitudeLimit = 3e38;
    word = withoutPlusSign(word);

    double value = 0;
    const std::from_chars_result parsed = std::from_chars(word.data(), word.data() + word.size(), value);
    if (parsed.ptr != word.data() + word.size()) {
        return std::nullopt;
    }
    // A number that is too small for a double is out of range too, and 0 is right for it.
    const bool isTiny = parsed.ec == std::errc::result_out_of_range && word.find('-', 1) != std::string_view::npos;
    const bool isNumber = parsed.ec == std::errc() || isTiny;
    if (isNumber && std::abs(value) < magnitudeLimit) {
        return value;
    }
    return std::nullopt;
}

/// The ways in which C libraries print NaN and infinity. Exporters write these for the normals of collapsed faces.
bool spellsNonFiniteObjNumber(std::string_view word) {
    const std::string lower = lowercaseObjWord(word);
    return lower.find("nan") != std::string::npos || lower.find("inf") != std::string::npos ||
           lower.find("#ind") != std::string::npos;
}

/// How many positions, UVs or normals there are.
struct ObjElementCount {
    std::int64_t soFar = 0;
    std::int64_t inFile = 0;

    /// An index counts from 1, or back from the latest element if it is negative. Returns -1 if it names no element.
    int indexOf(std::string_view word) const {
        word = withoutPlusSign(word);
        int number = 0;
        const std::from_chars_result parsed = std::from_chars(word.data(), word.data() + word.size(), number);
        if (parsed.ptr != word.data() + word.size() || number == 0 || number < -soFar || number > inFile) {
            return -1;
        }
        return number > 0 ? number - 1 : static_cast<int>(soFar + number);
    }
};

struct ObjNumbers {
    std::array<double, 3> first{};
    std::size_t count = 0;
    std::string_view badWord;  ///< The first word that is not a finite number, if there is one.
};

ObjNumbers parseObjNumbers(std::string_view arguments) {
    ObjNumbers numbers;
    while (hasAnotherObjWord(arguments)) {
        const std::string_view word = takeWord(arguments);
        const std::optional<double> value = parseFiniteObjNumber(word);
        if (!value) {
            numbers.badWord = word;
            break;
        }
        if (numbers.count < numbers.first.size()) {
            numbers.first[numbers.count] = *value;
        }
        ++numbers.count;
    }
    return numbers;
}

class ObjSurveyor {
public:
    ObjSurveyor(const ObjMaterials& materials, ImportNotes& notes) : materials_(&materials), notes_(&notes) {}

    ObjSurvey survey(std::string_view text) {
        countElements(text);
        const bool endsInMidLine = !text.ends_with('\n');
        while (!text.empty()) {
            ++lineNumber_;
            const ObjLine line = takeLine(text);
            mayBeCutOff_ = endsInMidLine && text.empty();
            surveyLine(line);
        }
        expectFiniteCorners();
        noteFlaws();
        return std::move(survey_);
    }

private:
    /// A file may have one flaw on every line, so only the first is described.
    struct Flaw {
        std::string first;
        std::size_t count = 0;
    };

    /// The totals are needed first, because a face may stand before its vertices.
    void countElements(std::string_view text) {
        while (!text.empty()) {
            const std::string_view keyword = takeLine(text).keyword;
            if (keyword == "v") {
                ++positions_.inFile;
            } else if (keyword == "vt") {
                ++uvs_.inFile;
            } else if (keyword == "vn") {
                ++normals_.inFile;
            }
        }
    }

    void surveyLine(const ObjLine& line) {
        if (line.keyword == "v") {
            surveyPosition(line);
        } else if (line.keyword == "vt") {
            surveyUvOrNormal(line, /*fewestNumbers=*/1, ImportFlaw::UnusableUv);
            ++uvs_.soFar;
        } else if (line.keyword == "vn") {
            surveyUvOrNormal(line, /*fewestNumbers=*/3, ImportFlaw::UnusableNormal);
            ++normals_.soFar;
        } else if (line.keyword == "f") {
            surveyFace(line.arguments);
        } else if (line.keyword == "usemtl") {
            currentMaterial_ = materials_->indexByName.find(line.arguments)->second;
        } else if (line.keyword == "l") {
            notes_->leftOut.insert("lines");
        } else if (line.keyword == "p") {
            notes_->leftOut.insert("points");
        } else if (line.keyword == "curv" || line.keyword == "surf") {
            notes_->leftOut.insert("free-form curves and surfaces");
        }
    }

    [[noreturn]] void rejectLine(const std::string& problem) const {
        throw FormatError("line " + std::to_string(lineNumber_) + ": " + problem);
    }

    void countFlaw(ImportFlaw kind, std::string_view word, const char* problem) {
        Flaw& flaw = flaws_[kind];
        if (flaw.count == 0) {
            flaw.first = "on line " + std::to_string(lineNumber_) + ", " + quoteObjWord(word) + " " + problem;
        }
        ++flaw.count;
    }

    /// A vertex that no face uses does not matter.
    void expectFiniteCorners() const {
        for (const ObjCorner& corner : survey_.corners) {
            const auto found = nonFinitePositions_.find(corner.position);
            if (found != nonFinitePositions_.end()) {
                throw FormatError(found->second);
            }
        }
    }

    void noteFlaws() {
        for (const auto& [kind, flaw] : flaws_) {
            std::string subject = flaw.first;
            if (flaw.count > 1) {
                subject += " (the first of " + std::to_string(flaw.count) + ")";
            }
            notes_->add(kind, subject);
        }
    }

    void expectNumbers(const ObjNumbers& numbers, std::size_t fewest) const {
        if (!numbers.badWord.empty()) {
            rejectLine(quoteObjWord(numbers.badWord) + " is not a finite number");
        }
        if (numbers.count < fewest) {
            rejectLine("a vertex has too few numbers; is the file truncated?");
        }
    }

    void keepVertexLine(std::string_view keyword, std::string_view arguments) {
        survey_.vertexLines += keyword;
        survey_.vertexLines += ' ';
        survey_.vertexLines += arguments;
        survey_.vertexLines += '\n';
    }

    void surveyPosition(const ObjLine& line) {
        constexpr std::size_t numbersWithColor = 6;
        const ObjNumbers numbers = parseObjNumbers(line.arguments);
        if (spellsNonFiniteObjNumber(numbers.badWord)) {
            nonFinitePositions_[static_cast<int>(positions_.soFar)] = "line " + std::to_string(lineNumber_) + ": " +
                                                                      quoteObjWord(numbers.badWord) +
                                                                      " is not a finite number";
            survey_.precisePositions.emplace_back();
            keepVertexLine(line.keyword, "0 0 0");
            ++positions_.soFar;
            return;
        }
        expectNumbers(numbers, /*fewest=*/3);
        if (numbers.count >= numbersWithColor) {
            survey_.hasColors = true;
        }
        survey_.precisePositions.push_back(numbers.first);
        keepVertexLine(line.keyword, line.arguments);
        ++positions_.soFar;
    }

    void surveyUvOrNormal(const ObjLine& line, std::size_t fewestNumbers, ImportFlaw flawIfUnusable) {
        const ObjNumbers numbers = parseObjNumbers(line.arguments);
        if (spellsNonFiniteObjNumber(numbers.badWord)) {
            countFlaw(flawIfUnusable, numbers.badWord, "is not a finite number");
            keepVertexLine(line.keyword, "0 0 0");
            return;
        }
        expectNumbers(numbers, fewestNumbers);
        keepVertexLine(line.keyword, line.arguments);
    }

    /// A corner is `position/uv/normal`, and only the position is required.
    ObjCorner readCorner(std::string_view word) {
        std::string_view unread = word;
        const std::string_view position = takeUntil(unread, '/');
        const std::string_view uv = takeUntil(unread, '/');
        const std::string_view normal = takeUntil(unread, '/');

        const ObjCorner corner{positions_.indexOf(position), uvs_.indexOf(uv), normals_.indexOf(normal)};
        if (corner.position < 0) {
            rejectLine("the face's corner " + quoteObjWord(word) + " names a vertex that does not exist");
        }
        if (!uv.empty() && corner.uv < 0) {
            countFlaw(ImportFlaw::UnusableUv, word, "names a UV that does not exist");
        }
        if (!normal.empty() && corner.normal < 0) {
            countFlaw(ImportFlaw::UnusableNormal, word, "names a normal that does not exist");
        }
        return corner;
    }

    void surveyFace(std::string_view arguments) {
        std::uint32_t cornerCount = 0;
        std::string_view unread = arguments;
        while (hasAnotherObjWord(unread)) {
            survey_.corners.push_back(readCorner(takeWord(unread)));
            ++cornerCount;
        }

        if (cornerCount >= 3) {
            survey_.faces.push_back({cornerCount, currentMaterial_});
            return;
        }
        if (mayBeCutOff_) {
            rejectLine("a face has fewer than three corners; is the file truncated?");
        }
        survey_.corners.resize(survey_.corners.size() - cornerCount);
        countFlaw(ImportFlaw::IncompleteFace, "f " + std::string(arguments), "has no area");
    }

    const ObjMaterials* materials_;
    ImportNotes* notes_;
    ObjSurvey survey_;
    std::map<ImportFlaw, Flaw> flaws_;
    std::map<int, std::string> nonFinitePositions_;  ///< The error for each.
    std::size_t lineNumber_ = 0;
    bool mayBeCutOff_ = false;  ///< The line is the last, and has no line end.
    int currentMaterial_ = -1;
    ObjElementCount positions_;
    ObjElementCount uvs_;
    ObjElementCount normals_;
};

}  // namespace

ObjSurvey surveyObj(std::string_view text, const ObjMaterials& materials, ImportNotes& notes) {
    return ObjSurveyor(materials, notes).survey(text);
}

}  // namespace kiln::formats
