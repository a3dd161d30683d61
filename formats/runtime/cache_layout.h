// The layout of a cache folder. No file is an index of the others, so writers never collide.
//
//   objects/<ab>/<SHA-256>                   stored files, named by their bytes
//   assets/<name>/head                       the asset's current revision and its inputs
//   assets/<name>/<revision>/<parameters>    a reference to the manifest of one variant
//   assets/<name>/source-<source>            a file or material that only parameters name, as it was last cooked
//
// Names and parameters appear as fingerprints, which are safe on every file system. Heads, references and the cooker's
// own records are entries: one line "KILN <kind> <version> <XXH3-64 of the rest>", then JSON.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/runtime/output.h"
#include "kiln/runtime/params.h"

namespace kiln::runtime {

struct Head {
    std::string name;
    std::string revision;
    std::vector<Input> inputs;
    std::string versions;  ///< A hash of the versions of the ops, languages and libraries that shape the asset.
};

/// A file or material that a variant reads because a parameter names it. The revision cannot cover that, since it
/// is the same for all variants.
struct NamedSource {
    std::string name;
    std::string fingerprint;

    bool operator==(const NamedSource&) const = default;
};

/// The loader serves a variant only while its versions and named sources are those of the asset's last cook.
/// References in packs, and those that release 1 wrote, have neither.
struct Reference {
    Params params;
    Blob manifest;
    std::string versions;
    std::vector<NamedSource> namedSources;
};

/// These paths are relative to the cache folder. A digest or revision that is not hex throws a Damaged failure.
std::filesystem::path objectPath(std::string_view digest);
std::filesystem::path assetFolder(std::string_view name);
std::filesystem::path headPath(std::string_view name);
std::filesystem::path revisionFolder(const Head& head);
std::filesystem::path referencePath(const Head& head, const Params& resolved);
std::filesystem::path namedSourcePath(const Head& head, std::string_view name);

/// Puts the first line of an entry, with its checksum, before the body.
std::string sealEntry(std::string_view kind, std::string_view body);
/// Checks an entry and returns its body. Throws a Damaged or TooNew failure.
std::string_view unsealEntry(std::string_view kind, std::string_view entry);

std::string encode(const Head& head);
std::string encode(const Reference& reference);
std::string encode(const NamedSource& source);

/// These throw a Damaged or TooNew failure.
Head decodeHead(std::string_view entry);
Reference decodeReference(std::string_view entry);
NamedSource decodeNamedSource(std::string_view entry);

}  // namespace kiln::runtime
