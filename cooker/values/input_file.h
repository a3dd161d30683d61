#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace kiln {

/// A file as a node sees it: bytes that are part of its key.
struct InputFile {
    std::string extension;  ///< In lower case.
    std::string bytes;
    std::map<std::string, std::string> companions;  ///< The files that it names, such as buffers and textures.
    std::vector<std::string> materials;             ///< The materials that it names.
    std::string fingerprint;                        ///< Of all the above.
};

using InputFilePtr = std::shared_ptr<const InputFile>;

}  // namespace kiln
