#include "cache/records.h"

#include "runtime/cache_layout.h"
#include "runtime/json_fields.h"

namespace kiln {

struct Record {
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

/// Gives `use` the entry's JSON. Whatever is wrong with it is a miss.
template <class Stored, class Use>
auto read(const Store& store, const fs::path& path, std::string_view kind, const Use& use) -> decltype(use(Stored())) {
    try {
        const auto body = store.readEntry(path, kind);
        return body ? use(runtime::decodeJson<Stored>(*body)) : std::nullopt;
    } catch (const runtime::Failure&) {
        return std::nullopt;
    }
}

void write(const Store& store, const std::string& key, const Record& record) {
    store.writeEntry(recordPath(key), runtime::sealEntry("record", runtime::encodeJson(record)));
}

}  // namespace

std::optional<Baked> findBaked(const Store& store, const std::string& key) {
    return read<Record>(store, recordPath(key), "record", [&](const Record& record) -> std::optional<Baked> {
        const auto outputs = runtime::decodeManifest(record.manifest);
        const auto isIntact = [&](const Blob& file) { return store.get(file).has_value(); };
        if (outputs.size() != 1 || !std::ranges::all_of(runtime::filesOf(outputs[0].output), isIntact)) {
            return std::nullopt;
        }
        return Baked{outputs[0], record.warnings};
    });
}

void recordBaked(const Store& store, const std::string& key, const Baked& baked) {
    write(store, key, {runtime::encodeManifest({baked.stored}), std::nullopt, baked.warnings});
}

std::optional<runtime::FileBytes> findStep(const Store& store, const std::string& key) {
    return read<Record>(store, recordPath(key), "record",
                        [&](const Record& record) { return record.object ? store.get(*record.object) : std::nullopt; });
}

void recordStep(const Store& store, const std::string& key, std::span<const std::byte> bytes) {
    write(store, key, {"", store.put(bytes), {}});
}

std::optional<Transcripts> findTranscripts(const Store& store, const std::string& asset) {
    return read<std::vector<NamedTranscript>>(store, transcriptPath(asset), "transcript",
                                              [](const std::vector<NamedTranscript>& list) {
                                                  Transcripts transcripts;
                                                  for (const NamedTranscript& named : list) {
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
