// Otsu's choice of a threshold, without a histogram: a few surveys of the image close in on it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { LEVELS = 256, PROBES = 6 };

typedef struct OtsuSearch {
  uint8_t probes[PROBES]; // the levels for the next survey
  int level;              // the answer: the first with the largest variance between the classes

  double pixels, sum;
  double shortfalls[LEVELS]; // at each level surveyed: the sum of max(level - pixel, 0)
  uint8_t next[LEVELS];      // at each level surveyed: the next one up
} OtsuSearch;

void otsu_start(OtsuSearch *search, double pixels);

// Takes the sum of |pixel - probe| for each probe. Returns true if it has new probes, false with the answer.
bool otsu_continue(OtsuSearch *search, const int64_t distances[PROBES]);
