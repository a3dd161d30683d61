// Each of Kiln's parsers and decoders, as a function of bytes that can be fuzzed.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace kiln::test {

struct FuzzTarget {
    /// Reads the bytes. It catches the errors with which Kiln refuses input, so any exception is a fault.
    std::function<void(const std::string& bytes)> read;
    /// Makes files from which mutations can start.
    std::function<std::vector<std::string>()> seeds;
};

const std::map<std::string, FuzzTarget>& fuzzTargets();

}  // namespace kiln::test
