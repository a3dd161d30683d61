// Measures the samples: the sizes of their compressed exports, and the time that they take to cook.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bench/jobs.h"
#include "bench/measure.h"
#include "values/array.h"

namespace kiln::test {
namespace {

void compareExportSize(const std::string& name, const std::filesystem::path& folder) {
    const std::string exportCommand =
        fmt::format("cd {} && {} export {} --as gltf --cache {} -o {}", quotedSource("samples"), program(), name,
                    test::quoted(folder / "cache"), test::quoted(folder));
    const std::string file = fmt::format("{0}/{0}.glb", name);
    const bool isInstanced = name == "rock_field";
    const char* gltfpackFlag = isInstanced ? "-mi" : "-kn";
    const char* kilnFlag = isInstanced ? "--instancing" : "";

    // gltfpack compresses the plain export, which Kiln's compressed export then overwrites.
    mustRun(exportCommand, folder);
    mustRun(fmt::format("gltfpack -cc -vp 14 -vt 12 -vn 8 -vc 8 {} -i {} -o peer.glb", gltfpackFlag, file), folder);
    mustRun(fmt::format("{} --compress {}", exportCommand, kilnFlag), folder);

    const auto kilnBytes = static_cast<double>(std::filesystem::file_size(folder / file));
    const auto gltfpackBytes = static_cast<double>(std::filesystem::file_size(folder / "peer.glb"));
    fmt::print("sizes    {:<26} Kiln {:>10}   gltfpack -cc {:>10}   {:.3f} times as large (target 1.05)\n", name,
               describeBytes(kilnBytes), describeBytes(gltfpackBytes), kilnBytes / gltfpackBytes);
}

/// Cooks in the samples' package, with the run's own empty folder as the cache.
Run cookSamplesFromScratch(const std::string& selection) {
    const std::string command = fmt::format("here=$PWD; cd {} && {} cook {} --json --cache \"$here\"",
                                            quotedSource("samples"), program(), selection);
    return medianRun(command, /*runs=*/1);
}

}  // namespace

void benchExportSizes() {
    const ScratchFolder folder;
    for (const char* name :
         {"arch", "house", "pagoda", "valley", "stair_tower", "rock_field", "effects.blast.wall_blast"}) {
        compareExportSize(name, folder.path);
    }
}

void benchSamples() {
    const Run wholePackage = cookSamplesFromScratch(".");
    const Run blenderSmoke = runBlenderJob("smoke");
    printComparison({.job = "samples",
                     .kilnSeconds = wholePackage.seconds,
                     .peer = "Blender's smoke, three runs",
                     .peerSeconds = 3 * blenderSmoke.seconds,
                     .target = 1,
                     .note = "the whole package from an empty cache"});

    const auto report = nlohmann::json::parse(wholePackage.out);
    for (const auto& asset : report["assets"]) {
        const auto name = asset["name"].get<std::string>();
        double bytes = 0;
        for (const auto& output : asset["outputs"]) {
            bytes += output["bytes"].get<double>();
        }
        const Run alone = cookSamplesFromScratch(name);
        fmt::print("  {:<36} {:6.2f} s   {}\n", name, alone.seconds, describeBytes(bytes));
    }
}

}  // namespace kiln::test
