#pragma once

#include <map>
#include <set>

#include "procgraph/graph.h"
#include "procgraph/material.h"

namespace kiln::graphs {

/// Reads graphs and what they name, each file once, and remembers every path that it looked at.
/// It is a snapshot: make a new one to see edits. For one thread at a time.
class Workspace {
public:
    explicit Workspace(NodeSpecs specs) : specs_(std::move(specs)) {}

    /// Throws InputError with everything that is wrong in the graph and in those that it calls.
    GraphPtr graph(const std::filesystem::path& file, const Location& namedAt = {});
    /// The material that `name` means in a graph; the empty name is for triangles without one. Null if no file
    /// defines it. Throws InputError.
    std::shared_ptr<const MaterialFile> material(const Graph& graph, const std::string& name);
    SourcePtr text(const std::filesystem::path& file, const Location& namedAt);

    /// For a file that is looked for by its name, whose extension may be in capitals. Null if there is none.
    SourcePtr textIfAny(const std::filesystem::path& file);

    /// As the free function, and it notes the folders, in which a new graph would count.
    std::vector<std::filesystem::path> graphsIn(const std::filesystem::path& folder);
    /// Throws InputError if the folder's kiln.json is malformed. Its bake list is not read.
    void checkPackage(const std::filesystem::path& folder);

    /// Notes a file that a result depends on, even if by its absence.
    void depend(const std::filesystem::path& file) { dependencies_.insert(file.lexically_normal()); }
    const std::set<std::filesystem::path>& dependencies() const { return dependencies_; }
    const std::set<std::filesystem::path>& listedFolders() const { return listed_; }
    const NodeSpecs& specs() const { return specs_; }

private:
    struct Loaded {
        GraphPtr graph;
        Diagnostics diagnostics;
    };

    NodeSpecs specs_;
    std::map<std::filesystem::path, SourcePtr> texts_;
    std::map<std::filesystem::path, Loaded> graphs_;
    std::map<std::pair<const Graph*, std::string>, std::shared_ptr<const MaterialFile>> materials_;
    std::vector<std::filesystem::path> calling_;
    std::set<std::filesystem::path> dependencies_;
    std::set<std::filesystem::path> listed_;
};

}  // namespace kiln::graphs
