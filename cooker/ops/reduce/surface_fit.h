// Fits a reduced mesh to samples of the surface that it came from, as in Hoppe and others, "Mesh Optimization" (1993).
// Quadrics know only the planes of the first triangles, so they misjudge a surface that has lost whole bends.
#pragma once

#include "ops/reduce/collapse_mesh.h"

namespace kiln {

/// How a point may move along its normal.
struct PointShift {
    float distance = 0;
    float limit = 0;  ///< In either direction.
};

/// A point's normal for shading.
struct PointNormal {
    vec3 direction{0};
    bool isSmooth = false;  ///< All its wedges have this normal. The others neither change nor count.
};

class SurfaceFit {
public:
    /// `firstPoints` has each corner's point before any collapse. `visibility` is empty, or says for each triangle how
    /// much of it can be seen. The reduced mesh must outlive the fit.
    SurfaceFit(const Mesh& source, std::span<const std::uint32_t> firstPoints, std::span<const float> visibility,
               const CollapseMesh& reduced, std::size_t reducedTriangleCount);

    /// Improves the shifts, so that both the mean and the greatest distance of the samples fall.
    void fitShifts(std::span<PointShift> shifts) const;
    /// Improves the normals, so that between them the shading is like the source's.
    void fitNormals(std::span<PointNormal> normals) const;

private:
    /// A place on the source, and the nearest place on the reduced mesh.
    struct Sample {
        vec3 position{0};
        vec3 normal{0};
        float area = 0;
        std::array<std::uint32_t, 3> points{noIndex, noIndex, noIndex};
        vec3 weights{0};
    };

    void takeSamples(const Mesh& source, std::span<const std::uint32_t> firstPoints, std::span<const float> visibility,
                     bool takesCentroids);
    /// Walks from the sample's first point to the nearest triangle, and so never jumps to another part.
    void locate(Sample& sample, Fan& fan) const;

    const CollapseMesh* reduced_;
    std::vector<Sample> samples_;
};

}  // namespace kiln
