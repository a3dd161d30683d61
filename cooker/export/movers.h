// A model's frames, taken apart into what moves.
#pragma once

#include "export/format.h"
#include "values/geometry.h"

namespace kiln::exports {

using MeshPtr = std::shared_ptr<const Mesh>;

/// One frame of a model, a terrain or voxels. Each material has its values as `imported`.
Geometry modelAt(const Job& job, const runtime::Output& output, std::size_t frame, std::size_t level);

/// Triangles whose vertices may move, but stay the same ones.
struct Piece {
    std::vector<MeshPtr> forms;                ///< Equal meshes are one object throughout.
    std::map<std::size_t, std::size_t> shown;  ///< The form in each frame that has it.
};

/// The root of a model, or an instance, which its id tells from frame to frame.
struct Mover {
    std::size_t parent = 0;
    std::int32_t id = 0;
    vec4 color{1};
    std::map<std::size_t, Pose> poses;  ///< Within its parent, in each frame that has it.
    std::vector<Piece> pieces;
    std::vector<std::size_t> children;
};

/// The first is the root, and each stands after its parent.
std::vector<Mover> moversOf(const Job& job, const runtime::Output& output, std::size_t level);

/// `inner` and then `outer`. It is exact unless that would shear.
Pose composed(const Pose& outer, const Pose& inner);

}  // namespace kiln::exports
