#include "support/process.h"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <fstream>
#include <stdexcept>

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

fs::path sourcePath(const std::string& relative) { return fs::path(KILN_SOURCE) / relative; }

std::string quotedSource(const std::string& relative) { return test::quoted(sourcePath(relative)); }

std::string program(const std::string& name) { return test::quoted(fs::path(KILN_BUILD) / name); }

int startShell(std::string script) {
    std::string name = "/bin/sh";
    std::string flag = "-c";
    const std::array<char*, 4> arguments{name.data(), flag.data(), script.data(), nullptr};
    pid_t child = 0;
    if (posix_spawn(&child, name.c_str(), nullptr, nullptr, arguments.data(), environ) != 0) {
        throw std::runtime_error("cannot run " + script);
    }
    return child;
}

Run shell(const std::string& command, const fs::path& folder) {
    const ScratchFolder streams;
    const fs::path outFile = streams.path / "out";
    const fs::path errFile = streams.path / "err";
    std::string script = "unset KILN_CACHE KILN_REMOTE KILN_REMOTE_READ_ONLY; ";
    script += "cd " + test::quoted(folder) + " && { " + command + "\n}";
    script += " </dev/null >" + test::quoted(outFile) + " 2>" + test::quoted(errFile);

    const auto started = std::chrono::steady_clock::now();
    const pid_t child = startShell(script);
    int status = 0;
    rusage usage{};
    if (wait4(child, &status, 0, &usage) != child) {
        throw std::runtime_error("cannot run " + command);
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;

    constexpr double bytesPerKibibyte = 1024;
    Run run;
    run.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    run.out = readFile(outFile);
    run.err = readFile(errFile);
    run.seconds = elapsed.count();
    run.peakBytes = static_cast<double>(usage.ru_maxrss) * bytesPerKibibyte;
    return run;
}

}  // namespace kiln::test
