// Servers for tests. They listen on loopback only.
#pragma once

#include <filesystem>
#include <string>

namespace kiln::test {

/// A port that takes connections and never answers. Once the port is closed, its number is free for a server.
class SilentPort {
public:
    SilentPort();
    SilentPort(const SilentPort&) = delete;
    SilentPort& operator=(const SilentPort&) = delete;
    ~SilentPort();

    int number = 0;

private:
    int socket_;
};

/// Runs a server's command for as long as the object lives. The constructor waits until the port takes connections.
class Server {
public:
    Server(const std::string& command, const std::filesystem::path& folder, int port);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

private:
    int process_ = 0;
};

}  // namespace kiln::test
