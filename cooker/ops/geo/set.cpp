#include "ops/geo/set.h"

#include <set>

#include "ops/mesh/normals.h"

namespace kiln {

Geometry runCode(Geometry geometry, const Code& code) {
    if (geometry.mesh) {
        const Attributes before = geometry.mesh->vertices;
        const std::set<std::string> written = code.run(geometry.mesh->vertices);
        if (written.contains("position") && !written.contains("normal")) {
            refreshNormals(*geometry.mesh, before);
        }
    }
    if (geometry.points) {
        code.run(*geometry.points);
    }
    if (geometry.paths) {
        code.run(geometry.paths->points);
    }
    if (geometry.instances) {
        code.run(geometry.instances->points);
    }
    return geometry;
}

}  // namespace kiln
