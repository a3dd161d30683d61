#pragma once

#include <span>
#include <string_view>

#include "expression/tape.h"

namespace kiln::graphs {

/// The language's only type.
using Float4 = std::array<Real, 4>;

struct Float4Function {
    std::string_view name;
    std::size_t arguments;
    Float4 (*lower)(std::span<const Float4>);
};

std::span<const Float4Function> float4Functions();

inline Float4 filled(Real value) { return {value, value, value, value}; }
Float4 applyToEach(Op op, const Float4& left, const Float4& right);

}  // namespace kiln::graphs
