#pragma once

#include <map>

#include "cache/store.h"
#include "procgraph/material.h"
#include "values/geometry.h"
#include "values/input_file.h"

namespace kiln {

/// What was found for a material's name.
struct MaterialSource {
    std::shared_ptr<const graphs::MaterialFile> file;  ///< Null if nothing defines it.
    std::map<std::string, InputFilePtr> imageFiles;    ///< By texture key.
    std::map<std::string, Blob> cookedImages;
};

/// By the graph that names the material, and its name.
using MaterialSources = std::map<std::pair<std::string, std::string>, MaterialSource>;

/// The materials of one output, in the order of their first use. Their textures and shaders go into the store.
class MaterialTable {
public:
    MaterialTable(MaterialSources sources, const Store& store) : sources_(std::move(sources)), store_(&store) {}

    /// Only reads, and so is safe from several threads, once a material has been asked for.
    std::uint32_t indexOf(const MaterialRef& material);
    const std::vector<runtime::Material>& all() const { return materials_; }

private:
    runtime::Material fromFile(const MaterialSource& source) const;
    runtime::Material fromImport(const formats::ImportedMaterial& imported) const;

    MaterialSources sources_;
    const Store* store_;
    std::vector<std::pair<std::string, std::string>> identities_;
    std::vector<runtime::Material> materials_;
};

/// A hash of what a file says, free of its path and layout. Images are not in it.
std::string fingerprintOf(const graphs::MaterialFile& file);

}  // namespace kiln
