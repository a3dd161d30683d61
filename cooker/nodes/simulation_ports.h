// Ports that particles and bodies have in common.
#pragma once

#include "nodes/node.h"

namespace kiln {

inline graphs::PortSpec startPort(std::string doc) {
    return port::real("start", std::move(doc)).byDefault(0).within(-1e6, 1e6).in("seconds").fixed();
}

inline graphs::PortSpec planesPort() {
    return port::numbers("planes", Type::Vec4,
                         "Endless colliders, each a normal and a distance along it: the ground is `[[0, 1, 0, 0]]`.")
        .optional();
}

inline std::vector<vec4> planesOf(const Ports& ports) {
    std::vector<vec4> planes;
    for (const graphs::Constant& given : ports["planes"].list) {
        const vec4 plane = Ports::vectorOf(given);
        if (vec3(plane) == vec3(0)) {
            throw CookError("a plane's normal is zero", "the ground is [0, 1, 0, 0]", "planes");
        }
        planes.emplace_back(normalizeOr(vec3(plane), {0, 1, 0}), plane.w);
    }
    return planes;
}

inline FieldPtr windOf(const Ports& ports) { return ports.has("wind") ? ports["wind"].values[0].field() : nullptr; }

}  // namespace kiln
