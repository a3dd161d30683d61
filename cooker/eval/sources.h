// Everything that plans read from disk.
#pragma once

#include <compare>

#include "nodes/node.h"
#include "procgraph/workspace.h"

namespace kiln {

/// Reads each file once, and so is a snapshot of the sources. Only one thread may use it at a time.
class Sources {
public:
    Sources() : workspace(nodeSpecs()) {}

    /// Reads a file for a node, with its companions. Throws InputError.
    InputFilePtr file(const std::filesystem::path& path, const NodeType& reader, const graphs::Location& namedAt);
    /// Reads a texture, and makes sure that it is a PNG or JPEG. Throws InputError.
    InputFilePtr image(const std::filesystem::path& path, const graphs::Location& namedAt);
    /// Like `Workspace::material`, but also takes a name from an imported file, which may hold any character.
    std::shared_ptr<const graphs::MaterialFile> material(const graphs::Graph& graph, const std::string& name);

    /// A hash of the graph and of every file that it names, whatever its parameters. Throws InputError with all that
    /// is wrong with those files.
    std::string revision(const graphs::Graph& graph);

    graphs::Workspace workspace;

private:
    /// The reader is part of the key because it decides what the file's companions and materials are.
    struct FileKey {
        std::filesystem::path path;
        const NodeType* reader = nullptr;

        auto operator<=>(const FileKey&) const = default;
    };

    std::string read(const std::filesystem::path& path, const graphs::Location& namedAt);
    /// Has the reader find the file's companions and materials, and adds them to `file`.
    void scan(InputFile& file, const std::filesystem::path& path, const NodeType& reader,
              const graphs::Location& namedAt);

    std::map<FileKey, InputFilePtr> files_;
    std::map<const graphs::Graph*, std::string> revisions_;
};

}  // namespace kiln
