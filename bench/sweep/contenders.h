// From built Variants to the Modules that compete in a run.
#pragma once

#include "measure/module.h"
#include "sweep/sweep.h"

// Puts a probed Module for each variant in the place of the installed backends, at the end of `modules`.
// Returns the index of the first. One for the GPU gets a CUDA_CACHE_PATH of its own, under `scratch`.
guint contenders_enter(const Sweep *sweep, const Target *target, GPtrArray *modules, const char *scratch);
