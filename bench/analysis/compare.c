#include "analysis/compare.h"

#include "analysis/drift.h"
#include "analysis/evidence.h"
#include "analysis/setup.h"

#include <math.h>

const CompareOptions compare_defaults = {.threshold = 0.05};

// Even two copies of one file differ by about this much, in all workers alike.
static const double placement_error = 0.003;

// One side of a comparison: some of a run's rows.
typedef struct Side {
  const Run *run;
  bool against;
} Side;

CompareOptions against_options(const Run *run) {
  const json_t *percent = json_object_get(run->record, "threshold_pct");
  return (CompareOptions){.threshold = percent ? json_number_value(percent) / 100 : AGAINST_THRESHOLD};
}

bool run_has_against_rows(const Run *run) {
  for (guint i = 0; i < run->rows->len; i++)
    if (row_is_against(&g_array_index(run->rows, Row, i)))
      return true;
  return false;
}

static int merit_as_baseline(const Run *run, const Run *new) {
  if (run->id == new->id)
    return 0;
  g_autofree char *selection = run_selection(run), *wanted = run_selection(new);
  bool same_hardware = run->rows->len && new->rows->len &&setup_same_hardware((const Row *)run->rows->data,
                                                                              (const Row *)new->rows->data);
  return 1 + g_str_equal(selection, wanted) + 2 * same_hardware + 4 * run->complete;
}

const Run *compare_baseline(const GPtrArray *runs, const Run *new) {
  const Run *best = runs->pdata[0];
  for (guint i = 1; i < runs->len; i++) {
    const Run *run = runs->pdata[i];
    int lead = merit_as_baseline(run, new) - merit_as_baseline(best, new);
    if (lead > 0 || (lead == 0 && run->started_us >= best->started_us))
      best = run;
  }
  return best;
}

const char *verdict_name(Verdict verdict) {
  static const char *const names[] = {"wrong",        "broken", "slower", "faster",
                                      "inconclusive", "same",   "added",  "skipped"};
  return names[verdict];
}

static Verdict verdict_of_ratio(LogMean ratio, double threshold, guint count) {
  if (evidence_of_change(ratio, threshold, count))
    return ratio.mean > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
  return evidence_of_sameness(ratio, threshold) ? VERDICT_SAME : VERDICT_INCONCLUSIVE;
}

static bool builds_correspond(const Row *a, const Row *b) {
  return a->build_name == b->build_name || row_is_against(a) || row_is_against(b);
}

static gboolean same_row(const void *a, const void *b) {
  return row_same_measurement(a, b) && builds_correspond(a, b);
}

static const Row *side_row(Side side, guint index) {
  const Row *row = &g_array_index(side.run->rows, Row, index);
  return row_is_against(row) == side.against ? row : NULL;
}

static void add_difference(Comparison *comparison, const Row *old, const Row *new) {
  Difference difference = {old, new, new ? new : old, "", VERDICT_SKIPPED, {NAN, NAN, NAN}};
  g_array_append_val(comparison->differences, difference);
}

static void match_rows(Comparison *comparison, Side old, Side new) {
  g_autoptr(GHashTable) unmatched = g_hash_table_new(row_measurement_hash, same_row);
  for (guint i = 0; i < old.run->rows->len; i++)
    if (side_row(old, i))
      g_hash_table_add(unmatched, (void *)side_row(old, i));
  for (guint i = 0; i < new.run->rows->len; i++) {
    const Row *row = side_row(new, i);
    if (!row)
      continue;
    const Row *before = g_hash_table_lookup(unmatched, row);
    g_hash_table_remove(unmatched, row);
    if (row_has_time(row) || row_is_failure(row) || (before && row_has_time(before)))
      add_difference(comparison, before, row);
  }
  for (guint i = 0; i < old.run->rows->len; i++) {
    const Row *row = side_row(old, i);
    if (row && row_has_time(row) && g_hash_table_remove(unmatched, row))
      add_difference(comparison, row, NULL);
  }
}

// A row that the new side lacks is broken if its backend did not open, or if the same arguments no
// longer bring it into its case. Otherwise it was not asked for.
static void judge_missing(Difference *difference, Side new, bool same_selection) {
  difference->reason = "not measured";
  for (guint i = 0; i < new.run->rows->len; i++) {
    const Row *row = &g_array_index(new.run->rows, Row, i);
    if (side_row(new, i) && !*row->op && row->backend == difference->old->backend &&
        builds_correspond(row, difference->old)) {
      difference->verdict = VERDICT_BROKEN;
      difference->reason = row->note;
      return;
    }
    if (same_selection && new.run->complete && row_same_case(row, difference->old)) {
      difference->verdict = VERDICT_BROKEN;
      difference->reason = "missing from the new results";
    }
  }
}

// Beside its baseline, a build also answers for a crash or a hang in code that the baseline lacks.
static void judge_untimed(Difference *difference, bool paired) {
  const Row *old = difference->old, *new = difference->new;
  bool newly_fails = paired && row_is_failure(new) && !(old && row_is_failure(old));
  difference->reason = row_has_time(new) ? "" : *new->note ? new->note : status_name(new->status);
  if (row_has_time(new))
    difference->verdict = VERDICT_ADDED;
  else if (new->status == STATUS_WRONG)
    difference->verdict = VERDICT_WRONG;
  else if (newly_fails || (old && row_has_time(old)))
    difference->verdict = VERDICT_BROKEN;
}

