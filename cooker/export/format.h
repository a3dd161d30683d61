#pragma once

#include <nlohmann/json.hpp>

#include "export/export.h"
#include "math/geometry.h"

namespace kiln::exports {

using Json = nlohmann::json;
using runtime::OutputKind;

/// One export in the making.
struct Job {
    const runtime::Asset* asset = nullptr;
    std::vector<const runtime::Output*> outputs;
    std::string stem;  ///< What its files' names start with.
    graphs::Literals options;
    graphs::Literals look;
    std::function<void(const std::string& name, std::string_view bytes)> write;

    const runtime::Output& output() const { return *outputs.front(); }
    runtime::FramePtr frame(const runtime::Output& of, std::size_t index, std::size_t level = 0) const;
    /// `smoke.0007.vdb`; a still has no number.
    std::string nameOfFrame(std::size_t index, const std::string& ending) const;

    bool flag(const char* option) const { return number(option) != 0; }
    std::size_t number(const char* option) const { return options.contains(option) ? options.at(option).word(0) : 0; }
    const std::string& choice(const char* option) const { return options.at(option).text; }
};

struct Format {
    std::string name;
    bool (*suits)(const runtime::Output&) = nullptr;
    /// Writes the files, and returns what their JSON says beside the timeline and bounds. Throws CookError.
    Json (*write)(const Job&) = nullptr;
    std::vector<graphs::PortSpec> options;
    std::string version = "1";  ///< With those of the libraries that shape its bytes.
    bool joinsOutputs = false;
    bool isFilmed = false;  ///< It takes the graph's look, and needs something that moves.
};

Format gltfFormat();
Format vatFormat();
Format flipbookFormat();
std::vector<Format> heightmapFormats();
/// `vdb`, `vox`, `fga`, `vf` and `ply`.
std::vector<Format> frameFormats();

Json toJson(vec3 vector);
inline vec3 toVector(const std::array<float, 3>& values) { return {values[0], values[1], values[2]}; }

}  // namespace kiln::exports
