#pragma once

#include <functional>

#include "recipe/program.h"
#include "values/geometry.h"

namespace kiln::recipe {

/// The mesh that `main` returns, with materials of that `graph`. A recipe that is cooked by itself, and so has no such
/// name, must have the levels of its `.meta` file. Throws InputError.
Mesh run(const graphs::recipe::Program& program, std::span<const graphs::Constant> inputs, const std::string& graph,
         const std::function<void()>& poll);

}  // namespace kiln::recipe
