#include <fmt/format.h>

#include "gltf/glb_writer.h"
#include "gltf/gltf_reader.h"
#include "nodes/node.h"
#include "obj/obj_reader.h"
#include "ops/mesh/import.h"
#include "runtime/bytes.h"

namespace kiln {
namespace {

std::vector<std::string> scan(const InputFile& file, const formats::Companions& companions) {
    return file.extension == ".obj" ? formats::scanObj(file.bytes, companions)
                                    : formats::scanGltf(runtime::bytesOf(file.bytes), companions);
}

Value cook(const Ports& ports) {
    const InputFile& file = *ports["file"].file;
    const auto companions = [&](const std::string& name) { return runtime::bytesOf(file.companions.at(name)); };
    const formats::ImportedModel model = file.extension == ".obj"
                                             ? formats::readObj(file.bytes, companions)
                                             : formats::readGltf(runtime::bytesOf(file.bytes), companions);
    const std::string leftOut = fmt::format("{}", fmt::join(model.leftOut, ", "));
    Mesh mesh = meshFrom(model, ports.real("angle"), ports.graph);
    if (mesh.triangleCount() == 0) {
        throw CookError(
            fmt::format("`{}` has no triangles{}", ports.text("file"), leftOut.empty() ? "" : ", only " + leftOut), "",
            "file");
    }
    if (!leftOut.empty()) {
        ports.warn("the import leaves out " + leftOut, "export the model without them");
    }
    return mesh;
}

}  // namespace

std::vector<NodeType> meshImportNodes() {
    return {{.spec = {"mesh.import",
                      1,
                      "Reads a model as one mesh, with its transforms applied. Its materials and textures come along, "
                      "unless the graph has a `.mat` file of that name.",
                      {port::file("file", {".glb", ".gltf", ".obj"}, "The model."),
                       port::real("angle", "Where the file has no normals, edges sharper than this are hard.")
                           .byDefault(60)
                           .within(0, 180)
                           .in("degrees")},
                      holds::mesh},
             .cook = cook,
             .scan = scan,
             .libraries = formats::glbCodec() + ", " + formats::objReaderVersion()}};
}

}  // namespace kiln
