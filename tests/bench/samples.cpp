#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bench/measure.h"
#include "values/array.h"

namespace kiln::test {

void exportSizes() {
    const ScratchFolder folder;
    for (const std::string name :
         {"arch", "house", "pagoda", "valley", "stair_tower", "rock_field", "effects.blast.wall_blast"}) {
        const std::string command =
            fmt::format("cd {} && {} export {} --as gltf --cache {} -o {}", test::quoted(sourcePath("samples")),
                        program(), name, test::quoted(folder.path / "cache"), test::quoted(folder.path));
        const std::string file = fmt::format("{0}/{0}.glb", name);
        const bool instances = name == "rock_field";
        mustRun(fmt::format(
                    "({0}) && gltfpack -cc -vp 14 -vt 12 -vn 8 -vc 8 {1} -i {2} -o peer.glb && ({0} --compress {3})",
                    command, instances ? "-mi" : "-kn", file, instances ? "--instancing" : ""),
                folder.path);
        const auto sizeOf = [&](const std::string& path) {
            return static_cast<double>(std::filesystem::file_size(folder.path / path));
        };
        fmt::print("sizes    {:<26} Kiln {:>10}   gltfpack -cc {:>10}   {:.3f} times as large (target 1.05)\n", name,
                   describeBytes(sizeOf(file)), describeBytes(sizeOf("peer.glb")), sizeOf(file) / sizeOf("peer.glb"));
    }
}

void gallery() {
    const auto cook = [](const std::string& what) {
        return median(fmt::format("here=$PWD; cd {} && {} cook {} --json --cache \"$here\"",
                                  test::quoted(sourcePath("samples")), program(), what),
                      1);
    };
    const Run all = cook(".");
    printRatio("samples", all.seconds, "Blender's smoke, three runs", 3 * blenderJob("smoke").seconds, 1,
               "the whole package from an empty cache");
    const auto report = nlohmann::json::parse(all.out);
    for (const auto& asset : report["assets"]) {
        double bytes = 0;
        std::ranges::for_each(asset["outputs"],
                              [&](const nlohmann::json& output) { bytes += output["bytes"].get<double>(); });
        fmt::print("  {:<36} {:6.2f} s   {}\n", asset["name"].get<std::string>(), cook(asset["name"]).seconds,
                   describeBytes(bytes));
    }
}

}  // namespace kiln::test
