// The `.vector_field` language: one function over float4s that turns a position and the wind so far into a new wind.
#pragma once

#include <memory>

#include "spec/spec.h"

namespace kiln::graphs {

struct VectorField {
    std::vector<PortSpec> constants;  ///< Those that a caller may override, so not `time`.
    /// It loads the attributes `position` and `wind`, each constant as an input, and the time.
    Tape tape;
    std::array<Reg, 3> wind{};  ///< The wind that came in, wherever the function's result is not finite.
    bool readsTime = false;
    std::string spelling;  ///< Free of comments and layout.
};

using VectorFieldPtr = std::shared_ptr<const VectorField>;

/// Throws InputError.
VectorFieldPtr parseVectorField(const SourcePtr& source);

}  // namespace kiln::graphs
