#include "bake/baker_shared.h"

#include "ops/geo/instances.h"
#include "ops/mesh/select.h"
#include "runtime/checksum.h"

namespace kiln {

runtime::Bounds toStoredBounds(const Box& box) {
    return {.min = {box.min.x, box.min.y, box.min.z}, .max = {box.max.x, box.max.y, box.max.z}};
}

bool geometryOffersAttribute(const Geometry& geometry, const std::string& name) {
    const bool isStandard = graphs::findStandardAttribute(name) != nullptr;
    for (const Geometry* shape : shapesIn(geometry)) {
        for (const Attributes* elements : shape->elements()) {
            if (isStandard || elements->has(name)) {
                return true;
            }
        }
    }
    return false;
}

bool isFiniteVector(vec3 vector) { return !glm::any(glm::isnan(vector)) && !glm::any(glm::isinf(vector)); }

void extendContentHash(runtime::Output& output, const std::string& frameContent) {
    output.content = runtime::fingerprint(runtime::bytesOf(output.content + frameContent));
}

}  // namespace kiln
