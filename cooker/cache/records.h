// Records say what was made for a key. A record is an entry of kind "record" whose JSON repeats its key,
// names an output or an object, and lists the warnings that making it gave.
#pragma once

#include <map>

#include "cache/store.h"
#include "runtime/manifest.h"

namespace kiln {

/// A warning as it is stored. It holds no node name or line, since those may change before a cache hit repeats it.
struct Warning {
    std::string nodeKey;  ///< Empty if the bake itself warns.
    int level = 0;        ///< The level of detail that it is about, if any.
    std::string message;
    std::string suggestion;
};

struct Baked {
    runtime::StoredOutput stored;
    std::vector<Warning> warnings;
    std::string manifest;  ///< The manifest of this output alone, once it is recorded.
};

/// Returns nothing unless the record and every file that its output names are intact.
std::optional<Baked> findBaked(const Store& store, const std::string& key);
/// The output's files must already be in the store.
void recordBaked(const Store& store, const std::string& key, Baked& baked);

/// The result of an expensive step within a bake.
struct StoredStep {
    runtime::FileBytes file;
    std::vector<Warning> warnings;
};

std::optional<StoredStep> findStep(const Store& store, const std::string& key);
void recordStep(const Store& store, const std::string& key, const Blob& stored, std::vector<Warning> warnings = {});

/// Returns a record's sealed entry, for copying it to another cache, or nothing if it is missing or damaged.
std::optional<std::string> readRecordEntry(const Store& store, const std::string& key);
void writeRecordEntry(const Store& store, const std::string& key, std::string_view entry);
/// The objects that an entry names. Throws a Damaged or TooNew failure unless the entry is a record for that key.
std::vector<Blob> filesOfRecord(std::string_view entry, const std::string& key);

/// The transcripts of an asset's nodes and outputs, by name.
using Transcripts = std::map<std::string, Transcript>;

std::optional<Transcripts> findTranscripts(const Store& store, const std::string& asset);
void recordTranscripts(const Store& store, const std::string& asset, const Transcripts& transcripts);

}  // namespace kiln
