#include "support/project.h"

#include <fstream>

#include "cache/key.h"
#include "eval/cook.h"
#include "eval/inputs.h"
#include "procgraph/params.h"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

CookedAsset tryCook(const fs::path& file, const std::vector<std::string>& params, const fs::path& cache) {
    Sources sources;
    CookedAsset failed;
    std::vector<CookedAsset> cooked;
    failed.outcome = outcomeOf(failed.diagnostics, [&] {
        Request request{sources.workspace.graph(file), {}, cache};
        for (const std::string& param : params) {
            const std::string name = param.substr(0, param.find('='));
            request.params[name] =
                parseLiteral(param.substr(name.size() + 1), graphs::expectInput(*request.graph, name, {}));
        }
        cooked = kiln::cook(sources, {&request, 1});
    });
    return cooked.empty() ? failed : cooked.front();
}

std::string rendered(const graphs::Diagnostics& diagnostics) {
    std::string text;
    for (const graphs::Diagnostic& diagnostic : diagnostics.all()) {
        text += render(diagnostic);
    }
    return text;
}

/// Tests also damage files on purpose, and those no longer have their name as their hash.
void keepModels(const fs::path& folder) {
    for (const auto& item : fs::recursive_directory_iterator(folder)) {
        std::string magic(4, ' ');
        if (item.is_regular_file() && std::ifstream(item.path()).read(magic.data(), 4) && magic == "glTF" &&
            item.path().filename() == sha256(readFile(item.path()))) {
            fs::copy_file(item.path(), modelsToValidate() / item.path().filename(), fs::copy_options::skip_existing);
        }
    }
}

}  // namespace

std::string graphOf(const std::string& nodes, const std::string& outputKeys, const std::string& graphKeys) {
    return "{ \"procGraph\": 1, " + (graphKeys.empty() ? "" : graphKeys + ",") + "\n\"nodes\": {" + nodes +
           "},\n\"outputs\": { \"out\": { \"from\": \"@out\", " + outputKeys + " } } }";
}

Project::~Project() {
    try {
        keepModels(folder_.path);
    } catch (...) {
        std::terminate();
    }
}

runtime::FramePtr Cooked::frame(std::size_t index, std::size_t level) const {
    const auto read = asset.frame(asset.output("out") != nullptr ? "out" : asset.outputs().front().name, index, level);
    REQUIRE_MESSAGE(read, read.error().message);
    return *read;
}

Cooked Project::cookFile(const std::string& file, const std::vector<std::string>& params,
                         const std::string& cache) const {
    const CookedAsset cooked = tryCook(path(file), params, path(cache));
    REQUIRE_MESSAGE(cooked.outcome == CookedAsset::Outcome::Cooked, rendered(cooked.diagnostics));
    const auto asset = runtime::Library::open(cooked.cache)->find(cooked.name, toRuntime(cooked.params));
    REQUIRE_MESSAGE(asset, asset.error().message);
    return {*asset, cooked.cookedNodes, rendered(cooked.diagnostics)};
}

Cooked Project::cook(const std::string& graph, const std::vector<std::string>& params) const {
    write("g.procGraph", graph);
    return cookFile("g.procGraph", params);
}

std::string Project::errors(const std::string& graph) const {
    write("g.procGraph", graph);
    const CookedAsset cooked = tryCook(path("g.procGraph"), {}, path(".kiln"));
    CHECK_MESSAGE(cooked.outcome == CookedAsset::Outcome::BadInput, graph, rendered(cooked.diagnostics));
    return rendered(cooked.diagnostics);
}

std::vector<fs::path> Project::filesIn(const std::string& folder) const {
    std::vector<fs::path> files;
    std::error_code absent;
    for (const auto& item : fs::recursive_directory_iterator(path(folder), absent)) {
        if (item.is_regular_file()) {
            files.push_back(item.path());
        }
    }
    std::ranges::sort(files);
    return files;
}

runtime::FramePtr cookNodes(const std::string& nodes) { return Project().cook(graphOf(nodes)).frame(); }

}  // namespace kiln::test
