#include "support/server.h"

#include <arpa/inet.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <thread>

#include "support/process.h"

namespace kiln::test {
namespace {

sockaddr_in loopbackAddress(int port) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(static_cast<std::uint16_t>(port));
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return address;
}

bool takesConnections(int port) {
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const sockaddr_in address = loopbackAddress(port);
    const bool isOpen = connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    close(probe);
    return isOpen;
}

}  // namespace

SilentPort::SilentPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    constexpr int anyFreePort = 0;
    constexpr int backlog = 64;

    sockaddr_in address = loopbackAddress(anyFreePort);
    socklen_t size = sizeof address;
    auto* genericAddress = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_, genericAddress, size) != 0 || listen(socket_, backlog) != 0) {
        throw std::runtime_error("cannot listen on loopback");
    }
    if (getsockname(socket_, genericAddress, &size) != 0) {
        throw std::runtime_error("cannot listen on loopback");
    }
    number = ntohs(address.sin_port);
}

SilentPort::~SilentPort() { close(socket_); }

Server::Server(const std::string& command, const std::filesystem::path& folder, int port) {
    process_ = startShell("cd " + test::quoted(folder) + " && exec " + command + " </dev/null >server.log 2>&1");
    while (!takesConnections(port)) {
        const bool hasEnded = waitpid(process_, nullptr, WNOHANG) != 0;
        if (hasEnded) {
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
