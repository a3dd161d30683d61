// The error that the readers and writers of files throw.
#pragma once

#include <stdexcept>

namespace kiln::formats {

/// A file that cannot be read, or data that a format cannot hold. The message says why, without naming the file.
class FormatError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace kiln::formats
