// Reads `.mat` files, and says where a graph's materials are looked for.
#pragma once

#include "procgraph/graph.h"
#include "spec/literal.h"

namespace kiln::graphs {

class Workspace;

/// An image file, or an image output of a graph.
struct TextureSource {
    Location location;
    std::filesystem::path file;
    GraphPtr graph;
    std::string output;
    Literals with;
};

struct ShaderSource {
    std::string name;  ///< The file's path from the nearest folder that holds all files of the shader.
    SourcePtr source;
};

/// A `.mat` file that has been read and checked.
struct MaterialFile {
    std::filesystem::path path;  ///< Tells material files apart. It is not a path to open.
    Literals values;
    std::map<std::string, TextureSource> textures;  ///< By key, such as `color_texture`.
    std::vector<ShaderSource> shader;               ///< The engine shader, and then all that it includes.
};

const std::vector<PortSpec>& materialPorts();
const std::vector<PortSpec>& texturePorts();
/// Whether the texture of that key is sRGB, and not data.
bool holdsColors(std::string_view textureKey);

/// Throws InputError.
MaterialFile readMaterial(const SourcePtr& source, Workspace& workspace);

/// Takes a name from an imported file, and puts `_` for each character that a material's name cannot have.
std::string materialFileName(std::string name);

/// The files that may define a graph's material, best first.
std::vector<std::filesystem::path> materialCandidates(const Graph& graph, const std::string& name);
/// In the graph's own folder if that holds materials, and else beside the graph.
std::filesystem::path placeForNewMaterial(const Graph& graph, const std::string& name);

/// The text of a file for the standard grey, ready to edit.
std::string standardMaterialText();

}  // namespace kiln::graphs
