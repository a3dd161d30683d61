// Runs other programs, and deals with this process's signals and environment.
#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <vector>

namespace kiln::system {

struct Finished {
    int status = 0;      ///< The exit status, or 128 plus the signal that ended the program.
    std::string output;  ///< Standard output and standard error, interleaved.
};

/// Runs a program from the PATH to its end. Ctrl-C does not reach it. Throws std::system_error if it cannot start.
Finished runProgram(const std::vector<std::string>& arguments);

std::filesystem::path thisProgram();

/// The C library's name and version, or empty where the system does not report them.
std::string cLibrary();

/// From now on Ctrl-C, or a request to end, only sets the returned flag. A second one ends the process.
const std::atomic<bool>& catchInterrupts();

/// From now on a write beyond the limit on file sizes fails instead of ending the process.
void surviveFileSizeLimit();

/// The value of an environment variable, or empty if it is not set.
std::string environment(const char* name);
/// Sets an environment variable, which the programs that `runProgram` starts inherit.
void setEnvironment(const char* name, const std::string& value);

}  // namespace kiln::system
