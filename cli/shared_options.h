// The options that several commands take.
#pragma once

#include "kiln/session.h"
#include "options.h"

namespace kiln::cli {

/// Whether a command needs a GRAPH, or takes the package's bake list without one.
enum class GraphArgument : std::uint8_t { Required, DefaultsToBakeList };

/// Adds GRAPH, -p and --params.
void addGraphOptions(OptionList& options, Selection& selection, GraphArgument graphArgument);
void addVaryOption(OptionList& options, Selection& selection);
/// Adds --vary, --table, --random and --random-seed.
void addSweepOptions(OptionList& options, Selection& selection);
void addShardOption(OptionList& options, Selection& selection);

void addSlurmOptions(OptionList& options, SlurmOptions& slurm);
void addDepfileOptions(OptionList& options, Depfile& depfile);
void addTraceOption(OptionList& options, std::filesystem::path& traceFile);
/// Adds an option for each key of a graph's `preview` block.
void addPictureOptions(OptionList& options, OptionTexts& settings);

/// Has Slurm's tasks run this very program, and has Ctrl-C cancel their job.
void prepareForSlurm(SlurmOptions& slurm, Control& control);

}  // namespace kiln::cli
