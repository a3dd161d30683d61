// The one place through which graphs, materials and the files that they name are read.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "procgraph/graph.h"
#include "procgraph/material.h"

namespace kiln::graphs {

/// Reads each file once, and remembers every path that it looked at.
/// A workspace is a snapshot, so make a new one to see edits. Only one thread at a time may use it.
class Workspace {
public:
    explicit Workspace(NodeSpecs specs);

    /// Throws InputError with everything that is wrong in the graph and in those that it calls.
    GraphPtr graph(const std::filesystem::path& file, const Location& namedAt = {});
    /// The material that `name` means in a graph; the empty name is for triangles without one. Null if no file
    /// defines it. Throws InputError.
    std::shared_ptr<const MaterialFile> material(const Graph& graph, const std::string& name);

    /// Throws as `readSource` does.
    SourcePtr text(const std::filesystem::path& file, const Location& namedAt);
    /// Reads the file whose path is a JSON string, starting from the folder of the JSON file.
    SourcePtr textNamedBy(const Json& path);
    /// Reads a file that need not exist, and whose extension may be in capitals. Null if there is none.
    SourcePtr textIfAny(const std::filesystem::path& file);

    /// As the free function `graphsIn`. It also notes the folders, since a new graph in them would change the answer.
    std::vector<std::filesystem::path> graphsIn(const std::filesystem::path& folder);
    /// Throws InputError if the folder's kiln.json is malformed. Its bake list is not read.
    void checkPackage(const std::filesystem::path& folder);

    /// Notes a file that a result depends on, even if by its absence.
    void depend(const std::filesystem::path& file);
    const std::set<std::filesystem::path>& dependencies() const { return dependencies_; }
    const std::set<std::filesystem::path>& listedFolders() const { return listedFolders_; }
    const NodeSpecs& specs() const { return specs_; }

private:
    struct LoadedGraph {
        GraphPtr graph;
        Diagnostics diagnostics;
    };
    using MaterialsByName = std::map<std::string, std::shared_ptr<const MaterialFile>>;

    void rejectCallCycle(const std::filesystem::path& identity, const Location& namedAt) const;
    void rejectDeepCall(const std::filesystem::path& identity, const Location& namedAt) const;
    LoadedGraph loadGraph(const std::filesystem::path& file, const SourcePtr& source);
    std::shared_ptr<const MaterialFile> loadMaterial(const Graph& graph, const std::string& name);

    NodeSpecs specs_;
    std::map<std::filesystem::path, SourcePtr> texts_;
    std::map<std::filesystem::path, LoadedGraph> graphs_;
    std::map<const Graph*, MaterialsByName> materials_;
    std::vector<std::filesystem::path> callStack_;  ///< The graphs that are being read, outermost first.
    std::set<std::filesystem::path> dependencies_;
    std::set<std::filesystem::path> listedFolders_;
};

}  // namespace kiln::graphs
