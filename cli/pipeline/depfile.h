// `--depfile`: tells Make or Ninja what a command's results depend on.
#pragma once

#include "report.h"

namespace kiln::cli {

struct Depfile {
    std::string file;
    std::string target;

    void addOptions(OptionList& options);
    /// Writes a rule that makes the report's files depend on all that was read. It does nothing without `file`, or
    /// after a failure.
    void write(const graphs::Workspace& workspace, Report& report) const;
};

}  // namespace kiln::cli
