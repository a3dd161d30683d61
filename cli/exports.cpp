#include "exports.h"

#include "copies.h"
#include "preview/settings.h"
#include "requests.h"
#include "runtime/bytes.h"
#include "runtime/mapped_file.h"

namespace kiln::cli {

namespace fs = std::filesystem;

void writeExport(const CookedAsset& asset, const graphs::Graph& graph, const exports::Request& request,
                 const fs::path& folder, Report& report) {
    graphs::Diagnostics forCheck;
    for (const exports::Exported& exported : exportAsset(load(asset), request, preview::readBlock(graph, forCheck),
                                                         Store(asset.cache), report.diagnostics)) {
        const auto before = runtime::mapFile(folder / exported.files.back().first);
        auto stale = exports::filesListedIn(before ? runtime::textOf(before->bytes) : "");
        for (const auto& [name, bytes] : exported.files) {
            system::writeIfChanged(folder / name, bytes);
            stale.erase(name);
            std::ranges::for_each(exported.outputs, [&, path = folder / name](const std::string& output) {
                report.exported[{&asset, output}].push_back(path.generic_string());
            });
        }
        for (const auto& [name, digest] : stale) {
            const auto file = fs::path(name).has_parent_path() || name.starts_with('.')
                                  ? std::nullopt
                                  : runtime::mapFile(folder / name);
            if (file && sha256(runtime::textOf(file->bytes)) == digest) {
                fs::remove(folder / name);
            }
        }
        report.otherFiles.push_back((folder / exported.files.back().first).generic_string());
    }
}

void writeListedExports(const Work& work, const fs::path& root, Report& report) {
    for (std::size_t at = 0; at < report.assets.size(); ++at) {
        for (const graphs::Json& listed :
             work.rules[at] ? std::span(work.rules[at]->exports) : std::span<const graphs::Json>()) {
            const exports::Request request = exports::readRequest(listed);
            writeExport(report.assets[at], *work.requests[at].graph, request,
                        root / folderOf(report.assets[at]) / request.format, report);
        }
    }
}

}  // namespace kiln::cli
