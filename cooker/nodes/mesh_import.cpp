// The node that reads a model from a file.
#include <fmt/format.h>

#include "common/format_error.h"
#include "gltf/cooked_glb.h"
#include "gltf/gltf_reader.h"
#include "modules/importers.h"
#include "nodes/node.h"
#include "obj/obj_reader.h"
#include "ops/faces/join.h"
#include "ops/mesh/import.h"
#include "ops/mesh/select.h"
#include "ply/ply_reader.h"
#include "runtime/bytes.h"
#include "system/module.h"

namespace kiln {
namespace {

bool isConvertedToGltf(const InputFile& file) { return file.extension == ".fbx" || file.extension == ".stl"; }

void convertImportedModel(InputFile& file) {
    if (!isConvertedToGltf(file)) {
        return;
    }
    if (file.bytes.empty()) {
        throw formats::FormatError("it is empty");
    }
    ConvertedModel converted = system::module<ImportersModule>().convert(file.bytes, file.extension.substr(1));
    if (!converted.error.empty()) {
        throw formats::FormatError(converted.error);
    }
    file.bytes = std::move(converted.glb);
    file.leftOut = std::move(converted.leftOut);
}

std::vector<std::string> scanImportedModel(const InputFile& file, const formats::Companions& companions) {
    if (file.extension == ".obj") {
        return formats::scanObj(file.bytes, companions, file.stem);
    }
    if (file.extension == ".ply") {
        return {};
    }
    return formats::scanGltf(runtime::bytesOf(file.bytes), companions);
}

formats::ImportOptions importOptionsOf(const Ports& ports) {
    const graphs::Constant& origin = ports.constant("origin");
    formats::ImportOptions options{.modelName = ports["file"].file->stem,
                                   .origin = {origin.decimal(0), origin.decimal(1), origin.decimal(2)}};
    options.keepsEveryNode = ports.flag("parts");
    options.decodeDraco = [](std::span<const unsigned char> stream) {
        return system::module<ImportersModule>().decodeDraco(stream);
    };

    if (ports.has("animation")) {
        options.animation = ports.text("animation");
        options.time = ports.has("time") ? ports.decimal("time") : ports.time;
    } else if (ports.has("time")) {
        throw CookError("`time` is a moment of a clip, and no clip is named", R"(add "animation": 0 for the first)",
                        "time");
    }
    return options;
}

formats::ImportedModel readImportedModel(const Ports& ports) {
    const InputFile& file = *ports["file"].file;
    const formats::Companions companions = [&](const std::string& name) { return file.companion(name); };
    const formats::ImportOptions options = importOptionsOf(ports);

    formats::ImportedModel model;
    if (file.extension != ".obj" && file.extension != ".ply") {
        model = formats::readGltf(runtime::bytesOf(file.bytes), companions, options);
    } else if (options.animation) {
        throw CookError("an OBJ or PLY file has no animations", /*hint=*/"", "animation");
    } else if (file.extension == ".ply") {
        model = formats::readPly(file.bytes, options);
    } else {
        model = formats::readObj(file.bytes, companions, options);
    }

    model.colorsAreSrgb = model.colorsAreSrgb || isConvertedToGltf(file);
    model.notes.leftOut.insert(file.leftOut.begin(), file.leftOut.end());
    for (const auto& [name, nameOnDisk] : file.respelledCompanions) {
        model.notes.addGuessedFile(name, nameOnDisk);
    }
    return model;
}

/// Throws CookError if the model has no triangles.
void reportImportNotes(const Ports& ports, const formats::ImportedModel& model) {
    const std::string leftOut = fmt::format("{}", fmt::join(model.notes.leftOut, ", "));
    if (std::ranges::all_of(model.meshes, [](const formats::ImportedMesh& mesh) { return mesh.indices.empty(); })) {
        std::string message = fmt::format("`{}` has no triangles", ports.text("file"));
        if (!leftOut.empty()) {
            message += ", only " + leftOut;
        }
        throw CookError(message, /*hint=*/"", "file");
    }
    if (!leftOut.empty()) {
        const bool hasClips = model.notes.leftOut.contains("animations");
        ports.warn("the import leaves out " + leftOut,
                   hasClips ? "name a clip in `animation`, or export the model without them"
                            : "export the model without them");
    }
    for (const formats::ImportWarning& warning : model.notes.warnings()) {
        ports.warn(warning.message, warning.suggestion);
    }
}

/// Warns if the model is so far from the origin, for its size, that rounding to floats spoils its shape.
void warnIfImportIsFarOut(const Ports& ports, const Box& bounds) {
    constexpr float farInSizes = 256;
    constexpr float noticeableStep = 1e-3F;
    constexpr float noticeableShareOfSize = 1e-3F;

    const vec3 reach = glm::max(glm::abs(bounds.min), glm::abs(bounds.max));
    const float distance = std::max({reach.x, reach.y, reach.z});
    const float size = std::max({bounds.size().x, bounds.size().y, bounds.size().z});
    const float step = distance - std::nextafter(distance, 0.0F);

    const bool isNoticeable = step > noticeableStep || step > noticeableShareOfSize * size;
    const vec3 centre = glm::round(bounds.center());
    if (distance <= farInSizes * size || !isNoticeable || centre == vec3(0)) {
        return;
    }
    // Adding 0 turns -0 into 0.
    const vec3 origin = glm::round(ports.vector<3>("origin") + centre) + vec3(0);
    ports.warn(
        fmt::format("the model is {:.0f} m from the origin, where its positions are rounded to steps of {:.2g} m",
                    distance, step),
        fmt::format("give this node `\"origin\": [{:.0f}, {:.0f}, {:.0f}]`, and give the output the same to keep "
                    "the model's place",
                    origin.x, origin.y, origin.z));
}

Value cookMeshImport(const Ports& ports) {
    const formats::ImportedModel model = readImportedModel(ports);
    reportImportNotes(ports, model);

    Geometry geometry;
    if (ports.flag("parts")) {
        geometry = partsFrom(model, ports.real("angle"), ports.graph);
    } else {
        geometry = meshFrom(model, ports.real("angle"), ports.graph);
    }
    warnIfImportIsFarOut(ports, boundsOf(geometry));
    return ports.flag("quads") ? mapMeshes(geometry, withTrianglesPairedIntoQuads) : geometry;
}

NodeType meshImportNode() {
    NodeType node = declareNode("mesh.import", /*version=*/4);
    node.spec.doc =
        "Reads a model as one mesh, with its transforms applied. Its materials and textures come along, unless the "
        "graph has a `.mat` file of that name.";

    node.addPort(port::file("file", {".glb", ".gltf", ".obj", ".fbx", ".ply", ".stl"}, "The model."));
    node.addPort(port::real("angle", "Where the file has no normals, edges sharper than this are hard.")
                     .byDefault(60)
                     .within(0, 180)
                     .in("degrees"));
    node.addPort(port::vec3("origin",
                            "The point of the file that becomes the origin. It is subtracted before positions are "
                            "rounded, so a model in map coordinates keeps its shape.")
                     .byDefault(0));
    node.addPort(port::flag("quads", /*byDefault=*/false,
                            "Whether triangles are paired into quads where they fit. OBJ and PLY polygons are faces "
                            "anyway, but the other formats come as triangles."));
    node.addPort(port::flag("parts", /*byDefault=*/false,
                            "Whether each of the file's nodes becomes an instance, with its number as the int `node`.")
                     .fixed());
    PortSpec animation = PortSpec{"animation", PortType::Text,
                                  "The name or the number of the clip that poses nodes, skins and morph targets."}
                             .optional();
    animation.takesNumberAsText = true;
    node.addPort(std::move(animation));
    node.addPort(port::real("time", "The moment of the clip. Default: the graph's time.").in("seconds").optional());

    node.spec.makes = holds::model;
    // Only the file tells whether these exist, and a graph may make others of these names.
    node.spec.adds.types["node"] = std::nullopt;
    for (std::size_t set = 1; set < formats::mostGltfUvSets; ++set) {
        node.spec.adds.types[importedUvSetName(set)] = std::nullopt;
    }
    node.cook = cookMeshImport;
    node.convert = convertImportedModel;
    node.scan = scanImportedModel;
    node.shapers = {Shaper::Glb, Shaper::ObjReader, Shaper::Importers, Shaper::Webp, Shaper::Png};
    node.readsTime = [](const Ports& ports) { return ports.has("animation") && !ports.has("time"); };
    node.needsExactTangents = true;
    node.importsUvSets = true;
    return node;
}

}  // namespace

std::vector<NodeType> meshImportNodes() { return {meshImportNode()}; }

}  // namespace kiln
