#include "json_output.h"

namespace kiln::cli {
namespace {

Json toJson(const graphs::Diagnostic& diagnostic) {
    const graphs::Location& place = diagnostic.location;
    const bool inFile = place.file && !place.file->path.empty();
    return {{"severity", diagnostic.severity == graphs::Severity::Error ? "error" : "warning"},
            {"message", diagnostic.message},
            {"suggestion", diagnostic.suggestion},
            {"file", inFile ? place.file->path.generic_string() : ""},
            {"line", inFile ? place.line() : 0},
            {"column", inFile ? place.column() : 0},
            {"node", diagnostic.node}};
}

Json toJson(const runtime::StoredOutput& stored, const std::vector<std::string>* files) {
    const runtime::Output& output = stored.output;
    Json json{{"kind", nameOf(output.kind)},
              {"digest", digestOf(stored)},
              {"bytes", bytesOf(output)},
              {"frames", output.frames},
              {"content", output.content}};
    if (files != nullptr) {
        json["files"] = *files;
    }
    for (std::size_t index = 0; output.kind == runtime::OutputKind::Model && index < output.levels.size(); ++index) {
        const runtime::Level& level = output.levels[index];
        json["lods"].push_back({{"distance", decimal(level.distance)},
                                {"triangles", level.triangles},
                                {"error", decimal(level.error)},
                                {"digest", level.file.digest}});
        if (files != nullptr) {
            json["lods"].back()["file"] = files->at(index);
        }
    }
    return json;
}

Json toJson(const CookedAsset& asset, const Report& report) {
    Json json{{"name", asset.name},
              {"params", Json::object()},
              {"digest", asset.manifest.digest},
              {"cached", asset.cookedNodes.empty()},
              {"nodes", {{"cooked", asset.cookedNodes}, {"reused", asset.reusedNodes}}},
              {"outputs", Json::object()}};
    for (const auto& [name, value] : asset.params) {
        json["params"][name] = value.type ? Json::parse(value.print()) : Json(value.text);
    }
    for (const auto& [node, reason] : asset.reasons) {
        json["explain"][node] = reason;
    }
    for (const runtime::StoredOutput& stored : asset.outputs) {
        const auto files = report.files.find({&asset, stored.output.name});
        json["outputs"][stored.output.name] = toJson(stored, files != report.files.end() ? &files->second : nullptr);
        if (const auto exported = report.exported.find({&asset, stored.output.name});
            exported != report.exported.end()) {
            std::ranges::copy(exported->second, std::back_inserter(json["outputs"][stored.output.name]["files"]));
        }
    }
    return json;
}

}  // namespace

double decimal(float value) { return graphs::Constant::of(Type::Float, std::array{double{value}}).decimal(); }

std::string printed(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json toJson(const Report& report) {
    Json json{{"ok", report.ok()}, {"assets", Json::array()}, {"diagnostics", Json::array()}};
    for (const CookedAsset& asset : report.assets) {
        json["assets"].push_back(toJson(asset, report));
    }
    for (const auto& [place, asset] : report.failed) {
        json["failed"].push_back({{"name", asset.name}, {"params", toJson(asset, report)["params"]}});
    }
    for (const graphs::Diagnostic& diagnostic : report.diagnostics.all()) {
        json["diagnostics"].push_back(toJson(diagnostic));
    }
    if (!report.otherFiles.empty()) {
        json["files"] = report.otherFiles;
    }
    return json;
}

std::string Report::json() const { return printed(toJson(*this)); }

}  // namespace kiln::cli
