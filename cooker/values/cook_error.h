#pragma once

#include <stdexcept>
#include <string>

namespace kiln {

/// Values that an operation cannot work with. The evaluator adds the node and its place in the file.
class CookError : public std::runtime_error {
public:
    explicit CookError(const std::string& message, std::string hint = {}, std::string portName = {})
        : std::runtime_error(message), suggestion(std::move(hint)), port(std::move(portName)) {}

    std::string suggestion;
    std::string port;  ///< The one at fault, if that is known.
};

}  // namespace kiln
