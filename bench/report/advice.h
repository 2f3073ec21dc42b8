// Advice for people and for programs.
#pragma once

#include "analysis/advice/advice.h"

#include <stdio.h>

typedef enum AdviceStyle {
  ADVICE_BRIEF,
  ADVICE_DETAILED, // with a table of operations for each option
  ADVICE_MARKDOWN, // likewise
} AdviceStyle;

void advice_print(const Advice *advice, AdviceStyle style, FILE *out);
void advice_print_json(const Advice *advice, FILE *out);

// Phrases that the HTML report uses too. They are interned, and "" for what is unknown.
const char *advice_decision_text(const OptionAdvice *option); // "turn on: 9.0"
const char *advice_scope_text(const OptionAdvice *option);    // the cases that its speed-up is the mean of
const char *advice_costs_text(const OptionAdvice *option);    // "largest error 1 → 2, build time ..."
const char *advice_speedup_text(Estimate speedup);            // "1.30× (1.28 to 1.32)"
const char *advice_errors_text(OffOn error);                  // "1 → 2"
const char *advice_duration_text(double ns);

// Name, backend, time to compile, size, first call, first call with a warm JIT cache, speed-up.
typedef struct BuildCells {
  const char *texts[7];
} BuildCells;
BuildCells advice_build_cells(const BuildSummary *build);
