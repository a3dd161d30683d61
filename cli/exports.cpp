#include "exports.h"

#include "copies.h"
#include "preview/settings.h"
#include "requests.h"
#include "runtime/bytes.h"
#include "runtime/mapped_file.h"

namespace kiln::cli {

namespace {

namespace fs = std::filesystem;
using Digests = std::map<std::string, std::string>;

Digests filesListedIn(const fs::path& sidecar) {
    const auto file = runtime::mapFile(sidecar);
    return exports::filesListedIn(file ? runtime::textOf(file->bytes) : "");
}

void removeIfUnchanged(const fs::path& folder, const Digests& files) {
    for (const auto& [name, digest] : files) {
        const auto file =
            fs::path(name).has_parent_path() || name.starts_with('.') ? std::nullopt : runtime::mapFile(folder / name);
        if (file && sha256(runtime::textOf(file->bytes)) == digest) {
            fs::remove(folder / name);
        }
    }
}

bool overwrites(const exports::Request& one, const exports::Request& other) {
    const auto isSame = [](const auto& a, const auto& b) {
        return a.first == b.first && a.second.print() == b.second.print();
    };
    return one.format == other.format && !std::ranges::equal(one.options, other.options, isSame) &&
           (one.output.empty() || other.output.empty() || one.output == other.output);
}

}  // namespace

void writeExport(const CookedAsset& asset, const graphs::Graph& graph, const exports::Request& request,
                 const fs::path& folder, Report& report) {
    graphs::Diagnostics forCheck;
    for (const exports::Exported& exported : exportAsset(load(asset), request, preview::readBlock(graph, forCheck),
                                                         Store(asset.cache), report.diagnostics)) {
        Digests stale = filesListedIn(folder / exported.files.back().first);
        for (const auto& [name, bytes] : exported.files) {
            system::writeIfChanged(folder / name, bytes);
            stale.erase(name);
            std::ranges::for_each(exported.outputs, [&, path = folder / name](const std::string& output) {
                report.exported[{&asset, output}].push_back(path.generic_string());
            });
        }
        removeIfUnchanged(folder, stale);
        report.otherFiles.push_back((folder / exported.files.back().first).generic_string());
    }
}

void removeExports(const fs::path& folder) {
    for (const std::string& format : exports::formatNames()) {
        std::error_code ignored;
        const std::vector<fs::path> files(fs::directory_iterator(folder / format, ignored), {});
        for (const fs::path& file : files) {
            if (const Digests listed =
                    file.string().ends_with("." + format + ".json") ? filesListedIn(file) : Digests();
                !listed.empty()) {
                removeIfUnchanged(folder / format, listed);
                fs::remove(file);
                fs::remove(folder / format, ignored);
            }
        }
    }
}

void writeListedExports(const Work& work, const fs::path& root, Report& report) {
    for (std::size_t at = 0; at < report.assets.size(); ++at) {
        std::vector<exports::Request> written;
        for (const graphs::Json& listed :
             work.rules[at] ? std::span(work.rules[at]->exports) : std::span<const graphs::Json>()) {
            const exports::Request request = exports::readRequest(listed);
            if (std::ranges::any_of(written,
                                    [&](const exports::Request& other) { return overwrites(request, other); })) {
                throw graphs::InputError(request.location, "this would overwrite another export as " + request.format,
                                         "keep one, and make the other with `kiln export`");
            }
            written.push_back(request);
            writeExport(report.assets[at], *work.requests[at].graph, request,
                        root / folderOf(report.assets[at]) / request.format, report);
        }
    }
}

}  // namespace kiln::cli
