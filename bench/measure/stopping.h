// When a contender has been measured enough.
#pragma once

#include "measure/contest.h"

enum { FEWEST_PASSES = 3, USUAL_PASSES = 5 };

typedef struct Stopping {
  double precision;  // the wanted half-width of an interval, as a share; 0 for the defaults
  double time_cap_s; // for one row, once it has its fewest workers; NaN for the defaults
  int fewest_passes; // from FEWEST_PASSES to MAX_PASSES; 0 for the defaults
  double threshold;  // the smallest change from an --against build that matters, as a share
} Stopping;

double stopping_precision(const Stopping *stopping, const Contender *contender);

// After a pass, settles the contenders that need no other.
void stopping_settle(const Stopping *stopping, const Contest *contest);
bool contest_is_settled(const Contest *contest);

// For two rows of one contest.
bool rows_differ_only_in_build(const Row *a, const Row *b);
