// Hashes and checks the values that are about to be baked.
#pragma once

#include "values/value.h"

namespace kiln {

/// A hash of the values themselves, the same for any library version and CPU.
std::string contentOf(const Attributes& elements);
std::string contentOf(const Mesh& mesh);
std::string contentOf(const Geometry& geometry);
std::string contentOf(const Image& image);

/// Throws CookError naming the attribute and element if any value is not finite.
void expectFinite(const Geometry& geometry);
/// Throws CookError naming two elements that share an id.
void expectUniqueIds(const Attributes& elements);

}  // namespace kiln
