// The error that operations and nodes throw.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace kiln {

/// Reports values that an operation cannot work with. The evaluator adds the node and its place in the file.
class CookError : public std::runtime_error {
public:
    explicit CookError(const std::string& message, std::string hint = {}, std::string portName = {})
        : std::runtime_error(message), suggestion(std::move(hint)), port(std::move(portName)) {}

    std::string suggestion;
    std::string port;  ///< The port at fault, or empty if that is not known.
};

}  // namespace kiln
