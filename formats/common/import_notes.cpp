#include "common/import_notes.h"

#include <unicode/unistr.h>
#include <unicode/ustring.h>

namespace kiln::formats {
namespace {

/// The message is the part that stands before the list of subjects.
ImportWarning wordingOfImportFlaw(ImportFlaw flaw) {
    switch (flaw) {
        case ImportFlaw::AbsentFile:
            return {"the model names files that are not there, and is imported without them",
                    "put them where the model says, or beside it"};
        case ImportFlaw::GuessedFile:
            return {"the model names files that are not there, so the import reads others",
                    "correct the names in the model, or rename the files"};
        case ImportFlaw::UnreadableTexture:
            return {"the import leaves out textures that it cannot read", "save them as PNG or JPEG"};
        case ImportFlaw::UndefinedMaterial:
            return {"the model uses materials that its MTL files do not define",
                    "they are grey unless they have a `.mat` file"};
        case ImportFlaw::UnclearValue:
            return {"the MTL file has values that are not plain numbers",
                    "write one number, or three for a colour, with decimal points"};
        case ImportFlaw::OpaqueTr:
            return {"materials with `Tr 1` and no `d` are taken as opaque, as scanning tools mean it",
                    "add `d 1` to keep them opaque, or `d 0` to hide them"};
        case ImportFlaw::InvisibleMaterial:
            return {"materials with `d 0` are invisible", "write `d 1` to make them opaque"};
        case ImportFlaw::UnusableNormal:
            return {"faces whose normals cannot be used are shaded by `angle`", "export the model with its normals"};
        case ImportFlaw::UnusableUv:
            return {"corners whose UVs cannot be used are put on a corner of the texture",
                    "export the model with its UVs"};
        case ImportFlaw::UnusableColor:
            return {"corners whose colours cannot be used are white", "export the model with its colours"};
        case ImportFlaw::IncompleteFace: break;
    }
    return {"the import leaves out faces with fewer than three corners", "remove them from the model"};
}

}  // namespace

void ImportNotes::add(ImportFlaw flaw, const std::string& subject) {
    subjects_[flaw].insert(importedNameAsUtf8(subject));
}

void ImportNotes::addGuessedFile(const std::string& namedPath, const std::string& foundPath) {
    add(ImportFlaw::GuessedFile, "`" + foundPath + "` for `" + namedPath + "`");
}

std::vector<ImportWarning> ImportNotes::warnings() const {
    std::vector<ImportWarning> warnings;
    for (const auto& [flaw, subjects] : subjects_) {
        ImportWarning warning = wordingOfImportFlaw(flaw);
        const char* separator = ": ";
        for (const std::string& subject : subjects) {
            warning.message += separator + subject;
            separator = ", ";
        }
        warnings.push_back(std::move(warning));
    }
    return warnings;
}

std::string importedNameAsUtf8(const std::string& name) {
    const auto length = static_cast<std::int32_t>(name.size());
    UErrorCode status = U_ZERO_ERROR;
    // Without a buffer, ICU only checks the text.
    u_strFromUTF8(nullptr, 0, nullptr, name.data(), length, &status);
    if (status != U_INVALID_CHAR_FOUND) {
        return name;
    }
    std::string converted;
    icu::UnicodeString(name.data(), length, "ISO-8859-1").toUTF8String(converted);
    return converted;
}

}  // namespace kiln::formats
