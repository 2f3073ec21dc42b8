// The tables that close a run.
#pragma once

#include "store/run.h"

// The winner of each case, the size from which the GPU pays, and all that failed. A short run, or
// `every_row`, also gets a line for each row.
void summary_print(const Run *run, bool every_row);
