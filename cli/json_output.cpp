#include "json_output.h"

#include <array>

namespace kiln::cli {
namespace {

Json diagnosticToJson(const graphs::Diagnostic& diagnostic) {
    const graphs::Location& location = diagnostic.location;
    std::string file;
    int line = 0;
    int column = 0;
    if (location.file && !location.file->path.empty()) {
        file = location.file->path.generic_string();
        line = location.line();
        column = location.column();
    }

    Json json;
    json["severity"] = diagnostic.severity == graphs::Severity::Error ? "error" : "warning";
    json["message"] = diagnostic.message;
    json["suggestion"] = diagnostic.suggestion;
    json["file"] = file;
    json["line"] = line;
    json["column"] = column;
    json["node"] = diagnostic.node;
    return json;
}

Json lodToJson(const runtime::Level& level) {
    Json json;
    json["distance"] = shortestDecimal(level.distance);
    json["triangles"] = level.triangles;
    json["error"] = shortestDecimal(level.error);
    json["digest"] = level.file.digest;
    return json;
}

Json cookedOutputToJson(const CookedAsset& asset, const runtime::StoredOutput& stored, const Report& report) {
    const runtime::Output& output = stored.output;
    Json json;
    json["kind"] = runtime::nameOf(output.kind);
    json["digest"] = digestOf(stored);
    json["bytes"] = storedBytesOf(output);
    json["frames"] = output.frames;
    json["content"] = output.content;

    const std::vector<std::string> copies = report.copiesOf(asset, output);
    if (!copies.empty()) {
        json["files"] = copies;
    }

    if (output.kind == runtime::OutputKind::Model) {
        for (std::size_t level = 0; level < output.levels.size(); ++level) {
            Json lod = lodToJson(output.levels[level]);
            if (!copies.empty()) {
                // The copies start with one file for each level.
                lod["file"] = copies.at(level);
            }
            json["lods"].push_back(std::move(lod));
        }
    }

    for (const std::string& file : report.exportsOf(asset, output)) {
        json["files"].push_back(file);
    }
    return json;
}

Json constantToJson(const graphs::Constant& value) {
    const bool isText = !value.type.has_value();
    if (isText) {
        return value.text;
    }
    return Json::parse(value.print());
}

Json paramsToJson(const graphs::Literals& params) {
    Json json = Json::object();
    for (const auto& [name, value] : params) {
        json[name] = constantToJson(value);
    }
    return json;
}

Json cookedAssetToJson(const CookedAsset& asset, const Report& report) {
    Json json;
    json["name"] = asset.name;
    json["params"] = paramsToJson(asset.params);
    json["digest"] = asset.manifest.digest;
    json["cached"] = asset.cookedNodes.empty();
    json["nodes"]["cooked"] = asset.cookedNodes;
    json["nodes"]["reused"] = asset.reusedNodes;

    json["outputs"] = Json::object();
    for (const runtime::StoredOutput& stored : asset.outputs) {
        json["outputs"][stored.output.name] = cookedOutputToJson(asset, stored, report);
    }
    for (const CookedAsset::Reason& reason : asset.reasons) {
        json["explain"][reason.node] = reason.explanation;
    }
    return json;
}

Json failedAssetToJson(const CookedAsset& asset) {
    Json json;
    json["name"] = asset.name;
    json["params"] = paramsToJson(asset.params);
    return json;
}

}  // namespace

Json reportToJson(const Report& report) {
    Json json;
    json["ok"] = report.ok();

    json["assets"] = Json::array();
    for (const CookedAsset& asset : report.assets) {
        json["assets"].push_back(cookedAssetToJson(asset, report));
    }

    json["diagnostics"] = Json::array();
    for (const graphs::Diagnostic& diagnostic : report.diagnostics.all()) {
        json["diagnostics"].push_back(diagnosticToJson(diagnostic));
    }

    for (const Report::Failure& failure : report.failures) {
        json["failed"].push_back(failedAssetToJson(failure.asset));
    }
    if (!report.otherFiles.empty()) {
        json["files"] = report.otherFiles;
    }
    return json;
}

double shortestDecimal(float value) {
    const std::array<double, 1> numbers{value};
    return graphs::Constant::of(Type::Float, numbers).decimal();
}

std::string formatJson(const Json& json) {
    return json.dump(/*indent=*/2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

void printJson(const Json& json) { printResult(formatJson(json)); }

// This member is defined here so that report.cpp need not include the JSON library.
void Report::printAsJson() const { printJson(reportToJson(*this)); }

}  // namespace kiln::cli
