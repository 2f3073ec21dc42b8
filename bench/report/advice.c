#include "report/advice.h"

#include "base/text.h"
#include "report/table.h"

#include <math.h>

typedef struct Output {
  FILE *out;
  bool markdown;
} Output;

static void print_heading(const Output *output, const char *marks, const char *text) {
  if (output->markdown) {
    g_autofree char *escaped = text_markdown(text);
    fprintf(output->out, "%s %s\n\n", marks, escaped);
  } else {
    print_wrapped(output->out, "", text);
  }
}

static void print_item(const Output *output, const char *text) {
  if (output->markdown) {
    g_autofree char *escaped = text_markdown(text);
    fprintf(output->out, "- %s\n", escaped);
  } else {
    print_wrapped(output->out, "  ", text);
  }
}

// Commands hold no text from the rows, and are not wrapped, so that they can be pasted.
static void print_command(const Output *output, const char *purpose, const char *command) {
  fprintf(output->out, output->markdown ? "- %s: `%s`\n" : "  %s:\n    %s\n", purpose, command);
}

static void print_table(const Output *output, const Table *table) {
  if (output->markdown)
    table_print_markdown(table, output->out);
  else
    table_print(table, output->out);
  fputc('\n', output->out);
}

const char *advice_speedup_text(Estimate speedup) {
  if (isnan(speedup.value))
    return "";
  if (!isfinite(speedup.high))
    return text_intern("%.2f×", speedup.value);
  return text_intern("%.2f× (%.2f to %.2f)", speedup.value, speedup.low, speedup.high);
}

const char *advice_duration_text(double ns) {
  return isnan(ns) ? "" : g_intern_string(text_duration(ns).text);
}

static const char *bytes_text(double bytes) {
  return isnan(bytes) ? "" : g_intern_string(text_bytes(bytes).text);
}

static const char *error_text(double error) {
  return isnan(error) ? "" : text_intern("%.2g", error);
}

static const char *off_on_text(const char *off, const char *on) {
  return *off && *on ? text_intern("%s → %s", off, on) : "";
}

const char *advice_errors_text(OffOn error) {
  return off_on_text(error_text(error.off), error_text(error.on));
}

const char *advice_decision_text(const OptionAdvice *option) {
  // Or else a speed-up would stand beside "leave off" without a reason.
  if (option->verdict == VERDICT_LEAVE_OFF && verdict_is_unsafe(option))
    return text_intern("%s: fails checks", advice_verdict_text(option));
  bool names_value = option->verdict == VERDICT_TURN_ON && strcmp(option->value, "ON") != 0;
  return text_intern("%s%s%s", advice_verdict_text(option), names_value ? ": " : "",
                     names_value ? option->value : "");
}

const char *advice_scope_text(const OptionAdvice *option) {
  if (isnan(option->overall.value))
    return option->operations;
  return text_intern("only where it %s: %s. All cases: %s", option->speedup.value > 1 ? "gains" : "loses",
                     option->operations, advice_speedup_text(option->overall));
}

static void print_verdicts(const Output *output, const Advice *advice) {
  g_autoptr(Table) table = table_new((const char *const[]){"option", "verdict", ">speed-up", "on", NULL});
  for (guint i = 0; i < advice->options->len; i++) {
    const OptionAdvice *option = &g_array_index(advice->options, OptionAdvice, i);
    table_cell(table, "%s", option->option);
    table_cell(table, "%s", advice_decision_text(option));
    table_cell(table, "%s", advice_speedup_text(option->speedup));
    table_cell(table, "%s", advice_scope_text(option));
  }
  print_table(output, table);
}

static void print_effects(const Output *output, const GArray *effects) {
  g_autoptr(Table) table =
      table_new((const char *const[]){"operation", "effect", ">speed-up", ">largest error", "note", NULL});
  for (guint i = 0; i < effects->len; i++) {
    const Effect *effect = &g_array_index(effects, Effect, i);
    table_cell(table, "%s", effect->operation);
    table_cell(table, "%s", advice_outcome_text(effect->outcome));
    table_cell(table, "%s", advice_speedup_text(effect->speedup));
    table_cell(table, "%s", advice_errors_text(effect->max_error));
    table_cell(table, "%s", effect->note);
  }
  print_table(output, table);
}