static void judge_times(Comparison *comparison, Difference *difference, const Drift *drift, guint count) {
  LogMean ratio = comparison->paired ? stats_log_ratio(difference->new, difference->old)
                                     : stats_unpaired_log_ratio(difference->new, difference->old);
  if (drift)
    ratio = stats_add_error(ratio, drift_error_of(drift, difference->old), drift->freedom);
  // The verdict has its own margin for this error.
  difference->ratio = stats_interval(stats_add_error(ratio, placement_error, 30), 0.95);
  difference->verdict = verdict_of_ratio(ratio, comparison->options.threshold, count);
  if (!drift)
    return;
  // The shared shift may excuse a change, but never makes one.
  ratio.mean -= drift->shift;
  if (difference->verdict <= VERDICT_FASTER &&
      verdict_of_ratio(ratio, comparison->options.threshold, count) != difference->verdict)
    difference->verdict = VERDICT_INCONCLUSIVE;
  comparison->drift = fmax(comparison->drift, drift->error);
  if (fabs(expm1(drift->shift)) > fabs(comparison->shift))
    comparison->shift = expm1(drift->shift);
}

static void judge_all_times(Comparison *comparison) {
  GArray *differences = comparison->differences;
  guint count = 0;
  for (guint i = 0; i < differences->len; i++)
    count += difference_has_ratio(&g_array_index(differences, Difference, i));
  if (count == 0)
    comparison->refusal = "no measurement has a time on both sides";

  g_autoptr(GHashTable) drifts = g_hash_table_new_full(NULL, NULL, NULL, g_free); // by group
  for (guint i = 0; i < differences->len; i++) {
    Difference *difference = &g_array_index(differences, Difference, i);
    if (!difference_has_ratio(difference))
      continue;
    const char *group = drift_group_of(difference->row);
    if (!comparison->paired && !g_hash_table_contains(drifts, group)) {
      Drift drift = drift_estimate(differences, group);
      g_hash_table_insert(drifts, (void *)group, g_memdup2(&drift, sizeof drift));
    }
    judge_times(comparison, difference, g_hash_table_lookup(drifts, group), count);
  }
}

// On other hardware only a wrong output or a crash is the code's fault for sure.
static void apply_gate(Comparison *comparison, Difference *difference, const Run *new) {
  const Row *now = difference->new;
  if (!now && new->rows->len)
    now = &g_array_index(new->rows, Row, 0);
  bool comparable = true;
  if (difference->old && now && (difference->new || difference->verdict == VERDICT_BROKEN)) {
    setup_compare_rows(difference->old, now, comparison->changes);
    comparable = comparison->options.any_hardware || setup_same_hardware(difference->old, now);
  }
  bool crashed = difference->new && difference->new->status == STATUS_CRASHED;
  difference->fails = difference->verdict == VERDICT_WRONG ||
                      (difference->verdict <= VERDICT_SLOWER && (comparable || crashed));
  comparison->other_hardware |= !comparable;
  comparison->failures += difference->fails;
  comparison->counts[difference->verdict]++;
}

static int worst_first(const void *a, const void *b) {
  const Difference *x = a, *y = b;
  if (x->verdict != y->verdict)
    return (int)x->verdict - (int)y->verdict;
  double first = fabs(log(x->ratio.value)), second = fabs(log(y->ratio.value));
  return (first < second) - (first > second);
}

static Comparison *compare_sides(Side old, Side new, CompareOptions options) {
  Comparison *comparison = g_new0(Comparison, 1);
  comparison->differences = g_array_new(FALSE, FALSE, sizeof(Difference));
  comparison->changes = g_ptr_array_new_with_free_func(g_free);
  comparison->options = options;
  comparison->paired = old.against;
  match_rows(comparison, old, new);
  judge_all_times(comparison);

  g_autofree char *old_selection = run_selection(old.run), *new_selection = run_selection(new.run);
  for (guint i = 0; i < comparison->differences->len; i++) {
    Difference *difference = &g_array_index(comparison->differences, Difference, i);
    if (!difference->new)
      judge_missing(difference, new, g_str_equal(old_selection, new_selection));
    else if (!difference_has_ratio(difference))
      judge_untimed(difference, comparison->paired);
    apply_gate(comparison, difference, new.run);
    comparison->working += difference->old && row_has_time(difference->old);
    comparison->unmeasured += !difference->new && difference->verdict == VERDICT_SKIPPED;
  }
  setup_compare_records(old.run, new.run, comparison->changes);
  g_array_sort(comparison->differences, worst_first);
  if (!new.run->complete)
    comparison->refusal = "the new run is incomplete: it was cut short, or lacks rows or a shard";
  else if (!old.run->complete)
    comparison->refusal = "the old run is incomplete: it was cut short, or lacks rows or a shard";
  else if (comparison->unmeasured && !options.partial && !comparison->refusal)
    comparison->refusal = "the new run leaves out rows that worked; --partial judges the rest alone";
  return comparison;
}

Comparison *compare_runs(const Run *old, const Run *new, CompareOptions options) {
  return compare_sides((Side){old, false}, (Side){new, false}, options);
}

Comparison *compare_against(const Run *run, CompareOptions options) {
  return compare_sides((Side){run, true}, (Side){run, false}, options);
}

void comparison_free(Comparison *comparison) {
  if (!comparison)
    return;
  g_array_unref(comparison->differences);
  g_ptr_array_unref(comparison->changes);
  g_free(comparison);
}
