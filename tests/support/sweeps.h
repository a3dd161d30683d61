// A graph with many quick variants, for tests of sweeps and caches.
#pragma once

#include "support/report.h"

namespace kiln::test {

/// Two outputs, one of which no input reaches. `rings` below 2 fails when it is planned.
inline void writeSweptGraph(const Project& project) {
    project.write("g.procGraph", R"x({ "procGraph": 1,
        "inputs": { "seed": { "type": "int", "default": 1, "min": 0, "max": 9999 }, "rings": { "type": "int", "default": 8 },
                    "lift": { "type": "float", "default": 0, "min": 0, "max": 2 }, "label": { "type": "string", "default": "" } },
        "nodes": { "ball": { "op": "mesh.sphere", "rings": "$rings" }, "base": { "op": "mesh.cube" },
                   "rock": { "op": "geo.set", "in": "@ball", "code": "position += normal * noise(position * 2, $seed) / 3 + $lift" } },
        "outputs": { "rock": { "from": "@rock", "lods": [{ "distance": 9, "auto": 0.5 }] }, "base": { "from": "@base" } } })x");
}

inline std::vector<std::string> digestsIn(const Json& result) {
    std::vector<std::string> digests;
    std::ranges::transform(result["assets"], std::back_inserter(digests),
                           [](const Json& asset) { return asset["digest"].get<std::string>(); });
    return digests;
}

inline bool isAllCached(const Json& result) {
    return std::ranges::all_of(result["assets"], [](const Json& asset) { return asset["cached"] == true; });
}

}  // namespace kiln::test
