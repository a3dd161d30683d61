#include "support/sweeps.h"

namespace kiln::test {

void writeSweptGraph(const Project& project) {
    // The Slurm test expects the node `ball` on the fourth line.
    project.write("g.procGraph", R"x({ "procGraph": 1,
        "inputs": { "seed": { "type": "int", "default": 1, "min": 0, "max": 9999 }, "rings": { "type": "int", "default": 8 },
                    "lift": { "type": "float", "default": 0, "min": 0, "max": 2 }, "label": { "type": "string", "default": "" } },
        "nodes": { "ball": { "op": "mesh.sphere", "rings": "$rings" }, "base": { "op": "mesh.cube" },
                   "rock": { "op": "geo.set", "in": "@ball", "code": "position += normal * noise(position * 2, $seed) / 3 + $lift" } },
        "outputs": { "rock": { "from": "@rock", "lods": [{ "distance": 9, "auto": 0.5 }] }, "base": { "from": "@base" } } })x");
}

}  // namespace kiln::test
