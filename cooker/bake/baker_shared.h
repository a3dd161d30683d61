// What the baker's files for the kinds of output have in common.
#pragma once

#include "bake/settings.h"
#include "values/geometry.h"

namespace kiln {

runtime::Bounds toStoredBounds(const Box& box);
/// Whether any part of the geometry has the attribute. Every part has a standard attribute, at least as its default.
bool geometryOffersAttribute(const Geometry& geometry, const std::string& name);
bool isFiniteVector(vec3 vector);
/// Folds a description of one more frame into the output's content hash.
void extendContentHash(runtime::Output& output, const std::string& frameContent);

}  // namespace kiln
