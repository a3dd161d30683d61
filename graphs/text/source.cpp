#include "text/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <functional>

#include "text/diagnostics.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

namespace fs = std::filesystem;

bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

std::size_t lineStart(std::string_view text, std::size_t offset) { return text.substr(0, offset).rfind('\n') + 1; }

void appendUtf8(std::string& text, std::uint32_t code) {
    const unsigned extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    const std::uint32_t lead = extra == 0 ? 0 : 0xFF80U >> extra;
    text += static_cast<char>(lead | code >> (6 * extra));
    for (unsigned left = extra; left > 0; --left) {
        text += static_cast<char>(0x80U | (code >> (6 * (left - 1)) & 0x3FU));
    }
}

std::string fromUtf16(std::string_view bytes, bool bigEndian) {
    const auto unit = [&](std::size_t at) -> std::uint32_t {
        const std::uint32_t first = static_cast<unsigned char>(bytes[at]);
        const std::uint32_t second = static_cast<unsigned char>(bytes[at + 1]);
        return bigEndian ? first << 8U | second : second << 8U | first;
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        std::uint32_t code = unit(at);
        if (code >> 10U == 0x36 && at + 3 < bytes.size()) {
            at += 2;
            code = 0x10000 + ((code & 0x3FFU) << 10U | (unit(at) & 0x3FFU));
        }
        appendUtf8(text, code);
    }
    return text;
}

std::string toUtf8(std::string bytes) {
    const bool hasUnit = bytes.size() >= 2;
    if (bytes.starts_with("\xFF\xFE") || (hasUnit && bytes[0] != 0 && bytes[1] == 0)) {
        bytes = fromUtf16(bytes, false);
    } else if (bytes.starts_with("\xFE\xFF") || (hasUnit && bytes[0] == 0 && bytes[1] != 0)) {
        bytes = fromUtf16(bytes, true);
    }
    return bytes.starts_with("\xEF\xBB\xBF") ? bytes.substr(3) : bytes;
}

void unifyLineEnds(std::string& text) {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\r' || text[at + 1] != '\n') {
            text[kept++] = text[at] == '\r' ? '\n' : text[at];
        }
    }
    text.resize(kept);
}

std::size_t firstBadByte(const std::string& text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto lead = static_cast<unsigned char>(text[at]);
        if (lead == 0 || (lead >= 0x80 && lead < 0xC2) || lead > 0xF4) {
            return at;
        }
        const std::size_t start = at;
        for (int left = lead < 0x80 ? 0 : lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3; left > 0; --left) {
            if (!continuesCharacter(text[++at])) {
                return start;
            }
        }
    }
    return std::string::npos;
}

}  // namespace

int Location::line() const {
    return 1 + static_cast<int>(std::ranges::count(std::string_view(file->text).substr(0, offset), '\n'));
}

int Location::column() const {
    const std::size_t start = lineStart(file->text, offset);
    const auto before = std::string_view(file->text).substr(start, offset - start);
    return 1 + static_cast<int>(std::ranges::count_if(before, std::not_fn(continuesCharacter)));
}

std::string_view Location::lineText() const {
    const auto rest = std::string_view(file->text).substr(lineStart(file->text, offset));
    return rest.substr(0, rest.find('\n'));
}

std::string toPlainText(std::string bytes) {
    std::string text = toUtf8(std::move(bytes));
    unifyLineEnds(text);
    return text;
}

std::string readBytes(const fs::path& path) {
    std::string bytes(fs::file_size(path), '\0');
    std::ifstream stream(path, std::ios::binary);
    if (!stream.is_open() || stream.read(bytes.data(), static_cast<std::streamsize>(bytes.size())).bad()) {
        throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
    }
    bytes.resize(static_cast<std::size_t>(stream.gcount()));
    return bytes;
}

SourcePtr decodeSource(const fs::path& path, std::string bytes) {
    auto file = std::make_shared<SourceFile>(SourceFile{path, toPlainText(std::move(bytes))});
    std::string& text = file->text;
    if (const std::size_t bad = firstBadByte(text); bad != std::string::npos) {
        text.replace(bad, std::string::npos, "?");
        throw InputError({file, bad}, "this is not UTF-8 or UTF-16 text", "save the file as UTF-8");
    }
    if (text.starts_with("version https://git-lfs")) {
        throw InputError({file, 0}, "this is a Git LFS pointer, not the file itself", "run `git lfs pull`");
    }
    if (const std::size_t marker = ("\n" + text).find("\n<<<<<<< "); marker != std::string::npos) {
        throw InputError({file, marker}, "the file holds merge conflict markers", "finish the merge");
    }
    return file;
}

void expectFile(const fs::path& path, const Location& namedAt) {
    std::error_code problem;
    const auto status = fs::status(path, problem);
    if (fs::is_regular_file(status)) {
        return;
    }
    if (problem == std::errc::permission_denied) {
        throw std::system_error(problem, "cannot read " + path.string());
    }
    if (fs::exists(status)) {
        throw InputError(namedAt, fmt::format("`{}` is not a file", path.generic_string()));
    }
    std::vector<std::string> neighbours;
    for (const auto& item : fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", problem)) {
        neighbours.push_back(item.path().filename().string());
    }
    throw InputError(namedAt, fmt::format("there is no file `{}`", path.generic_string()),
                     didYouMean(path.filename().string(), neighbours));
}

SourcePtr readSource(const fs::path& path, const Location& namedAt) {
    expectFile(path, namedAt);
    const std::uintmax_t size = fs::file_size(path);
    if (size >= largestTextFile) {
        throw InputError({std::make_shared<SourceFile>(SourceFile{path, ""}), 0},
                         fmt::format("the file has {} bytes, and the limit for a text file is 16 MiB", size));
    }
    return decodeSource(path, readBytes(path));
}

fs::path pathFrom(const SourceFile& file, std::string relative) {
    std::ranges::replace(relative, '\\', '/');
    return (file.path.parent_path() / relative).lexically_normal();
}

std::string lowercase(std::string text) {
    for (char& letter : text) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return text;
}

bool hasExtension(const fs::path& path, std::string_view extension) {
    return lowercase(path.extension().string()) == lowercase(std::string(extension));
}

}  // namespace kiln::graphs
