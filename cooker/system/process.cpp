#include "system/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

namespace kiln::system {

Finished runProgram(const std::vector<std::string>& arguments) {
    std::vector<char*> words;
    words.reserve(arguments.size() + 1);
    for (const std::string& argument : arguments) {
        words.push_back(const_cast<char*>(argument.c_str()));
    }
    words.push_back(nullptr);
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot run " + arguments.at(0));
    }
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&streams, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, ends[1], STDERR_FILENO);
    posix_spawnattr_t ownGroup;
    posix_spawnattr_init(&ownGroup);
    posix_spawnattr_setflags(&ownGroup, POSIX_SPAWN_SETPGROUP);
    pid_t child = 0;
    const int problem = posix_spawnp(&child, words[0], &streams, &ownGroup, words.data(), environ);
    posix_spawnattr_destroy(&ownGroup);
    posix_spawn_file_actions_destroy(&streams);
    close(ends[1]);
    Finished finished;
    std::array<char, 4096> buffer{};
    for (ssize_t got = 0; (got = read(ends[0], buffer.data(), buffer.size())) > 0;) {
        finished.output.append(buffer.data(), static_cast<std::size_t>(got));
    }
    close(ends[0]);
    if (problem != 0) {
        throw std::system_error(problem, std::generic_category(), "cannot run " + arguments.at(0));
    }
    waitpid(child, &finished.status, 0);
    finished.status = WIFEXITED(finished.status) ? WEXITSTATUS(finished.status) : 128 + WTERMSIG(finished.status);
    return finished;
}

std::filesystem::path thisProgram() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string cLibrary() {
    std::array<char, 64> name{};
#ifdef _CS_GNU_LIBC_VERSION
    confstr(_CS_GNU_LIBC_VERSION, name.data(), name.size());
#endif
    return name.data();
}

const std::atomic<bool>& catchInterrupts() {
    static std::atomic<bool> interrupted = false;
    struct sigaction action{};
    action.sa_handler = [](int) { interrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        sigaction(signal, &action, nullptr);
    }
    return interrupted;
}

void surviveFileSizeLimit() { (void)std::signal(SIGXFSZ, SIG_IGN); }

void setEnvironment(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

}  // namespace kiln::system
