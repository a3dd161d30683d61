#include "session/option_texts.h"

#include <algorithm>

#include "text/diagnostics.h"
#include "text/suggest.h"

namespace kiln::session {

std::string textOfOption(const OptionTexts& options, const std::string& name) {
    const auto found = options.find(name);
    if (found == options.end()) {
        return "";
    }
    return found->second;
}

void expectKnownOptions(const OptionTexts& options, const std::vector<graphs::PortSpec>& ports) {
    const std::vector<std::string> knownNames = graphs::namesIn(ports);
    for (const auto& [name, text] : options) {
        if (std::find(knownNames.begin(), knownNames.end(), name) == knownNames.end()) {
            throw graphs::InputError({}, "there is no option `" + name + "`",
                                     graphs::suggestFrom(name, knownNames, "options"));
        }
    }
}

}  // namespace kiln::session
