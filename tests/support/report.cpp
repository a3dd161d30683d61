#include "support/report.h"

#include <cstring>

namespace kiln::test {

Json report(const Project& project, const std::string& arguments) {
    const Run run = project.kiln(arguments + " --json");
    REQUIRE_MESSAGE(run.status == 0, run.err);
    return Json::parse(run.out);
}

std::vector<std::string> digestsIn(const Json& result) {
    std::vector<std::string> digests;
    for (const Json& asset : result["assets"]) {
        digests.push_back(asset["digest"].get<std::string>());
    }
    return digests;
}

bool isAllCached(const Json& result) {
    for (const Json& asset : result["assets"]) {
        if (asset["cached"] != true) {
            return false;
        }
    }
    return true;
}

Json glbJson(const runtime::Asset& asset, std::size_t level) {
    constexpr std::size_t chunkSizeOffset = 12;
    constexpr std::size_t chunkOffset = 20;

    const auto file = asset.file(asset.outputs().front().levels.at(level).file);
    const auto* glb = reinterpret_cast<const char*>(file->bytes.data());
    std::uint32_t chunkSize = 0;
    std::memcpy(&chunkSize, glb + chunkSizeOffset, sizeof chunkSize);
    return Json::parse(glb + chunkOffset, glb + chunkOffset + chunkSize);
}

std::string example(const std::string& name) { return quotedSource("tests/examples/" + name + ".procGraph"); }

}  // namespace kiln::test
