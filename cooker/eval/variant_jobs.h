// Turns a variant's misses into jobs: one for each static node, one for each bake, and a last one that publishes.
#pragma once

#include "eval/batch.h"
#include "eval/variant.h"

namespace kiln {

/// The key of each job that the variant may want, and how many steps of progress that job takes.
std::map<std::string, std::size_t> jobStepsOf(const Variant& variant);

/// Submits the variant's jobs. `then` is called, from a job, once the variant is published or has failed.
void startJobs(Batch& batch, const Variant& variant, const std::function<void()>& then);

}  // namespace kiln
