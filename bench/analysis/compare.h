// Two builds or two runs, measurement by measurement: what got slower, faster or broken.
#pragma once

#include "analysis/stats.h"
#include "store/run.h"

// Worst first. The first three fail a gate.
typedef enum Verdict {
  VERDICT_WRONG,  // the new output is wrong
  VERDICT_BROKEN, // it had a time and no longer has; with --against, also a new crash or hang
  VERDICT_SLOWER,
  VERDICT_FASTER,
  VERDICT_INCONCLUSIVE, // neither a change nor sameness is shown
  VERDICT_SAME,
  VERDICT_ADDED,   // only the new side has a time
  VERDICT_SKIPPED, // the new side did not measure it
  VERDICT_COUNT,
} Verdict;

// Rows point into the runs, which must outlive the comparison.
typedef struct Difference {
  const Row *old, *new; // either may be NULL
  const Row *row;       // whichever names the measurement: never NULL
  const char *reason;   // why the new side has no time, or ""
  Verdict verdict;
  Estimate ratio; // new time over old, with a 95% interval; NAN unless both have times
  bool fails;     // the gate
} Difference;

static inline bool difference_has_ratio(const Difference *difference) {
  return difference->old && difference->new &&row_has_time(difference->old) && row_has_time(difference->new);
}

typedef struct CompareOptions {
  double threshold;  // the smallest change that matters, such as 0.01
  bool any_hardware; // gate on times even across different CPUs or GPUs
  bool partial;      // pass even if working rows of the old side were not measured
} CompareOptions;

extern const CompareOptions compare_defaults;

// For compare_against: with the threshold that the run was made with.
CompareOptions against_options(const Run *run);

bool run_has_against_rows(const Run *run);

typedef struct Comparison {
  GArray *differences; // of Difference: by verdict, then the largest change first
  int counts[VERDICT_COUNT];
  GPtrArray *changes; // of text: what differs in the machine, the driver and the libraries
  CompareOptions options;
  bool paired;  // one interleaved run, not two
  double drift; // the relative standard deviation allowed for between two runs
  double shift; // the change that all backends share, as far as it is put down to the machine
  int failures;
  int working, unmeasured; // the old side's rows with a time, and those that the new side left out
  bool other_hardware;     // and times therefore do not gate
  const char *refusal;     // why the gate cannot pass whatever the verdicts say, or NULL
} Comparison;

// The newest of the `runs` that are most like `new`. That is `new` itself only if there is no other.
const Run *compare_baseline(const GPtrArray *runs, const Run *new);

Comparison *compare_runs(const Run *old, const Run *new, CompareOptions options);

// The rows of one run against those of its build named "against".
Comparison *compare_against(const Run *run, CompareOptions options);

void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

const char *verdict_name(Verdict verdict);
