#include "copies.h"

#include <fmt/core.h>

#include <sstream>

#include "exports.h"
#include "math/parallel.h"
#include "runtime/bytes.h"
#include "runtime/failure.h"
#include "runtime/mapped_file.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

constexpr auto manifestName = "manifest.json";
constexpr auto bakedFoldersName = ".kiln-baked";

struct Copy {
    fs::path path;  ///< A texture's has no extension, which only its bytes tell.
    Blob blob;
    bool isTexture = false;
};

/// One file for each level, in order, and then what a GLB would not hold.
std::vector<Copy> copiesOf(const runtime::StoredOutput& stored) {
    const runtime::Output& output = stored.output;
    const bool isGlb = !stored.layouts.empty();
    const char* extension = isGlb ? "glb" : output.kind == runtime::OutputKind::Image ? "png" : "kseq";
    std::vector<Copy> copies;
    for (const runtime::Level& level : output.levels) {
        const std::string suffix = copies.empty() ? "" : fmt::format(".lod{}", copies.size());
        copies.push_back({fmt::format("{}{}.{}", output.name, suffix, extension), level.file});
    }
    for (runtime::Material material : output.materials) {
        for (const runtime::ShaderFile& shader : std::exchange(material.shader, {})) {
            copies.push_back(
                {fs::path("shaders") / graphs::materialFileName(material.name) / shader.name, shader.file});
        }
        for (const Blob& texture : isGlb ? std::vector<Blob>() : runtime::filesOf({.materials = {material}})) {
            copies.push_back({fs::path("textures") / texture.digest, texture, true});
        }
    }
    return copies;
}

bool staysInside(const fs::path& relative) {
    return relative.is_relative() && std::ranges::count(relative, fs::path("..")) == 0;
}

void removeWithEmptyFolders(const fs::path& root, const fs::path& relative) {
    std::error_code notEmpty;
    for (fs::path path = relative; !path.empty() && fs::remove(root / path, notEmpty);) {
        path = path.parent_path();
    }
}

/// The manifest that the last cook left in a folder says which files there are Kiln's. Returns whether there is one.
bool removeStale(const fs::path& root, const fs::path& folder, const std::set<fs::path>& wanted) {
    const auto manifest = runtime::mapFile(root / folder / manifestName);
    const auto outputs =
        runtime::guarded([&] { return runtime::decodeManifest(manifest ? runtime::textOf(manifest->bytes) : ""); });
    for (const runtime::StoredOutput& stored : outputs ? *outputs : std::vector<runtime::StoredOutput>()) {
        for (const Copy& copy : copiesOf(stored)) {
            for (const char* extension : copy.isTexture ? std::vector{".png", ".jpg"} : std::vector{""}) {
                const fs::path path = copy.path.string() + extension;
                const auto file =
                    wanted.contains(path) || !staysInside(path) ? std::nullopt : runtime::mapFile(root / folder / path);
                if (file && sha256(runtime::textOf(file->bytes)) == copy.blob.digest) {
                    removeWithEmptyFolders(root, folder / path);
                }
            }
        }
    }
    return static_cast<bool>(outputs);
}

/// What a file name cannot hold is written as %XX, so a value can never lead out of the folder or into another's.
std::string forFileName(const graphs::Constant& value) {
    std::string name;
    for (const char letter : value.print()) {
        const bool isUnsafe =
            static_cast<unsigned char>(letter) < ' ' ||
            std::string_view(value.type ? "" : "/\\:*?\"<>|%,=").find(letter) != std::string_view::npos;
        name += isUnsafe                      ? fmt::format("%{:02X}", static_cast<int>(letter))
                : letter == ' ' && value.type ? ""
                                              : std::string(1, letter);
    }
    // Windows drops these from the end of a name.
    return name.ends_with('.') || name.ends_with(' ')
               ? fmt::format("{}%{:02X}", name.substr(0, name.size() - 1), static_cast<int>(name.back()))
               : name;
}

/// Returns the files of each output.
std::vector<std::vector<std::string>> copyAsset(const CookedAsset& asset, const fs::path& root) {
    const Store store(asset.cache);
    const fs::path folder = folderOf(asset);
    std::vector<std::vector<std::string>> written;
    std::set<fs::path> wanted;
    for (const runtime::StoredOutput& stored : asset.outputs) {
        written.emplace_back();
        for (Copy& copy : copiesOf(stored)) {
            const runtime::FileBytes file = store.require(copy.blob);
            copy.path += !copy.isTexture ? "" : runtime::textOf(file.bytes).starts_with("\x89PNG") ? ".png" : ".jpg";
            system::writeIfChanged(root / folder / copy.path, file.bytes);
            written.back().push_back((root / folder / copy.path).generic_string());
            wanted.insert(copy.path);
        }
    }
    removeStale(root, folder, wanted);
    system::writeIfChanged(root / folder / manifestName, store.require(asset.manifest).bytes);
    return written;
}

/// A list of the folders of the last bake says which have left it.
void removeUnlisted(const fs::path& root, const Report& report) {
    std::set<std::string> folders;
    std::ranges::for_each(report.assets,
                          [&](const CookedAsset& asset) { folders.insert(folderOf(asset).generic_string()); });
    std::istringstream before(fs::exists(root / bakedFoldersName) ? graphs::readBytes(root / bakedFoldersName) : "");
    for (std::string folder; std::getline(before, folder);) {
        if (!folders.contains(folder) && staysInside(folder) && removeStale(root, folder, {})) {
            removeExports(root / folder);
            removeWithEmptyFolders(root, fs::path(folder) / manifestName);
        }
    }
    std::string list;
    std::ranges::for_each(folders, [&](const std::string& folder) { list += folder + "\n"; });
    system::writeIfChanged(root / bakedFoldersName, runtime::bytesOf(list));
}

}  // namespace

fs::path folderOf(const CookedAsset& asset) {
    constexpr std::size_t longestName = 200;
    std::string name;
    for (const auto& [input, value] : asset.params) {
        if (std::ranges::count(asset.varied, input) > 0) {
            name += fmt::format("{}{}={}", name.empty() ? "" : ",", input, forFileName(value));
        }
    }
    if (name.size() > longestName) {
        std::size_t cut = longestName - 17;
        for (; (static_cast<unsigned char>(name[cut]) & 0xC0U) == 0x80U && cut > 0; --cut) {
        }
        name = name.substr(0, cut) + "~" + sha256(name).substr(0, 16);
    }
    return name.empty() ? fs::path(asset.name) : fs::path(asset.name) / name;
}

void writeCopies(const fs::path& root, Report& report, bool isBakeList) {
    if (root.empty()) {
        return;
    }
    if (isBakeList) {
        removeUnlisted(root, report);
    }
    std::vector<std::vector<std::vector<std::string>>> written(report.assets.size());
    report.runStep([&] {
        parallelEach(written.size(), [&](std::size_t at) { written[at] = copyAsset(report.assets[at], root); });
    });
    for (std::size_t at = 0; at < written.size(); ++at) {
        const CookedAsset& asset = report.assets[at];
        for (std::size_t output = 0; output < written[at].size(); ++output) {
            report.files[{&asset, asset.outputs[output].output.name}] = written[at][output];
        }
        if (!written[at].empty()) {
            report.otherFiles.push_back((root / folderOf(asset) / manifestName).generic_string());
        }
    }
}

}  // namespace kiln::cli
