#pragma once

#include "nodes/node.h"
#include "procgraph/workspace.h"

namespace kiln {

/// Everything that plans read from disk, each file once. A snapshot, for one thread at a time.
class Sources {
public:
    Sources() : workspace(nodeSpecs()) {}

    /// Reads a file for a node, with its companions. Throws InputError.
    InputFilePtr file(const std::filesystem::path& path, const NodeType& reader, const graphs::Location& namedAt);
    /// Reads a texture, and makes sure that it is a PNG or JPEG. Throws InputError.
    InputFilePtr image(const std::filesystem::path& path, const graphs::Location& namedAt);
    /// As the workspace's, also for a name from an imported file, which may hold any character.
    std::shared_ptr<const graphs::MaterialFile> material(const graphs::Graph& graph, const std::string& name);

    /// A hash of the graph and of every file that it names, whatever its parameters. Throws InputError with all that
    /// is wrong with those files.
    std::string revision(const graphs::Graph& graph);

    graphs::Workspace workspace;

private:
    std::string read(const std::filesystem::path& path, const graphs::Location& namedAt);

    std::map<std::pair<std::filesystem::path, const void*>, InputFilePtr> files_;
    std::map<const graphs::Graph*, std::string> revisions_;
};

}  // namespace kiln
