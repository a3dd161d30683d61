#include "eval/sources.h"

#include <fmt/core.h>

#include "common/format_error.h"
#include "runtime/checksum.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;
using graphs::InputError;

bool isText(const fs::path& path) {
    return std::ranges::any_of(std::array{".obj", ".mtl", ".gltf"},
                               [&](const char* extension) { return graphs::hasExtension(path, extension); });
}

}  // namespace

std::string Sources::read(const fs::path& path, const graphs::Location& namedAt) {
    workspace.depend(path);
    graphs::expectFile(path, namedAt);
    const std::uintmax_t size = fs::file_size(path);
    if (size > memoryLimit()) {
        throw InputError(namedAt,
                         fmt::format("`{}` is larger than the memory limit (--max-memory)", path.generic_string()));
    }
    std::string bytes = graphs::readBytes(path);
    if (bytes.starts_with("version https://git-lfs")) {
        throw InputError(namedAt, fmt::format("`{}` is a Git LFS pointer, not the file itself", path.generic_string()),
                         "run `git lfs pull`");
    }
    return isText(path) ? graphs::toPlainText(std::move(bytes)) : bytes;
}

InputFilePtr Sources::file(const fs::path& path, const NodeType& reader, const graphs::Location& namedAt) {
    InputFilePtr& known = files_[{path, &reader}];
    if (known) {
        return known;
    }
    InputFile file{graphs::lowercase(path.extension().string()), read(path, namedAt)};
    const auto companion = [&](const std::string& name) {
        if (!file.companions.contains(name)) {
            file.companions.emplace(name, read(graphs::pathFrom({path, ""}, name), namedAt));
        }
        return runtime::bytesOf(file.companions.at(name));
    };
    try {
        file.materials = reader.scan != nullptr ? reader.scan(file, companion) : std::vector<std::string>();
    } catch (const formats::FormatError& error) {
        throw InputError(namedAt, fmt::format("cannot read `{}`: {}", path.generic_string(), error.what()));
    }
    std::string parts = file.extension + runtime::fingerprint(runtime::bytesOf(file.bytes));
    for (const auto& [name, bytes] : file.companions) {
        parts += runtime::fingerprint(runtime::bytesOf(bytes));
    }
    file.fingerprint = runtime::fingerprint(runtime::bytesOf(parts));
    return known = std::make_shared<const InputFile>(std::move(file));
}

InputFilePtr Sources::image(const fs::path& path, const graphs::Location& namedAt) {
    return file(path, nodeType("image.import"), namedAt);
}

std::shared_ptr<const graphs::MaterialFile> Sources::material(const graphs::Graph& graph, const std::string& name) {
    return workspace.material(graph, graphs::materialFileName(name));
}

}  // namespace kiln
