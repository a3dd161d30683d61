// Each parser and decoder that Kiln has, as a function of bytes. Anything but its own kind of error is a fault.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace kiln::test {

struct FuzzTarget {
    std::function<void(const std::string& bytes)> read;
    std::function<std::vector<std::string>()> seeds;
};

const std::map<std::string, FuzzTarget>& fuzzTargets();

}  // namespace kiln::test
