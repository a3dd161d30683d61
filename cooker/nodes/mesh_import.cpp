// The node that reads a model from a glTF or OBJ file.
#include <fmt/format.h>

#include "gltf/glb_writer.h"
#include "gltf/gltf_reader.h"
#include "nodes/node.h"
#include "obj/obj_reader.h"
#include "ops/mesh/import.h"
#include "runtime/bytes.h"

namespace kiln {
namespace {

std::vector<std::string> scanImportedModel(const InputFile& file, const formats::Companions& companions) {
    if (file.extension == ".obj") {
        return formats::scanObj(file.bytes, companions);
    }
    return formats::scanGltf(runtime::bytesOf(file.bytes), companions);
}

formats::ImportedModel readImportedModel(const InputFile& file) {
    const formats::Companions companions = [&](const std::string& name) {
        return runtime::bytesOf(file.companions.at(name));
    };
    if (file.extension == ".obj") {
        return formats::readObj(file.bytes, companions);
    }
    return formats::readGltf(runtime::bytesOf(file.bytes), companions);
}

Value cookMeshImport(const Ports& ports) {
    const formats::ImportedModel model = readImportedModel(*ports["file"].file);
    const std::string leftOut = fmt::format("{}", fmt::join(model.leftOut, ", "));
    Mesh mesh = meshFrom(model, ports.real("angle"), ports.graph);

    if (mesh.triangleCount() == 0) {
        std::string message = fmt::format("`{}` has no triangles", ports.text("file"));
        if (!leftOut.empty()) {
            message += ", only " + leftOut;
        }
        throw CookError(message, /*hint=*/"", "file");
    }
    if (!leftOut.empty()) {
        ports.warn("the import leaves out " + leftOut, "export the model without them");
    }
    return mesh;
}

NodeType meshImportNode() {
    NodeType node = declareNode("mesh.import", /*version=*/1);
    node.spec.doc =
        "Reads a model as one mesh, with its transforms applied. Its materials and textures come along, unless the "
        "graph has a `.mat` file of that name.";

    node.addPort(port::file("file", {".glb", ".gltf", ".obj"}, "The model."));
    node.addPort(port::real("angle", "Where the file has no normals, edges sharper than this are hard.")
                     .byDefault(60)
                     .within(0, 180)
                     .in("degrees"));

    node.spec.makes = holds::mesh;
    node.cook = cookMeshImport;
    node.scan = scanImportedModel;
    node.shapers = {Shaper::Glb, Shaper::ObjReader};
    return node;
}

}  // namespace

std::vector<NodeType> meshImportNodes() { return {meshImportNode()}; }

}  // namespace kiln
