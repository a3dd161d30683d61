// Reads the preview settings and export options that a request gives as text.
#pragma once

#include "kiln/session/requests.h"
#include "spec/spec.h"

namespace kiln::session {

/// Empty if the option is not given.
std::string textOfOption(const OptionTexts& options, const std::string& name);

/// Throws InputError if an option has the name of none of the ports.
void expectKnownOptions(const OptionTexts& options, const std::vector<graphs::PortSpec>& ports);

}  // namespace kiln::session
