// What a reader of models had to leave out or guess, and the warnings that say so.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace kiln::formats {

/// A fault of a file that does not keep its model from opening.
enum class ImportFlaw : std::uint8_t {
    AbsentFile,
    GuessedFile,
    UnreadableTexture,
    UndefinedMaterial,
    UnclearValue,
    OpaqueTr,
    InvisibleMaterial,
    UnusableNormal,
    UnusableUv,
    UnusableColor,
    IncompleteFace,
};

struct ImportWarning {
    std::string message;
    std::string suggestion;
};

class ImportNotes {
public:
    /// `subject` names the file, the material or the line that has the flaw.
    void add(ImportFlaw flaw, const std::string& subject);
    void addGuessedFile(const std::string& namedPath, const std::string& foundPath);

    /// Gives one warning for each kind of flaw, which lists all of its subjects.
    std::vector<ImportWarning> warnings() const;

    std::set<std::string> leftOut;  ///< Names what the file holds that Kiln does not import.

private:
    std::map<ImportFlaw, std::set<std::string>> subjects_;
};

/// A name that is not UTF-8 is taken as Latin-1, as older Windows tools write it.
std::string importedNameAsUtf8(const std::string& name);

}  // namespace kiln::formats
