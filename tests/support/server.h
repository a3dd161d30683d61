// Servers for tests. They listen on loopback only.
#pragma once

#include <filesystem>
#include <string>

namespace kiln::test {

/// A port that takes connections and never answers. Once it is closed, the number is free for a server.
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

/// Runs a command until the test is over, and waits until its port answers.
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
