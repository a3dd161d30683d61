// Between volumes and what the OpenVDB module takes.
#pragma once

#include "modules/vdb.h"
#include "values/volume.h"

namespace kiln {

const VdbModule& openVdb();
std::string openVdbVersion();

VdbGrid gridOf(const Volume& volume, const std::string& layer);
/// The grids must share their cells. A level set must be the only one.
Volume volumeOf(std::span<const VdbGrid> grids, const Surface& origins = {});

/// The grid of that name; without one, the file's first level set, or else all its grids as layers. Throws CookError.
Volume importVdb(const std::string& file, const std::string& name);

}  // namespace kiln
