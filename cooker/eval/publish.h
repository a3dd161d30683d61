// The last step of a variant's cook, which makes it known to the loader.
#pragma once

#include "eval/bake_job.h"

namespace kiln {

/// Fills in the variant's result, and writes its manifest, its reference and the asset's head. Its bakes must be done.
/// If one of them has failed, the variant fails and nothing is written.
void publish(const Variant& variant, const BakeJobs& bakes);

}  // namespace kiln
