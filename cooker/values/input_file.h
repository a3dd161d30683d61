// The contents of a file that a node reads.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace kiln {

/// A file as a node sees it. Its bytes are part of the node's key.
struct InputFile {
    std::string extension;  ///< The extension is in lower case.
    std::string bytes;
    std::map<std::string, std::string> companions;  ///< The files that it names, such as buffers and textures.
    std::vector<std::string> materials;             ///< The materials that it names.
    std::string fingerprint;                        ///< The fingerprint covers all the fields above.
};

using InputFilePtr = std::shared_ptr<const InputFile>;

}  // namespace kiln
