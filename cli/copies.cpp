#include "copies.h"

#include <fmt/core.h>

#include "cache/store.h"
#include "runtime/bytes.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

struct Copy {
    fs::path path;
    runtime::FileBytes file;
};

/// One file for each level, in order, and then what a GLB would not hold.
std::vector<Copy> copiesOf(const runtime::StoredOutput& stored, const Store& store, const fs::path& folder) {
    const runtime::Output& output = stored.output;
    const bool isGlb = !stored.layouts.empty();
    const char* extension = isGlb ? "glb" : output.kind == runtime::OutputKind::Image ? "png" : "kseq";
    std::vector<Copy> copies;
    for (const runtime::Level& level : output.levels) {
        const std::string suffix = copies.empty() ? "" : fmt::format(".lod{}", copies.size());
        copies.push_back({folder / fmt::format("{}{}.{}", output.name, suffix, extension), store.require(level.file)});
    }
    for (runtime::Material material : output.materials) {
        for (const runtime::ShaderFile& shader : std::exchange(material.shader, {})) {
            copies.push_back({folder / "shaders" / graphs::materialFileName(material.name) / shader.name,
                              store.require(shader.file)});
        }
        for (const Blob& texture : isGlb ? std::vector<Blob>() : runtime::filesOf({.materials = {material}})) {
            const runtime::FileBytes file = store.require(texture);
            copies.push_back(
                {folder / "textures" /
                     (texture.digest + (runtime::textOf(file.bytes).starts_with("\x89PNG") ? ".png" : ".jpg")),
                 file});
        }
    }
    return copies;
}

/// `count=100,seed=2`. What a file name cannot hold is written as %XX, so a value can never lead out of the folder.
std::string variantFolder(const CookedAsset& asset, const std::vector<std::string>& varied) {
    std::string name;
    for (const auto& [input, value] : asset.params) {
        if (std::ranges::find(varied, input) == varied.end()) {
            continue;
        }
        name += (name.empty() ? "" : ",") + input + "=";
        for (const char letter : value.print()) {
            const bool isUnsafe = static_cast<unsigned char>(letter) < ' ' ||
                                  std::string_view("/\\:*?\"<>|%").find(letter) != std::string_view::npos;
            name += isUnsafe                      ? fmt::format("%{:02X}", static_cast<int>(letter))
                    : letter == ' ' && value.type ? ""
                                                  : std::string(1, letter);
        }
    }
    return name;
}

void copyAsset(const CookedAsset& asset, const fs::path& folder, Report& report) {
    const Store store(asset.cache);
    for (const runtime::StoredOutput& stored : asset.outputs) {
        std::vector<std::string> paths;
        for (const Copy& copy : copiesOf(stored, store, folder)) {
            system::writeIfChanged(copy.path, copy.file.bytes);
            paths.push_back(copy.path.generic_string());
        }
        report.files[{&asset, stored.output.name}] = paths;
    }
    const fs::path manifest = folder / "manifest.json";
    system::writeIfChanged(manifest, store.require(asset.manifest).bytes);
    report.otherFiles.push_back(manifest.generic_string());
}

}  // namespace

void writeCopies(const fs::path& root, const std::vector<std::string>& varied, Report& report) {
    for (const CookedAsset& asset : report.assets) {
        report.attempt([&] { copyAsset(asset, root / asset.name / variantFolder(asset, varied), report); });
    }
}

void writeMissingMaterials(Report& report) {
    for (const CookedAsset& asset : report.assets) {
        for (const fs::path& file : asset.missingMaterials) {
            if (system::writeNew(file, runtime::bytesOf(graphs::standardMaterialText()))) {
                report.otherFiles.push_back(file.generic_string());
            }
        }
    }
}

}  // namespace kiln::cli
