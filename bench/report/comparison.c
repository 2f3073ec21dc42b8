#include "report/comparison.h"

#include "base/text.h"
#include "report/labels.h"
#include "report/table.h"

#include <math.h>

enum { MAX_MINOR_ROWS = 5 }; // of each verdict that is not news

static ShortText time_text(const Row *row) {
  return row && row_has_time(row) ? text_duration(row->median_ns) : (ShortText){""};
}

static char *detail_text(const Difference *difference) {
  return difference_has_ratio(difference) ? change_text(difference->ratio) : g_strdup(difference->reason);
}

static int rows_to_list(const Comparison *comparison, Verdict verdict, bool all) {
  int count = comparison->counts[verdict];
  return all || verdict <= VERDICT_FASTER ? count : verdict == VERDICT_SAME ? 0 : MIN(count, MAX_MINOR_ROWS);
}

// NULL if there is nothing to list.
static Table *difference_table(const Comparison *comparison, bool all) {
  g_autoptr(Table) table = table_new(
      (const char *const[]){"verdict", "case", "backend", ">old", ">new", "change (95% interval)", NULL});
  int listed[VERDICT_COUNT] = {0};
  bool any = false;
  for (guint i = 0; i < comparison->differences->len; i++) {
    const Difference *difference = &g_array_index(comparison->differences, Difference, i);
    if (listed[difference->verdict]++ >= rows_to_list(comparison, difference->verdict, all))
      continue;
    g_autofree char *name = row_case_label(difference->row), *contender = contender_text(difference->row);
    g_autofree char *detail = detail_text(difference);
    table_cell(table, "%s", verdict_name(difference->verdict));
    table_cell(table, "%s", name);
    table_cell(table, "%s", contender);
    table_cell(table, "%s", time_text(difference->old).text);
    table_cell(table, "%s", time_text(difference->new).text);
    table_cell(table, "%s", detail);
    any = true;
  }
  return any ? g_steal_pointer(&table) : NULL;
}

static char *headline(const Comparison *comparison) {
  GString *line = g_string_new(comparison->failures         ? "FAIL"
                               : comparison->refusal        ? "NO VERDICT"
                               : comparison->other_hardware ? "NOT GATED"
                               : comparison->unmeasured     ? "PARTIAL PASS"
                                                            : "PASS");
  const char *separator = ": ";
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
    if (comparison->counts[verdict] == 0)
      continue;
    g_string_append_printf(line, "%s%d %s", separator, comparison->counts[verdict], verdict_name(verdict));
    separator = ", ";
  }
  return g_string_free(line, FALSE);
}

static GPtrArray *remarks(const Comparison *comparison) {
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < comparison->changes->len; i++)
    g_ptr_array_add(lines, g_strconcat("Changed ", comparison->changes->pdata[i], NULL));
  if (comparison->other_hardware)
    g_ptr_array_add(lines,
                    g_strdup("The hardware differs, so times do not gate; --any-hardware makes them."));
  if (fabs(comparison->shift) >= 0.01)
    g_ptr_array_add(lines, g_strdup_printf("All backends moved by %+.1f%% together, which is put down to the "
                                           "machine; 'run --against' can tell.",
                                           100 * comparison->shift));
  double threshold = 100 * comparison->options.threshold;
  g_ptr_array_add(lines, comparison->paired
                             ? g_strdup_printf("Threshold %g%%, on ratios paired within one run.", threshold)
                             : g_strdup_printf("Threshold %g%%, allowing for %.1f%% drift between the runs.",
                                               threshold, 100 * comparison->drift));
  if (comparison->unmeasured)
    g_ptr_array_add(lines, g_strdup_printf("Not measured: %d of the old run's %d working rows.",
                                           comparison->unmeasured, comparison->working));
  if (comparison->refusal)
    g_ptr_array_add(lines, g_strdup_printf("The gate cannot pass: %s.", comparison->refusal));
  return lines;
}

