// What `kiln inspect` says about an output. The facts are gathered as JSON, and the text is made from that.
#pragma once

#include "json_output.h"
#include "kiln/runtime.h"

namespace kiln::cli {

/// The output's origin, bounds and materials, and the sizes and attributes of what one of its frames holds.
Json frameFactsOf(const runtime::Output& output, const runtime::Frame& frame);

/// `facts` come from `frameFactsOf`, or are an empty object for an output that has no frames.
std::string describeOutputWithFacts(const runtime::Output& output, const Json& facts);

}  // namespace kiln::cli
