#include "versions/versions.h"

#include <fmt/core.h>

#include "gltf/cooked_glb.h"
#include "image/data_image.h"
#include "image/gpu_texture.h"
#include "image/image_file.h"
#include "image/webp_image.h"
#include "obj/obj_reader.h"
#include "ops/bodies/body_system.h"
#include "ops/faces/catmull_clark.h"
#include "ops/mesh/simplify.h"
#include "ops/outline/clip.h"
#include "ops/solid/hull.h"
#include "ops/uv/sparse_solver.h"
#include "ops/volume/vdb_grids.h"
#include "sequence/sequence_writer.h"

namespace kiln {
namespace {

// Raise one of these whenever the same input would give another result. The golden tests fail until you do.
constexpr int expressionsVersion = 1;
constexpr int recipesVersion = 1;
constexpr int bakerVersion = 1;
constexpr int reducerVersion = 2;

/// Version 1 of a language has no text, so the keys in caches that name no such version stay valid.
std::string languageVersion(const char* name, int version) {
    return version == 1 ? std::string() : fmt::format("{} {}", name, version);
}

std::string versionOf(Shaper shaper) {
    switch (shaper) {
        case Shaper::Expressions: return languageVersion("expressions", expressionsVersion);
        case Shaper::Recipes: return languageVersion("recipes", recipesVersion);
        case Shaper::Baker: return fmt::format("bake {}", bakerVersion);
        case Shaper::Glb: return formats::glbCodec();
        case Shaper::Sequences: return formats::SequenceWriter::codec();
        case Shaper::Png: return formats::pngCodec();
        case Shaper::Exr: return formats::exrCodec();
        case Shaper::ImageReader: return formats::imageReaderVersion();
        case Shaper::ObjReader: return formats::objReaderVersion();
        case Shaper::Simplifier: return simplifierVersion();
        case Shaper::OpenVdb: return openVdbVersion();
        case Shaper::Bullet: return physicsVersion();
        case Shaper::OpenSubdiv: return subdivisionVersion();
        case Shaper::Clipper: return clipperVersion();
        case Shaper::Qhull: return qhullVersion();
        case Shaper::Reducer: return fmt::format("reducer {}", reducerVersion);
        case Shaper::Eigen: return eigenVersion();
        case Shaper::BlockCompression: return formats::blockCodec();
        case Shaper::Webp: return formats::webpCodec();
        case Shaper::Importers: return "assimp " KILN_ASSIMP_VERSION ", Draco " KILN_DRACO_VERSION;
    }
    return {};
}

}  // namespace

std::string versionsOf(const Shapers& shapers) {
    std::string all;
    for (const Shaper shaper : shapers) {
        const std::string version = versionOf(shaper);
        if (!all.empty() && !version.empty()) {
            all += ", ";
        }
        all += version;
    }
    return all;
}

const Shapers& levelShapers() {
    static const Shapers shapers{Shaper::Reducer, Shaper::Eigen, Shaper::ImageReader};
    return shapers;
}

const Shapers& bakeShapers() {
    static const Shapers shapers{Shaper::Baker, Shaper::Glb, Shaper::Sequences, Shaper::Png, Shaper::Simplifier};
    return shapers;
}

}  // namespace kiln
