// The `.vector_field` language: one function over float4s that turns a position and the wind so far into a new wind.
#pragma once

#include <memory>

#include "expression/tape.h"
#include "spec/spec.h"

namespace kiln::graphs {

struct VectorField {
    std::vector<PortSpec> constants;  ///< The constants that a caller may override, which `time` is not.
    /// The tape loads the attributes `position` and `wind`, each constant as an input, and the time.
    Tape tape;
    std::array<Reg, 3> wind{};  ///< The new wind. Where the function's result is not finite, it is the old wind.
    bool readsTime = false;
    std::string spelling;  ///< The file's tokens, without comments or layout.
};

using VectorFieldPtr = std::shared_ptr<const VectorField>;

/// Throws InputError.
VectorFieldPtr parseVectorField(const SourcePtr& source);

}  // namespace kiln::graphs
