#include "procgraph/shader_files.h"

#include <algorithm>

#include "procgraph/workspace.h"
#include "text/characters.h"

namespace kiln::graphs {
namespace {

namespace fs = std::filesystem;

struct ShaderInclude {
    std::string path;
    std::size_t quoteOffset = 0;  ///< Where the opening quote stands in the line.
};

std::optional<ShaderInclude> includeInShaderLine(std::string_view line) {
    constexpr std::string_view blanks = " \t";
    constexpr std::string_view directive = "include";

    const std::size_t hash = skipWhile(line, 0, blanks);
    if (!line.substr(hash).starts_with('#')) {
        return std::nullopt;
    }
    const std::size_t word = skipWhile(line, hash + 1, blanks);
    if (!line.substr(word).starts_with(directive)) {
        return std::nullopt;
    }
    const std::size_t quote = skipWhile(line, word + directive.size(), blanks);
    if (!line.substr(quote).starts_with('"')) {
        return std::nullopt;
    }

    const std::string_view afterQuote = line.substr(quote + 1);
    const std::string_view path = afterQuote.substr(0, afterQuote.find('"'));
    return ShaderInclude{std::string(path), quote};
}

/// If the line opens a block comment, the lines that the comment reaches are passed over too.
std::size_t startOfNextShaderLine(std::string_view text, std::size_t lineOffset, std::string_view line) {
    const std::string_view beforeLineComment = line.substr(0, line.find("//"));
    const std::size_t blockComment = beforeLineComment.find("/*");
    std::size_t position = lineOffset;
    if (blockComment != std::string_view::npos) {
        const std::size_t close = text.find("*/", lineOffset + blockComment + 2);
        position = std::min(close, text.size());
    }
    return skipUntil(text, position, "\n") + 1;
}

void appendShaderAndIncludes(const fs::path& file, const Location& namedAt, Workspace& workspace,
                             std::vector<ShaderSource>& files) {
    const std::string name = fs::absolute(file).lexically_normal().generic_string();
    for (const ShaderSource& known : files) {
        if (known.name == name) {
            return;
        }
    }
    const SourcePtr source = workspace.text(file, namedAt);
    files.push_back({name, source});

    const std::string_view text = source->text;
    std::size_t lineOffset = 0;
    while (lineOffset < text.size()) {
        const std::string_view rest = text.substr(lineOffset);
        const std::string_view line = rest.substr(0, rest.find('\n'));
        if (const std::optional<ShaderInclude> include = includeInShaderLine(line)) {
            const Location location{source, lineOffset + include->quoteOffset};
            appendShaderAndIncludes(pathFrom(*source, include->path), location, workspace, files);
        }
        lineOffset = startOfNextShaderLine(text, lineOffset, line);
    }
}

void dropCommonShaderFolder(std::vector<ShaderSource>& files) {
    if (files.empty()) {
        return;
    }
    std::string commonPrefix = files.front().name;
    for (const ShaderSource& file : files) {
        while (!file.name.starts_with(commonPrefix)) {
            commonPrefix.pop_back();
        }
    }

    const std::size_t folderLength = commonPrefix.rfind('/') + 1;
    for (ShaderSource& file : files) {
        file.name.erase(0, folderLength);
    }
}

}  // namespace

std::vector<ShaderSource> readShaderFiles(const fs::path& file, const Location& namedAt, Workspace& workspace,
                                          Diagnostics& diagnostics) {
    std::vector<ShaderSource> files;
    diagnostics.collect([&] { appendShaderAndIncludes(file, namedAt, workspace, files); });
    dropCommonShaderFolder(files);
    return files;
}

}  // namespace kiln::graphs
