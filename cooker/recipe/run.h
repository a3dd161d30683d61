// Runs a recipe and makes a mesh of its result.
#pragma once

#include <functional>

#include "recipe/program.h"
#include "values/geometry.h"

namespace kiln::recipe {

/// Returns the mesh that `main` makes. If a graph calls the recipe, `graph` is what the mesh's materials are looked up
/// under. If `graph` is empty the recipe is cooked by itself, and must make the levels that its `.meta` file lists.
/// `poll` is called now and then, and may throw. Throws InputError.
Mesh run(const graphs::recipe::Program& program, std::span<const graphs::Constant> inputs, const std::string& graph,
         const std::function<void()>& poll);

}  // namespace kiln::recipe