void comparison_print_text(const Comparison *comparison, bool all, FILE *out) {
  g_autoptr(Table) table = difference_table(comparison, all);
  if (table) {
    table_print(table, out);
    fputc('\n', out);
  }
  g_autoptr(GPtrArray) lines = remarks(comparison);
  g_ptr_array_add(lines, headline(comparison));
  for (guint i = 0; i < lines->len; i++)
    print_wrapped(out, "", lines->pdata[i]);
}

void comparison_print_markdown(const Comparison *comparison, bool all, FILE *out) {
  g_autofree char *title = headline(comparison);
  fprintf(out, "### gpubench %s\n\n", title);
  g_autoptr(Table) table = difference_table(comparison, all);
  if (table) {
    table_print_markdown(table, out);
    fputc('\n', out);
  }
  g_autoptr(GPtrArray) lines = remarks(comparison);
  for (guint i = 0; i < lines->len; i++) {
    g_autofree char *line = text_markdown(lines->pdata[i]);
    fprintf(out, "- %s\n", line);
  }
}

static char *xml_text(const char *text) {
  g_autofree char *line = text_one_line(text);
  // XML has no way to write these two.
  for (char *at = line; (at = strstr(at, "\xEF\xBF")); at += 2)
    if (at[2] == '\xBE' || at[2] == '\xBF')
      at[2] = '\xBD';
  return g_markup_escape_text(line, -1);
}

// A test that neither fails nor shows that all is well.
static bool is_skipped(const Difference *difference) {
  return !difference->fails &&
         (difference->verdict <= VERDICT_SLOWER || difference->verdict == VERDICT_SKIPPED);
}

static void print_testcase(const Difference *difference, FILE *out) {
  g_autofree char *name = row_case_label(difference->row), *contender = contender_text(difference->row);
  g_autofree char *detail = detail_text(difference);
  g_autofree char *xml_name = xml_text(name), *xml_class = xml_text(contender),
                  *xml_detail = xml_text(detail);
  const char *verdict = verdict_name(difference->verdict);
  double seconds = difference->new &&row_has_time(difference->new) ? difference->new->median_ns / 1e9 : 0;
  fprintf(out, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.9f\">", xml_class, xml_name, seconds);
  if (difference->fails)
    fprintf(out, "<failure type=\"%s\" message=\"%s: %s\"/>", verdict, verdict, xml_detail);
  else if (is_skipped(difference))
    fprintf(out, "<skipped message=\"%s: %s\"/>", verdict, xml_detail);
  else
    fprintf(out, "<system-out>%s: %s</system-out>", verdict, xml_detail);
  fputs("</testcase>\n", out);
}

void comparison_print_junit(const Comparison *comparison, FILE *out) {
  const GArray *differences = comparison->differences;
  guint skipped = 0, errors = comparison->refusal != NULL;
  for (guint i = 0; i < differences->len; i++)
    skipped += is_skipped(&g_array_index(differences, Difference, i));
  fprintf(out,
          "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
          "  <testsuite name=\"gpubench\" tests=\"%u\" failures=\"%d\" errors=\"%u\" skipped=\"%u\">\n",
          differences->len + errors, comparison->failures, errors, skipped);
  if (comparison->refusal)
    fprintf(out, "    <testcase classname=\"gpubench\" name=\"gate\"><error message=\"%s\"/></testcase>\n",
            comparison->refusal);
  for (guint i = 0; i < differences->len; i++)
    print_testcase(&g_array_index(differences, Difference, i), out);
  fputs("    <system-out>", out);
  g_autoptr(GPtrArray) lines = remarks(comparison);
  for (guint i = 0; i < lines->len; i++) {
    g_autofree char *line = xml_text(lines->pdata[i]);
    fprintf(out, "%s\n", line);
  }
  fputs("</system-out>\n  </testsuite>\n</testsuites>\n", out);
}
