#include "support/process.h"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <fstream>

#include "text/source.h"

namespace kiln::test {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
    std::string name = (fs::temp_directory_path() / "kiln-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) {
        throw std::runtime_error("cannot create a scratch folder");
    }
    path = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

std::string quoted(const fs::path& path) { return "'" + path.string() + "'"; }

std::string readFile(const fs::path& path) { return graphs::readBytes(path); }

void writeFile(const fs::path& path, const std::string& bytes) {
    fs::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << bytes;
}

Run shell(const std::string& command, const fs::path& folder) {
    const ScratchFolder streams;
    std::string script = "unset KILN_CACHE KILN_REMOTE KILN_REMOTE_READ_ONLY; cd " + test::quoted(folder) + " && { " +
                         command + "\n} </dev/null >" + test::quoted(streams.path / "out") + " 2>" +
                         test::quoted(streams.path / "err");
    std::string name = "/bin/sh";
    std::string flag = "-c";
    const std::array<char*, 4> arguments{name.data(), flag.data(), script.data(), nullptr};
    const auto started = std::chrono::steady_clock::now();
    pid_t child = 0;
    int status = 0;
    rusage usage{};
    if (posix_spawn(&child, name.c_str(), nullptr, nullptr, arguments.data(), environ) != 0 ||
        wait4(child, &status, 0, &usage) != child) {
        throw std::runtime_error("cannot run " + command);
    }
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, readFile(streams.path / "out"),
            readFile(streams.path / "err"), seconds.count(), static_cast<double>(usage.ru_maxrss) * 1024};
}

}  // namespace kiln::test
