// Shell commands, scratch folders and whole files, for the tests, the benchmarks and the fuzzer.
#pragma once

#include <filesystem>
#include <string>

namespace kiln::test {

#ifdef KILN_SANITIZED
constexpr bool isSanitized = true;
#else
constexpr bool isSanitized = false;
#endif

/// How a shell command ended, and what it cost.
struct Run {
    int status = 0;  ///< The exit status, or -1 after a signal.
    std::string out;
    std::string err;
    double seconds = 0;
    double peakBytes = 0;
};

/// Runs a shell command in a folder, without the caller's cache settings.
Run shell(const std::string& command, const std::filesystem::path& folder);
/// Starts a shell script and returns its process id. The caller must wait for the process.
int startShell(std::string script);
/// The path as one word of a shell command. The path must hold no apostrophe.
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
/// Creates the file's folders too.
void writeFile(const std::filesystem::path& path, const std::string& bytes);

/// The full path of a file in Kiln's checkout.
std::filesystem::path sourcePath(const std::string& relative);
/// The `sourcePath` as one word of a shell command.
std::string quotedSource(const std::string& relative);
/// A program in the build folder, as one word of a shell command.
std::string program(const std::string& name = "kiln");

}  // namespace kiln::test