const char *advice_costs_text(const OptionAdvice *option) {
  const char *const changes[][2] = {
      {"largest error", advice_errors_text(option->max_error)},
      {"build time", off_on_text(advice_duration_text(option->build_s.off * 1e9),
                                 advice_duration_text(option->build_s.on * 1e9))},
      {"size", off_on_text(bytes_text(option->build_bytes.off), bytes_text(option->build_bytes.on))}};
  g_autoptr(GString) line = g_string_new("");
  for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
    if (*changes[i][1])
      g_string_append_printf(line, "%s%s %s", line->len ? ", " : "", changes[i][0], changes[i][1]);
  return g_intern_string(line->str);
}

static void print_option(const Output *output, const OptionAdvice *option, bool with_effects) {
  print_heading(output, "##", text_intern("%s: %s", option->option, advice_verdict_text(option)));
  print_item(output, option->reason);
  if (*advice_costs_text(option))
    print_item(output, text_intern("With it: %s.", advice_costs_text(option)));
  if (option->evidence != EVIDENCE_NONE)
    print_item(output, text_intern("Evidence: %s%s%s.", advice_evidence_text(option->evidence),
                                   *option->compared ? ", " : "", option->compared));
  if (*option->command)
    print_command(output,
                  option->verdict == VERDICT_NOT_MEASURED ? "To measure it" : "To confirm it on OpenCV",
                  option->command);
  fputc('\n', output->out);
  if (with_effects && option->effects->len)
    print_effects(output, option->effects);
}

BuildCells advice_build_cells(const BuildSummary *build) {
  return (BuildCells){{build->name, build->backend, advice_duration_text(build->build_s * 1e9),
                       bytes_text(build->build_bytes), advice_duration_text(build->jit_empty_ns),
                       advice_duration_text(build->jit_warm_ns),
                       *build->problem ? "did not run" : advice_speedup_text(build->speedup)}};
}

static void print_builds(const Output *output, const GArray *builds) {
  print_heading(output, "##", "Builds");
  g_autoptr(Table) table = table_new((const char *const[]){"build", "backend", ">compile", ">size",
                                                           ">first call", ">JIT cached", ">speed-up", NULL});
  for (guint i = 0; i < builds->len; i++) {
    BuildCells cells = advice_build_cells(&g_array_index(builds, BuildSummary, i));
    for (size_t column = 0; column < G_N_ELEMENTS(cells.texts); column++)
      table_cell(table, "%s", cells.texts[column]);
  }
  print_table(output, table);
  bool any_problem = false;
  for (guint i = 0; i < builds->len; i++) {
    const BuildSummary *build = &g_array_index(builds, BuildSummary, i);
    if (*build->problem)
      print_item(output, text_intern("%s (%s): %s", build->name, build->backend, build->problem));
    any_problem |= *build->problem != '\0';
  }
  fputs(any_problem ? "\n" : "", output->out);
}

static void print_pipeline(const Output *output, const Advice *advice) {
  print_heading(output, "##", "Your pipeline");
  print_item(output, advice->pipeline);
  fputc('\n', output->out);
  g_autoptr(Table) table =
      table_new((const char *const[]){"contender", "mode", ">per frame", ">interval", NULL});
  for (guint i = 0; i < advice->frames->len; i++) {
    const FrameTime *frame = &g_array_index(advice->frames, FrameTime, i);
    table_cell(table, "%s", frame->contender);
    table_cell(table, "%s", frame->mode);
    table_cell(table, "%s", advice_duration_text(frame->ns.value));
    table_cell(table, "%s to %s", advice_duration_text(frame->ns.low), advice_duration_text(frame->ns.high));
  }
  print_table(output, table);
}

void advice_print(const Advice *advice, AdviceStyle style, FILE *out) {
  const Output output = {out, style == ADVICE_MARKDOWN};
  print_heading(&output, "#",
                text_intern("Build advice for %s%s%s", advice->gpu, *advice->gpu ? " and " : "",
                            *advice->cpu ? advice->cpu : "this machine"));
  fputs(output.markdown ? "" : "\n", out);
  print_verdicts(&output, advice);
  for (guint i = 0; i < advice->options->len; i++)
    print_option(&output, &g_array_index(advice->options, OptionAdvice, i), style != ADVICE_BRIEF);
  if (advice->builds->len)
    print_builds(&output, advice->builds);
  if (advice->frames->len)
    print_pipeline(&output, advice);
  print_heading(&output, "##",
                *advice->cmake_line ? "Configure OpenCV with" : "These results call for no CMake option.");
  if (*advice->cmake_line)
    fprintf(out, output.markdown ? "```sh\n%s\n```\n" : "%s\n", advice->cmake_line);
}
