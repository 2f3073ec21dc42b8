// --resume, for the commands that store a run.
#pragma once

#include "cli/command.h"

extern const Option resume_option_table[];

// With --resume, finds the command's interrupted run, parses its options again, and names its CSV in
// `measuring_options`.
bool resume_if_asked(const Command *command, GError **error);
