// The arithmetic and the built-in functions of the vector field language.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "expression/tape_builder.h"

namespace kiln::graphs {

/// The language's only type.
using Float4 = std::array<Real, 4>;

struct Float4Function {
    std::string_view name;
    std::size_t argumentCount;
    Float4 (*lower)(std::span<const Float4>);
};

/// Null if there is no such function.
const Float4Function* findFloat4Function(std::string_view name);

Float4 filledFloat4(Real value);
Float4 applyToEach(Op op, const Float4& left, const Float4& right);

}  // namespace kiln::graphs
