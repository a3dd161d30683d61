#include "support/server.h"

#include <arpa/inet.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "support/process.h"

namespace kiln::test {
namespace {

sockaddr_in loopback(int port) {
    return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
}

bool answers(int port) {
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const sockaddr_in address = loopback(port);
    const bool isOpen = connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    close(probe);
    return isOpen;
}

}  // namespace

SilentPort::SilentPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    auto* plain = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_, plain, size) != 0 || listen(socket_, 64) != 0 || getsockname(socket_, plain, &size) != 0) {
        throw std::runtime_error("cannot listen on loopback");
    }
    number = ntohs(address.sin_port);
}

SilentPort::~SilentPort() { close(socket_); }

Server::Server(const std::string& command, const std::filesystem::path& folder, int port) {
    std::string script = "cd " + test::quoted(folder) + " && exec " + command + " </dev/null >server.log 2>&1";
    std::string name = "/bin/sh";
    std::string flag = "-c";
    const std::array<char*, 4> arguments{name.data(), flag.data(), script.data(), nullptr};
    if (posix_spawn(&process_, name.c_str(), nullptr, nullptr, arguments.data(), environ) != 0) {
        throw std::runtime_error("cannot run " + command);
    }
    while (!answers(port)) {
        if (waitpid(process_, nullptr, WNOHANG) != 0) {
            throw std::runtime_error(command + " ended:\n" + readFile(folder / "server.log"));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

Server::~Server() {
    kill(process_, SIGTERM);
    waitpid(process_, nullptr, 0);
}

}  // namespace kiln::test
