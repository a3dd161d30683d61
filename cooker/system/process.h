#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <vector>

namespace kiln::system {

struct Finished {
    int status = 0;
    std::string output;  ///< Both of its streams.
};

/// Runs a program from the PATH to its end. Ctrl-C does not reach it. Throws std::system_error if it cannot start.
Finished runProgram(const std::vector<std::string>& arguments);

std::filesystem::path thisProgram();

/// Its name and version, or empty where the system does not tell.
std::string cLibrary();

/// From now on Ctrl-C, or a request to end, sets this flag instead. A second one ends the process.
const std::atomic<bool>& catchInterrupts();

/// From now on a limit on the size of files makes a write fail, where it would end the process.
void surviveFileSizeLimit();

/// Empty if it is not set.
std::string environment(const char* name);
/// For the programs that it runs.
void setEnvironment(const char* name, const std::string& value);

}  // namespace kiln::system
