// One verdict for each OpenCV build option, from rows alone.
//
// Strings are interned, and "" when there is nothing to say. An unknown number is NAN.
#pragma once

#include "analysis/stats.h"

// Of all the intervals of one option together.
#define ADVICE_CONFIDENCE 0.95

// A gain or loss under this factor is too small to act on, however certain.
#define ADVICE_FLOOR 1.05

typedef enum OptionVerdict {
  VERDICT_NOT_MEASURED,
  VERDICT_TURN_ON,
  VERDICT_LEAVE_OFF,
  VERDICT_NO_EFFECT,
  VERDICT_NEEDED, // for the function in `needed_for`
} OptionVerdict;

// In rising rank.
typedef enum Evidence { EVIDENCE_NONE, EVIDENCE_KERNELS, EVIDENCE_PLUGIN, EVIDENCE_OPENCV } Evidence;

typedef enum EffectOutcome {
  OUTCOME_SAME,    // no difference beyond the floor was shown
  OUTCOME_UNCLEAR, // the interval is too wide to tell
  OUTCOME_FASTER,
  OUTCOME_SLOWER,
  OUTCOME_ENABLED,     // runs only with the option
  OUTCOME_BROKEN,      // verifies only without the option
  OUTCOME_FAILS_PROBE, // likewise, but on denormals, infinities or NaN
} EffectOutcome;

// Something without the option and with it.
typedef struct OffOn {
  double off, on;
} OffOn;

// What an option does to one operation on one type.
typedef struct Effect {
  const char *op;        // "bilateral"
  const char *operation; // "bilateral u8"
  EffectOutcome outcome;
  Estimate speedup; // time without over time with: the geometric mean of the cases
  int cases;
  OffOn max_error;
  const char *note;
} Effect;

typedef struct OptionAdvice {
  const char *option; // "CUDA_FAST_MATH"
  OptionVerdict verdict;
  const char *value; // to give CMake, if `in_cmake_line`: "ON", "OFF", "9.0"
  bool in_cmake_line;
  const char *needed_for; // "cv::cuda::gemm"
  const char *reason;     // one sentence
  Evidence evidence;
  const char *compared;   // "fastmath against precise"
  Estimate speedup;       // on `operations`
  const char *operations; // those that the verdict rests on: "bilateral u8, bilateral f32"
  Estimate overall;       // the speed-up on all cases, if `operations` are only those that gain, or that lose
  GArray *effects;        // of Effect: every operation compared
  OffOn max_error;        // the largest on `operations`
  OffOn build_s, build_bytes;
  const char *command; // what would measure it, or would give better evidence
} OptionAdvice;

// One build of a sweep, for one backend.
typedef struct BuildSummary {
  const char *name, *backend;
  const char *problem; // why it did not run, or ""
  double build_s, build_bytes, jit_empty_ns, jit_warm_ns;
  Estimate speedup; // on all cases, over the first build of this backend that ran
} BuildSummary;

// The weighted cases of a suite on one contender.
typedef struct FrameTime {
  const char *contender, *mode;
  bool on_gpu;
  Evidence evidence;
  Estimate ns;
} FrameTime;

typedef struct Advice {
  const char *cpu, *gpu;  // the machine that it is about: that of the newest row
  GArray *options;        // of OptionAdvice, always all eleven
  GArray *builds;         // of BuildSummary
  GArray *frames;         // of FrameTime, fastest first; empty without weights
  const char *pipeline;   // one sentence on `frames`: CPU or GPU
  const char *cmake_line; // "" if nothing was measured
  size_t foreign_rows;    // from other machines, and left out
} Advice;

// `rows` holds Rows of any number of runs, oldest first. Builds are compared only within a run.
Advice *advice_new(const GArray *rows);
void advice_free(Advice *advice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Advice, advice_free)

// Whether it verifies less with the option than without.
bool verdict_is_unsafe(const OptionAdvice *advice);

// "turn on", "leave off", "no measurable effect", "needed for cv::cuda::gemm" or "not measured".
const char *advice_verdict_text(const OptionAdvice *option);

// "real OpenCV builds", "gpubench's kernels", "your plug-in" or "".
const char *advice_evidence_text(Evidence evidence);

// "faster", "no measurable effect", "fails verification", ...
const char *advice_outcome_text(EffectOutcome outcome);
