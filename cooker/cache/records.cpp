#include "cache/records.h"

#include "runtime/cache_layout.h"
#include "runtime/json_fields.h"

namespace kiln {

struct Record {
    std::string key;
    std::string manifest;  ///< Of the one output.
    std::optional<Blob> object;
    std::vector<Warning> warnings;
};

struct NamedTranscript {
    std::string name;
    Transcript transcript;
};

template <class Visitor>
void fields(Visitor& visit, Warning& warning) {
    visit("node", warning.nodeKey);
    visit("level", warning.level);
    visit("message", warning.message);
    visit("suggestion", warning.suggestion);
}

template <class Visitor>
void fields(Visitor& visit, Record& record) {
    visit("key", record.key);
    visit("manifest", record.manifest);
    visit("object", record.object);
    visit("warnings", record.warnings);
}

template <class Visitor>
void fields(Visitor& visit, Transcript::Field& field) {
    visit("label", field.label);
    visit("value", field.value);
}

template <class Visitor>
void fields(Visitor& visit, NamedTranscript& named) {
    visit("name", named.name);
    visit("fields", named.transcript.fields);
}

namespace {

namespace fs = std::filesystem;

fs::path recordPath(const std::string& key) { return fs::path("records") / key.substr(0, 2) / key; }
fs::path transcriptPath(const std::string& asset) { return runtime::assetFolder(asset) / "transcript"; }

/// Whatever is wrong with the entry is a miss.
template <class Use>
auto read(const Store& store, const fs::path& path, const Use& use) -> decltype(use(std::string())) {
    try {
        const auto entry = store.readEntry(path);
        return entry ? use(*entry) : std::nullopt;
    } catch (const runtime::Failure&) {
        return std::nullopt;
    }
}

Record decodeRecord(std::string_view entry, const std::string& key) {
    auto record = runtime::decodeJson<Record>(runtime::unsealEntry("record", entry));
    runtime::expectIntact(record.key == key, "it is the record of another key");
    return record;
}

void write(const Store& store, const Record& record) {
    writeRecordEntry(store, record.key, runtime::sealEntry("record", runtime::encodeJson(record)));
}

}  // namespace

std::vector<Blob> filesOfRecord(std::string_view entry, const std::string& key) {
    const Record record = decodeRecord(entry, key);
    std::vector<Blob> files;
    if (record.object) {
        files.push_back(*record.object);
    } else {
        const auto outputs = runtime::decodeManifest(record.manifest);
        runtime::expectIntact(outputs.size() == 1, "it must hold one output");
        files = runtime::filesOf(outputs[0].output);
    }
    // A digest becomes a path, which checks that it is one.
    std::ranges::for_each(files, [](const Blob& file) { runtime::objectPath(file.digest); });
    return files;
}

std::optional<std::string> readRecordEntry(const Store& store, const std::string& key) {
    return read(store, recordPath(key), [&](const std::string& entry) {
        filesOfRecord(entry, key);
        return std::optional(entry);
    });
}

void writeRecordEntry(const Store& store, const std::string& key, std::string_view entry) {
    store.writeEntry(recordPath(key), entry);
}

std::optional<Baked> findBaked(const Store& store, const std::string& key) {
    return read(store, recordPath(key), [&](const std::string& entry) -> std::optional<Baked> {
        const Record record = decodeRecord(entry, key);
        const auto outputs = runtime::decodeManifest(record.manifest);
        const auto isIntact = [&](const Blob& file) { return store.get(file).has_value(); };
        if (outputs.size() != 1 || !std::ranges::all_of(runtime::filesOf(outputs[0].output), isIntact)) {
            return std::nullopt;
        }
        return Baked{outputs[0], record.warnings};
    });
}

void recordBaked(const Store& store, const std::string& key, const Baked& baked) {
    write(store, {key, runtime::encodeManifest({baked.stored}), std::nullopt, baked.warnings});
}

std::optional<StoredStep> findStep(const Store& store, const std::string& key) {
    return read(store, recordPath(key), [&](const std::string& entry) {
        const Record record = decodeRecord(entry, key);
        const auto file = record.object ? store.get(*record.object) : std::nullopt;
        return file ? std::optional(StoredStep{*file, record.warnings}) : std::nullopt;
    });
}

void recordStep(const Store& store, const std::string& key, const Blob& stored, std::vector<Warning> warnings) {
    write(store, {key, "", stored, std::move(warnings)});
}

std::optional<Transcripts> findTranscripts(const Store& store, const std::string& asset) {
    return read(store, transcriptPath(asset), [](const std::string& entry) {
        Transcripts transcripts;
        for (const NamedTranscript& named :
             runtime::decodeJson<std::vector<NamedTranscript>>(runtime::unsealEntry("transcript", entry))) {
            transcripts[named.name] = named.transcript;
        }
        return std::optional(transcripts);
    });
}

void recordTranscripts(const Store& store, const std::string& asset, const Transcripts& transcripts) {
    std::vector<NamedTranscript> list;
    for (const auto& [name, transcript] : transcripts) {
        list.push_back({name, transcript});
    }
    store.writeEntry(transcriptPath(asset), runtime::sealEntry("transcript", runtime::encodeJson(list)));
}

}  // namespace kiln
