#pragma once

#include <filesystem>
#include <string>

namespace kiln::test {

#ifdef KILN_SANITIZED
constexpr bool isSanitized = true;
#else
constexpr bool isSanitized = false;
#endif

struct Run {
    int status = 0;
    std::string out;
    std::string err;
    double seconds = 0;
    double peakBytes = 0;
};

/// Runs a shell command in a folder.
Run shell(const std::string& command, const std::filesystem::path& folder);
std::string quoted(const std::filesystem::path& path);

/// A new folder that is removed again with all that it holds.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    std::filesystem::path path;
};

std::string readFile(const std::filesystem::path& path);
void writeFile(const std::filesystem::path& path, const std::string& bytes);

inline std::filesystem::path sourcePath(const std::string& relative) {
    return std::filesystem::path(KILN_SOURCE) / relative;
}
inline std::string program(const std::string& name = "kiln") {
    return test::quoted(std::filesystem::path(KILN_BUILD) / name);
}

}  // namespace kiln::test
